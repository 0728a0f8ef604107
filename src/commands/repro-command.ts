import { relative } from 'node:path';
import { findConfig } from '../config/find-config.js';
import type { Matrix } from '../config/matrix.js';
import type { CellJob } from '../matrix/cell-job.js';
import { shellCommand } from '../support/shell.js';
import type { SessionOptions } from './options.js';

/** Words the `tfmatrix repro` command of each cell, with every flag of this run that shapes a cell. */
export function createReproCommand(
  matrix: Matrix,
  options: SessionOptions,
  cwd: string,
): (job: CellJob) => string | null {
  const pairs = (flag: string, values: Readonly<Record<string, string>> = {}): string[] =>
    Object.entries(values).flatMap(([name, value]) => [flag, `${name}=${value}`]);
  const usual = findConfig(cwd) ?? null;
  const config =
    matrix.file === usual ? [] : matrix.file === null ? ['--no-config'] : ['--config', relative(cwd, matrix.file)];
  const shared = [
    ...config,
    ...pairs('--provider-mode', options.providerModes),
    ...pairs('--provider-pin', options.providerPins),
    ...(options.varFiles ?? []).flatMap((file) => ['--var-file', file]),
    ...(options.keepPins ? ['--keep-pins'] : []),
    ...(options.steps ? ['--steps', options.steps.join(',')] : []),
    ...(options.apply ? ['--apply'] : []),
    ...(options.test ? ['--test'] : []),
    ...(options.sandbox ? ['--sandbox', options.sandbox] : []),
    ...(options.sources ? ['--source', options.sources.join(',')] : []),
  ];
  return ({ prepared, tool, version, providers }) => {
    if (version === null) return null;
    const { name, dir } = prepared.scenario;
    const byName = matrix.file !== null && !options.dirs?.length;
    const target = byName ? name : relative(cwd, dir) || '.';
    const { flagVars, sensitiveVariables } = prepared.whole.inputs;
    // A secret is left out, and gets a made-up value or its default.
    const vars = Object.entries(flagVars).filter(([key]) => !sensitiveVariables.includes(key));
    const release = tool === 'tofu' ? `tofu@${version}` : version;
    const words = [
      target.startsWith('-') ? `./${relative(cwd, dir)}` : target,
      release,
      ...pairs('--provider', providers),
      ...pairs('--var', Object.fromEntries(vars)),
      ...shared,
    ];
    return shellCommand(['tfmatrix', 'repro', ...words]);
  };
}
