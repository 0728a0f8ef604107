import { rmSync, utimesSync } from 'node:fs';
import type { StoredSets } from '../model/exploration.js';
import type { Values } from '../model/job.js';
import { sitesOf } from '../module/tree.js';
import { cachePath } from '../support/cache-layout.js';
import { ifWritable } from '../support/disk.js';
import { messageOf } from '../support/errors.js';
import { readJsonIfValid, writeFileAtomic } from '../support/files.js';
import { sha256 } from '../support/hash.js';
import { isJsonObject } from '../support/json.js';
import { hashOwnCode } from '../support/package-info.js';
import type { PreparedJob, PreparedScenario, Supplied } from './job.js';
import { transportFor } from './open-phase.js';
import type { ExecutionOptions } from './options.js';
import { type PhaseResult, troubleOf } from './result.js';

/** The values with which a scenario last ran. */
export interface StoredValues {
  readonly values: Values;
  /** Stands for the cells that they were found on. Null where a later run has to find them again. */
  readonly foundOn: string | null;
}

/** The results of earlier jobs, under a hash of everything that those could see. */
export class ResultCache {
  readonly #options: ExecutionOptions;
  #code: string | undefined;

  constructor(options: ExecutionOptions) {
    this.#options = options;
  }

  /** Null for a job whose result may rest on something that cannot be hashed. */
  keyOf({ phases, repeat = 0 }: PreparedJob, supplied: readonly Supplied[]): string | null {
    const { keepPins, proposed, env, sandbox, isPrivate } = this.#options;
    const sources = phases.map(({ prepared, release }) => prepared.hashFor(release));
    if (isPrivate || sources.includes(null)) return null;
    const runs = phases.map(({ release, steps, branch, upgrade }) => [
      release.tool,
      release.version,
      transportFor(release, env),
      steps.map(({ name }) => name),
      ...(upgrade ? [branch, upgrade.sharesPlace, upgrade.otherStored] : []),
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
    return this.#keyOf([keepPins, proposed.core === null, sandbox === 'off', sources, runs, builds, repeat]);
  }

  /** A pull request reuses the results of the night before, unless those were got with no sandbox. */
  loadResult(key: string): PhaseResult[] | undefined {
    const phases = this.#load<PhaseResult[]>(key);
    return this.#options.sandbox === 'require' && phases?.some(({ sandboxed }) => !sandboxed) ? undefined : phases;
  }

  loadValues(prepared: PreparedScenario): StoredValues | undefined {
    return this.#load<StoredValues>(this.#valuesKey(prepared));
  }

  /** Without `stored`, forgets them. */
  saveValues(prepared: PreparedScenario, stored: StoredValues | undefined): void {
    if (!this.#options.isPrivate) this.#write(this.#valuesKey(prepared), stored);
  }

  loadSets(prepared: PreparedScenario, purpose: string): StoredSets | undefined {
    return this.#load<StoredSets>(this.#setsKey(prepared, purpose));
  }

  saveSets(prepared: PreparedScenario, purpose: string, stored: StoredSets): void {
    if (!this.#options.isPrivate) this.#write(this.#setsKey(prepared, purpose), stored);
  }

  /** What the cached schemas said in answer to a question, by provider version. */
  loadCounts(question: string): Record<string, number> | undefined {
    return this.#load(this.#keyOf(['counts', question]));
  }

  saveCounts(question: string, counts: Readonly<Record<string, number>>): void {
    if (!this.#options.isPrivate) this.#write(this.#keyOf(['counts', question]), counts);
  }

  /** Other code of ours may come to another answer. */
  #keyOf(parts: readonly unknown[]): string {
    this.#code ??= hashOwnCode();
    return sha256(JSON.stringify([this.#code, ...parts]));
  }

  /** Sets serve as long as the variables are declared as they were, and the user sets the same ones. */
  #setsKey({ info, whole: { tree, inputs }, seed }: PreparedScenario, purpose: string): string {
    const declared = sitesOf(tree.root, 'variable').map(({ file, block }) => file.text.slice(block.start, block.end));
    return this.#keyOf(['sets', purpose, info.name, info.dir, declared, inputs.unset, seed]);
  }

  #valuesKey({ info, scenario, whole, seed }: PreparedScenario): string {
    return this.#keyOf([info.digest, info.dir, scenario.env, whole.inputs.takenFrom, seed]);
  }

  #load<Stored>(key: string): Stored | undefined {
    const stored = readJsonIfValid(this.#pathOf(key));
    if (!isJsonObject(stored) || stored.check !== sha256(key + JSON.stringify(stored.phases))) return undefined;
    // `cache prune` goes by last use.
    ifWritable(() => utimesSync(this.#pathOf(key), new Date(), new Date()));
    return stored.phases as Stored;
  }

  /** Replaces what was stored. Trouble, or a fallback that may pass, says nothing of the next run, so it leaves nothing. */
  save(key: string, phases: readonly PhaseResult[]): void {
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
