import { rmSync, utimesSync } from 'node:fs';
import type { Solution } from '../config/matrix.js';
import { cachePath } from '../support/cache-layout.js';
import { ifWritable } from '../support/disk.js';
import { messageOf } from '../support/errors.js';
import { readJsonIfValid, writeFileAtomic } from '../support/files.js';
import { sha256 } from '../support/hash.js';
import { isJsonObject } from '../support/json.js';
import { hashOwnCode } from '../support/package-info.js';
import { type PhaseFacts, troubleOf } from './facts.js';
import type { Job, PreparedScenario, Supplied } from './job.js';
import { transportFor } from './open-phase.js';
import type { ExecutionOptions } from './options.js';

interface StoredSolution {
  /** Stands for the cells that it was found on. */
  readonly asked: string;
  readonly solution: Solution;
}

/** The facts of earlier jobs, under a hash of everything that those could see. */
export class ResultCache {
  readonly #options: ExecutionOptions;
  #code: string | undefined;

  constructor(options: ExecutionOptions) {
    this.#options = options;
  }

  /** Null for a job whose result may rest on something that cannot be hashed. */
  keyOf({ phases, probe = 0 }: Job, supplied: readonly Supplied[]): string | null {
    const { keepPins, proposed, env, sandbox, isPrivate } = this.#options;
    const sources = phases.map(({ prepared, release }) => prepared.hashFor(release));
    if (isPrivate || sources.includes(null)) return null;
    this.#code ??= hashOwnCode();
    const runs = phases.map(({ release, steps, branch, upgrade }) => [
      release.tool,
      release.version,
      transportFor(release, env),
      steps.map(({ name }) => name),
      ...(upgrade ? [branch, upgrade.sharesPlace] : []),
    ]);
    const builds = supplied.map(({ binary, providers }) => [
      binary.sha256,
      providers.map(({ required, report, offered, lifted, obstacle }) => [
        required.address,
        report.mode,
        report.sha256,
        offered,
        lifted,
        obstacle,
      ]),
    ]);
    return sha256(
      JSON.stringify([this.#code, keepPins, proposed.core === null, sandbox, sources, runs, builds, probe]),
    );
  }

  loadSolution(prepared: PreparedScenario): StoredSolution | undefined {
    return this.load<StoredSolution>(this.#solutionKey(prepared));
  }

  saveSolution(prepared: PreparedScenario, stored: StoredSolution): void {
    if (!this.#options.isPrivate) this.#write(this.#solutionKey(prepared), stored);
  }

  #solutionKey({ info, scenario, whole }: PreparedScenario): string {
    this.#code ??= hashOwnCode();
    return sha256(JSON.stringify([this.#code, info.digest, info.dir, scenario.env, whole.inputs.takenFrom]));
  }

  load<Stored = PhaseFacts[]>(key: string): Stored | undefined {
    const stored = readJsonIfValid(this.#pathOf(key));
    if (!isJsonObject(stored) || stored.check !== sha256(key + JSON.stringify(stored.phases))) return undefined;
    // `cache prune` goes by last use.
    ifWritable(() => utimesSync(this.#pathOf(key), new Date(), new Date()));
    return stored.phases as Stored;
  }

  /** Replaces what was stored. Trouble, or a fallback that may pass, says nothing of the next run, so it leaves nothing. */
  save(key: string, phases: readonly PhaseFacts[]): void {
    const isLasting =
      !troubleOf(phases) && !phases.some(({ mocks }) => Object.values(mocks).some(({ provisional }) => provisional));
    this.#write(key, isLasting ? phases : undefined);
  }

  #write(key: string, phases: object | undefined): void {
    try {
      // Renaming over a file would make ext4 write the new one to disk at once.
      rmSync(this.#pathOf(key), { force: true });
      if (phases)
        writeFileAtomic(
          this.#pathOf(key),
          JSON.stringify({ check: sha256(key + JSON.stringify(phases)), phases }),
          0o600,
        );
    } catch (error) {
      const { emit, cacheDir } = this.#options;
      emit({ type: 'notice', message: `Results cannot be cached in ${cacheDir}: ${messageOf(error).split(',')[0]}` });
    }
  }

  #pathOf(key: string): string {
    return cachePath(this.#options.cacheDir, 'results', `${key}.json`);
  }
}
