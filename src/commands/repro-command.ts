import { relative } from 'node:path';
import { findConfig } from '../config/find-config.js';
import type { Matrix } from '../config/matrix.js';
import type { EngineContext } from '../engine/context.js';
import type { PreparedScenario } from '../execution/job.js';
import { writeHclValue } from '../hcl/strings.js';
import { varsOf } from '../model/values.js';
import { variablesOf } from '../module/variables.js';
import { mapValues } from '../support/collections.js';
import { shellCommand } from '../support/shell.js';
import type { SessionOptions } from './options.js';

type ReproCommands = Pick<EngineContext, 'reproCommand' | 'reproUpgrade'>;

/** Words the `tfmatrix repro` command of each cell, with every flag of this run that shapes a cell. */
export function createReproCommands(matrix: Matrix, options: SessionOptions, cwd: string): ReproCommands {
  const pairs = (flag: string, values: Readonly<Record<string, string>> = {}): string[] =>
    Object.entries(values).flatMap(([name, value]) => [flag, `${name}=${value}`]);
  const usual = findConfig(cwd) ?? null;
  const config =
    matrix.file === usual ? [] : matrix.file === null ? ['--no-config'] : ['--config', relative(cwd, matrix.file)];
  const shared = [
    ...config,
    ...pairs('--provider-mode', options.providerModes),
    ...pairs('--provider-pin', options.providerPins),
    ...(options.keepPins ? ['--keep-pins'] : []),
    ...(options.steps ? ['--steps', options.steps.join(',')] : []),
    ...(options.apply ? ['--apply'] : []),
    ...(options.test ? ['--test'] : []),
    ...(options.probes === false ? ['--no-probes'] : []),
    ...(options.sandbox ? ['--sandbox', options.sandbox] : []),
    ...(options.trustConfig ? ['--trust-config'] : []),
    ...(options.sources ? ['--source', options.sources.join(',')] : []),
  ];
  // With no matrix.yml, only flags can give the variable files and the folders that `check` found.
  const pathFlags = (name: string): string[] => {
    const found = matrix.file === null ? matrix.scenarios.find((scenario) => scenario.name === name) : undefined;
    const fromHere = (path: string): string => relative(cwd, path) || '.';
    return [
      ...(found?.varFiles.map(fromHere) ?? options.varFiles ?? []).flatMap((file) => ['--var-file', file]),
      ...pairs('--module', found ? mapValues(found.modules, fromHere) : options.modules),
    ];
  };
  const command = (prepared: PreparedScenario, versions: readonly string[]): string => {
    const { name, dir, stackMember } = prepared.scenario;
    const byName = matrix.file !== null && !options.dirs?.length;
    const folder = (relative(cwd, dir) || '.') + (stackMember === undefined ? '' : `:${stackMember}`);
    // The units of a nested stack have no name until it is generated.
    const target = byName && !stackMember?.includes('.') ? name : folder;
    const { flagVars, sensitiveVariables } = prepared.whole.inputs;
    // A secret is left out, and gets a generated value or its default.
    const vars = Object.entries(flagVars).filter(([key]) => !sensitiveVariables.includes(key));
    const words = [
      target.startsWith('-') ? `./${folder}` : target,
      ...versions,
      ...pairs('--var', Object.fromEntries(vars)),
      ...exploredFlags(prepared),
      ...pathFlags(name),
      ...shared,
    ];
    return shellCommand(['tfmatrix', 'repro', ...words]);
  };
  return {
    reproCommand: ({ tool, version, providers }, prepared) =>
      version && command(prepared, [tool === 'tofu' ? `tofu@${version}` : version, ...pairs('--provider', providers)]),
    reproUpgrade: command,
  };
}

/** `--var` cannot give a null for a plain type, nor anything but a string to a variable that has no type. */
function exploredFlags({ scenario: { solved }, whole: { tree } }: PreparedScenario): string[] {
  const vars = solved?.explored ? varsOf(solved) : {};
  return variablesOf(tree.root).flatMap(({ name, type }) => {
    const value = Object.hasOwn(vars, name) ? vars[name] : undefined;
    if (value === undefined) return [];
    if (value === null || type === 'dynamic') return ['--var-json', `${name}=${JSON.stringify(value)}`];
    return ['--var', `${name}=${typeof value === 'object' ? writeHclValue(value, false) : value}`];
  });
}
