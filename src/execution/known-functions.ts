import { join } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Binary } from '../install/types.js';
import type { FunctionCall } from '../model/diagnostic.js';
import { findFunctionCalls } from '../module/function-calls.js';
import { cachePath } from '../support/cache-layout.js';
import { remember } from '../support/collections.js';
import { ifWritable } from '../support/disk.js';
import { messageOf } from '../support/errors.js';
import { readJsonIfValid, writeFileAtomic } from '../support/files.js';
import { isJsonObject } from '../support/json.js';
import { runProcess } from '../support/process.js';
import { capabilitiesOf } from '../terraform/capabilities.js';
import { cellEnvironment } from '../terraform/environment.js';
import { functionCheckArguments, readFunctionCheck, writeFunctionCheck } from '../terraform/function-check.js';
import { readOutput } from '../terraform/steps/output.js';
import { readPrinted } from '../terraform/steps/printed.js';
import type { Release } from '../versions/version.js';
import type { Phase, ScenarioView } from './job.js';
import type { ExecutionOptions } from './options.js';
import type { Supplies } from './supplies.js';

/** By name, whether the binary has it. Null where it gave no answer in this run. */
type Answers = Map<string, unknown>;

/**
 * Finds out which functions each binary has. The answer never changes, so it is cached by the binary's hash, even with
 * `--no-cache`.
 */
export class KnownFunctions {
  readonly #options: ExecutionOptions;
  readonly #supplies: Supplies;
  readonly #slots: LimitFunction;
  readonly #calls = new WeakMap<ScenarioView, FunctionCall[]>();
  /** The functions that any scenario so far calls, so that one process can check them all. */
  readonly #wanted = new Set<string>();
  readonly #binaries = new Map<string, { readonly answers: Answers; readonly inTurn: LimitFunction }>();

  constructor(options: ExecutionOptions, supplies: Supplies) {
    this.#options = options;
    this.#supplies = supplies;
    this.#slots = pLimit(options.jobs);
  }

  /** Notes the calls in a phase's code, to be checked with whichever phase comes first. */
  expect({ prepared, release }: Phase): FunctionCall[] {
    const view = prepared.viewFor(release);
    return remember(this.#calls, view, () => {
      const calls = findFunctionCalls(view.tree, prepared.scenario.files, prepared.project.boundary);
      for (const { name } of calls) this.#wanted.add(name);
      return calls;
    });
  }

  /** The calls in a phase's code of functions that its binary lacks. `hold` makes the binary ready to run. */
  async findUnknown(phase: Phase, binary: Binary, hold: () => Promise<void>): Promise<FunctionCall[]> {
    const calls = this.expect(phase);
    if (calls.length === 0) return [];
    const path = cachePath(this.#options.cacheDir, 'schemas', binary.sha256, 'functions-1.json');
    const { answers, inTurn } = remember(this.#binaries, path, () => ({
      answers: new Map(Object.entries(readAnswers(path))),
      inTurn: pLimit(1),
    }));
    await inTurn(async () => {
      if (calls.every(({ name }) => answers.has(name))) return;
      await this.#slots(async () => {
        await hold();
        const names = [...this.#wanted].filter((name) => !answers.has(name));
        const found = await this.#ask(phase.release, binary, names);
        for (const name of names) answers.set(name, found?.[name] ?? null);
        if (found) ifWritable(() => writeFileAtomic(path, JSON.stringify({ ...readAnswers(path), ...found })));
      });
    });
    return calls.filter(({ name }) => answers.get(name) === false);
  }

  async #ask(release: Release, binary: Binary, names: readonly string[]): Promise<Record<string, boolean> | undefined> {
    const { env, timeoutMs, signal, emit } = this.#options;
    try {
      const cwd = this.#supplies.newFolder();
      writeFileAtomic(join(cwd, 'main.tf'), writeFunctionCheck(names));
      const own = cellEnvironment({ home: cwd, tmpDir: cwd, path: env.PATH, threads: 1, passed: {} });
      const capabilities = capabilitiesOf(release);
      const command = { file: binary.path, args: functionCheckArguments(capabilities), cwd, env: own };
      const result = await runProcess(command, { timeoutMs, signal });
      const { diagnostics, trouble } = readOutput(readPrinted(result, command.args, capabilities.legacy), () => false);
      const found = readFunctionCheck(names, diagnostics);
      if (!found) throw new Error(trouble?.message ?? diagnostics[0]?.summary ?? 'it refused no function');
      return found;
    } catch (error) {
      signal.throwIfAborted();
      const message = `${release.tool} ${release.version} did not say which functions it has, so code that did not run is unchecked there: ${messageOf(error)}`;
      emit({ type: 'notice', message });
      return undefined;
    }
  }
}

function readAnswers(path: string): Record<string, unknown> {
  const stored = readJsonIfValid(path);
  return isJsonObject(stored) ? stored : {};
}
