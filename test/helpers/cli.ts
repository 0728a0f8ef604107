import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { projectDir, sharedCacheDir, testSource } from './environment.js';

export const cliPath = join(projectDir, 'dist/cli/main.js');

/** The caller's environment, less what would make the CLI behave as in CI or read another cache. */
export function cliEnvironment(extra = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(GITHUB_|TFMATRIX_|CI$|FORCE_COLOR$|COLUMNS$)/.test(name),
  );
  return {
    ...Object.fromEntries(inherited),
    TFMATRIX_SOURCE: testSource,
    TFMATRIX_CACHE_DIR: sharedCacheDir,
    TFMATRIX_CACHE_MAX: process.env.TFMATRIX_CACHE_MAX,
    ...extra,
  };
}

/** Starts the built CLI. `done` gives its exit code and output; `text` is all of it, with line wraps undone. */
export function startCli(args, { cwd = projectDir, env = {}, input = '', wrapper = [] } = {}) {
  const [program, ...words] = [...wrapper, process.execPath, cliPath, ...args];
  const child = spawn(program, words, { cwd, env: cliEnvironment(env) });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (chunk) => (output[name] += chunk));
  child.stdin.on('error', () => {}).end(input);
  const done = new Promise((resolve) =>
    child.on('close', (code) =>
      resolve({ code, ...output, text: `${output.stdout}\n${output.stderr}`.replace(/\s+/g, ' ') }),
    ),
  );
  return { child, output, done };
}

export const cli = (args, options) => startCli(args, options).done;

/** Runs a command with `--json -`, and with no result cache unless `cache` is set. */
export async function cliJson(args, { cache = false, ...options } = {}) {
  const result = await cli([...args, '--json', '-', ...(cache ? [] : ['--no-cache'])], options);
  if (result.stdout === '') throw new Error(`tfmatrix ${args.join(' ')} gave no JSON:\n${result.stderr}`);
  return { ...result, report: JSON.parse(result.stdout) };
}

/** Each cell in a few words, by id: `fail at plan`, `untested: needs-input`. */
export function verdicts(report) {
  const word = ({ status, step, reason }) =>
    reason ? `${status}: ${reason.code}` : status === 'pass' ? status : `${status} at ${step}`;
  return Object.fromEntries(report.cells.map((cell) => [cell.id, word(cell)]));
}

export const firstError = (cell) => cell.diagnostics.find(({ severity }) => severity === 'error');

/** Runs a `tfmatrix` command that a report printed, as a shell reads it. */
export function runPrinted(command, options) {
  const script = `node=$0 main=$1; tfmatrix() { "$node" "$main" "$@"; }; ${command}`;
  return cli([], { ...options, wrapper: ['sh', '-c', script] });
}
