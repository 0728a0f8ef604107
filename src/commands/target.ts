import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { findConfig } from '../config/find-config.js';
import { splitStackMember } from '../config/folders.js';
import type { Matrix, Scenario } from '../config/matrix.js';
import { isTerragruntFolder } from '../config/units.js';
import { loadTree } from '../module/load-tree.js';
import { UsageError } from '../support/errors.js';
import { didYouMean } from '../support/nearest.js';
import type { SessionOptions } from './options.js';
import { loadMatrixFor, withSession } from './session.js';

export interface TargetOptions extends Omit<SessionOptions, 'dirs'> {
  /** A scenario's name, or a folder. Default: the working directory. */
  readonly target?: string | undefined;
  /** Run the folder on its own, even where a matrix.yml lists it. */
  readonly noConfig?: boolean | undefined;
}

export interface Target {
  /** Holds the scenarios to run and no others. */
  readonly matrix: Matrix;
  readonly dir: string;
  readonly options: SessionOptions;
}

/**
 * Finds what a command is about. A folder that matrix.yml lists gets its settings from there.
 * `users` takes every scenario that reaches the folder, and `one` a single scenario.
 * `folder` is where to look when the target names no scenario.
 */
export async function findTarget(options: TargetOptions, reach: 'one' | 'users', folder?: string): Promise<Target> {
  const { cwd = process.cwd(), target = '.' } = options;
  const { folder: written, stackMember } = splitStackMember(folder ?? target, cwd);
  const path = resolve(cwd, written);
  const dir = existsSync(path) ? realpathSync(path) : undefined;
  const config = options.noConfig ? undefined : (options.config ?? findConfig(cwd) ?? (dir && findConfig(dir)));
  if (config !== undefined) {
    const matrix = await loadMatrixFor({ ...options, config });
    const only =
      options.target === undefined && options.scenarios?.length && matrix.scenarios.length === 1
        ? matrix.scenarios[0]
        : undefined;
    const named = only ?? matrix.scenarios.find(({ name }) => name === target);
    const wanted = named?.dir ?? dir;
    const namesOf = (some: readonly Scenario[]): string[] => some.map(({ name }) => name);
    if (wanted === undefined)
      throw new UsageError(
        `"${target}" is neither a scenario nor a folder.${didYouMean(target, namesOf(matrix.scenarios))}`,
      );
    const scenarios =
      reach === 'users' && !isTerragruntFolder(wanted)
        ? await findUsers(matrix, wanted, options)
        : named
          ? [named]
          : matrix.scenarios
              .filter((scenario) => scenario.dir === wanted)
              .flatMap((scenario) => narrowTo(scenario, stackMember));
    if (reach === 'one' && scenarios.length > 1)
      throw new UsageError(`several scenarios run ${target}. Name one: ${namesOf(scenarios).join(', ')}`);
    // Naming the scenarios keeps top-level settings that only the others use from being reported as slips.
    if (scenarios.length > 0)
      return {
        matrix: { ...matrix, scenarios },
        dir: wanted,
        options: { ...options, scenarios: namesOf(scenarios) },
      };
  }
  const bare = { ...options, scenarios: [], dirs: [folder ?? target] };
  const matrix = await loadMatrixFor(bare);
  if (matrix.scenarios.length > 1 || dir === undefined) throw new UsageError(`"${target}" must name one folder`);
  return { matrix, dir, options: bare };
}

/** A scenario of a Terragrunt stack, if it is the wanted unit or the nested stack that holds it. */
function narrowTo(scenario: Scenario, wanted: string | undefined): Scenario[] {
  const { name, stackMember: own = '' } = scenario;
  if (wanted === undefined) return [scenario];
  return `${wanted}.`.startsWith(`${own}.`)
    ? [{ ...scenario, name: name + wanted.slice(own.length), stackMember: wanted }]
    : [];
}

async function findUsers(matrix: Matrix, dir: string, options: SessionOptions): Promise<Scenario[]> {
  const context = { baseDir: matrix.baseDir, fetcher: null, scanned: new Map() };
  const units = matrix.scenarios.filter((scenario) => isTerragruntFolder(scenario.dir));
  const plain = matrix.scenarios.filter((scenario) => !units.includes(scenario));
  const scanned = plain.map(async (scenario) => ({ scenario, tree: await loadTree(scenario, context) }));
  // Only a render tells which module a unit deploys.
  const rendered =
    units.length === 0
      ? []
      : await withSession(
          { ...options, vars: {}, onEvent: undefined },
          async ({ scenarios }) => scenarios.map(({ scenario, whole: { tree } }) => ({ scenario, tree })),
          { loaded: { ...matrix, scenarios: units }, runsCells: false },
        );
  return [...(await Promise.all(scanned)), ...rendered].flatMap(({ scenario, tree }) =>
    tree.folders.some((folder) => folder.dir === dir) ? scenario : [],
  );
}
