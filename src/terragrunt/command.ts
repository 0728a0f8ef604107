import { mkdirSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { findOnPath } from '../support/disk.js';
import type { Environment } from '../support/environment.js';
import { Trouble } from '../support/errors.js';
import { isInside } from '../support/paths.js';
import { runProcess } from '../support/process.js';
import { confine, realPaths, type Sandbox } from '../support/sandbox.js';
import { explainErrors, readErrors } from './errors.js';
import type { Mirror } from './mirror.js';
import { type Rendered, renderedSchema } from './rendered.js';

/** What a run lends to Terragrunt. */
export interface Surroundings {
  readonly env: Environment;
  readonly signal: AbortSignal;
  readonly timeoutMs: number;
  readonly jobs: number;
  /** Whether `--trust-config` was given, which lets it run with no sandbox. */
  readonly rendersUnconfined?: boolean | undefined;
  sandbox(): Promise<Sandbox | null>;
  newFolder(): string;
}

const FLAGS = ['--json', '--non-interactive', '--no-color', '--log-format', 'json', '--log-level', 'error'];
const NOT_INSTALLED =
  'terragrunt is not on PATH, and is needed to render this unit. Install the release that your repository uses: https://docs.terragrunt.com/getting-started/install';
const NO_SANDBOX =
  'rendering a Terragrunt unit can run commands, and there is no sandbox for them. Install bubblewrap on Linux, or pass --trust-config if you trust this repository';

/** Renders one file of the mirror, with the mirror's paths. It gets no variable but PATH and those `passed`. Rejects with `Trouble`. */
export async function runRender(
  mirror: Mirror,
  path: string,
  passed: Readonly<Record<string, string>>,
  surroundings: Surroundings,
): Promise<Rendered> {
  const { env, signal, timeoutMs, rendersUnconfined } = surroundings;
  const [program] = findOnPath('terragrunt', env);
  if (program === undefined) throw new Trouble('needs-input', NOT_INSTALLED);
  const sandbox = await surroundings.sandbox();
  if (!sandbox && !rendersUnconfined) throw new Trouble('needs-input', NO_SANDBOX);

  const home = surroundings.newFolder();
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const folders = (env.PATH ?? '').split(delimiter).filter(isAbsolute);
  const cwd = mirror.placeOf(dirname(path));
  const wrapper = sandbox
    ? confine({
        ...sandbox,
        readable: [mirror.project, mirror.prefix, realpathSync(program), ...programFolders(folders, sandbox)],
        writable: [home],
        hidden: mirror.hidden,
        network: false,
      })
    : undefined;
  const { exitCode, stdout, stderr, timedOut } = await runProcess(
    {
      file: program,
      args: ['render', ...FLAGS, '--working-dir', cwd, '--config', mirror.placeOf(path)],
      cwd,
      env: { ...passed, PATH: folders.join(delimiter), HOME: home, TMPDIR: home, AWS_EC2_METADATA_DISABLED: 'true' },
      wrapper,
    },
    { timeoutMs, signal, maxBytes: 64 * 1024 * 1024 },
  );
  if (timedOut) throw new Trouble('timeout', `terragrunt render did not end in ${timeoutMs / 1000} s (see --timeout)`);
  // After an error in `inputs` it still exits 0, and prints the rest.
  const errors = readErrors(stderr);
  if (exitCode !== 0 || errors.length > 0)
    throw new Trouble('needs-input', mirror.restore(explainErrors(errors, stderr, mirror)));
  // What `run_cmd` prints comes first.
  const json = stdout.slice(Math.max(0, stdout.lastIndexOf('{"dependencies":')));
  try {
    return renderedSchema.parse(JSON.parse(json));
  } catch {
    throw new Trouble(
      'needs-input',
      'the output of "terragrunt render --json" cannot be read. Terragrunt 1.0.6 is known to work',
    );
  }
}

/** For `run_cmd`: the folders on PATH, the libraries beside them, and what a version manager's shims lead to. A home folder stays hidden. */
function programFolders(folders: readonly string[], { shared }: Sandbox): string[] {
  const libraries = folders.flatMap((dir) => (basename(dir) === 'bin' ? join(dirname(dir), 'lib') : []));
  const managers = folders.flatMap((dir) => (basename(dir) === 'shims' ? dirname(dir) : []));
  return [...folders, ...libraries, ...managers, '/etc/alternatives'].filter((dir) =>
    realPaths([dir]).some((real) => !shared.some((some) => isInside(real, some))),
  );
}
