import { cpSync, existsSync, lstatSync, mkdirSync, rmSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { isConfigFile } from '../hcl/file-names.js';
import type { Environment } from '../support/environment.js';
import { messageOf, UsageError } from '../support/errors.js';
import { runProcess } from '../support/process.js';
import { shellCommand } from '../support/shell.js';
import { repositoryOf } from './files/project.js';

export const LAST_TAG = 'last-tag';

const CALLERS = /^(examples?|tests?|testing|fixtures?)$/;
const COPYING = { recursive: true, verbatimSymlinks: true };

/** git refuses to read the repository at all, so no ref or path is to blame. */
export class UntrustedRepository extends UsageError {
  constructor(dir: string) {
    super(
      `git refuses to read ${dir}, because another user owns it ("dubious ownership"), as is usual in a container job. ` +
        "A repository's git configuration can run programs, so tfmatrix does not overrule that. " +
        `If you trust this one, first run: ${shellCommand(['git', 'config', '--global', '--add', 'safe.directory', dir])}`,
    );
  }
}

/** A git repository from which any ref can be copied out. It is never changed. Its methods reject with `UsageError`. */
export class Repository {
  readonly dir: string;
  readonly #env: Environment;
  readonly #signal: AbortSignal;

  constructor(within: string, env: Environment, signal: AbortSignal, flag = 'ref') {
    const dir = repositoryOf(within);
    if (dir === undefined) throw new UsageError(`${flag}: ${within} is not in a git repository`);
    // Inside a git hook these point at the index that is being committed.
    const own = Object.entries(env).filter(([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX)$/.test(name));
    this.dir = dir;
    this.#env = Object.fromEntries(own);
    this.#signal = signal;
  }

  /** The name that `last-tag` stands for, or the ref itself. */
  async resolve(ref: string, written = `ref=${ref}`): Promise<string> {
    const fix = 'A shallow clone needs "git fetch --unshallow --tags", or "fetch-depth: 0" in actions/checkout.';
    const words =
      ref === LAST_TAG
        ? ['describe', '--tags', '--abbrev=0']
        : ['rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`];
    const found = await this.#git(words).catch((error: unknown) => {
      if (error instanceof UntrustedRepository) throw error;
      throw new UsageError(`${written} was not found (${messageOf(error)}). ${fix}`);
    });
    return ref === LAST_TAG ? found.trim() : ref;
  }

  /**
   * Copies a ref, or the working tree for null, to `prefix` plus the repository's absolute path. Those of `inputs` that
   * git does not track are copied too, since they belong to no ref.
   */
  async write(ref: string | null, prefix: string, inputs: readonly string[]): Promise<void> {
    const list = (...flags: string[]): Promise<string[]> => this.#paths(['ls-files', '-z', ...flags]);
    mkdirSync(join(prefix, this.dir, '.git'), { recursive: true });
    if (ref !== null) {
      // Unlike `git archive`, this keeps what is marked export-ignore.
      const index = { GIT_INDEX_FILE: join(prefix, this.dir, '.git/index') };
      await this.#git(
        ['-c', 'core.sparseCheckout=false', '-c', 'core.splitIndex=false', 'read-tree', '--end-of-options', ref],
        index,
      );
      await this.#git(['checkout-index', '--all', `--prefix=${join(prefix, this.dir)}/`], index);
    }
    const tracked = new Set(await list());
    const untracked = inputs.filter(
      (path) => !tracked.has(path) && (ref === null || !isConfigFile(path.split(sep).at(-1) ?? '')),
    );
    for (const path of [
      ...(ref === null ? await list('--cached', '--others', '--exclude-standard') : []),
      ...untracked,
    ])
      if (lstatSync(path, { throwIfNoEntry: false }) && !lstatSync(join(prefix, path), { throwIfNoEntry: false }))
        cpSync(path, join(prefix, path), COPYING);
  }

  /** The paths that changed since the merge base with a ref, new files included, and those that git ignores. */
  async changesSince(named: string): Promise<{ changed: string[]; ignored: string[] }> {
    const ref = await this.resolve(named, `--changed ${named}`);
    // A shallow clone may have both commits but not their merge base. Then compare with the ref itself.
    const base = await this.#git(['merge-base', '--end-of-options', ref, 'HEAD']).catch(() => ref);
    const others = ['ls-files', '-z', '--others', '--exclude-standard'];
    const [edited = [], added = [], ignored = []] = await Promise.all(
      [
        [
          'diff',
          '-z',
          '--name-only',
          '--no-renames',
          '--no-relative',
          '--ignore-submodules=none',
          '--end-of-options',
          base.trim(),
          '--',
        ],
        others,
        [...others, '--ignored', '--directory'],
      ].map((words) => this.#paths(words)),
    );
    return { changed: [...edited, ...added], ignored };
  }

  /** Whether the tracked files in a folder differ between a ref and the working tree. */
  async differsFrom(named: string, dir: string): Promise<boolean> {
    const ref = await this.resolve(named);
    return (await this.#paths(['diff', '-z', '--name-only', '--end-of-options', ref, '--', dir])).length > 0;
  }

  /** Whether git ignores a path, which need not exist. */
  ignores(path: string): Promise<boolean> {
    return this.#git(['check-ignore', '--quiet', '--', path]).then(
      () => true,
      (error: unknown) => (error instanceof UntrustedRepository ? Promise.reject(error) : false),
    );
  }

  /** Names the checkout for a report. The remote's host is left out, since that part of a URL may hold a password. */
  async describe(dir: string): Promise<{ repository: string; commit: string; folder: string }> {
    const [remote, commit] = await Promise.all(
      [
        ['remote', 'get-url', 'origin'],
        ['describe', '--always', '--abbrev=12', '--exclude=*', '--dirty'],
      ].map((words) => this.#git(words).catch(() => '')),
    );
    const repository = /[/:]([\w.-]+\/[\w.-]+?)(\.git)?\/?\s*$/.exec(remote ?? '')?.[1] ?? basename(this.dir);
    return { repository, commit: commit?.trim() ?? '', folder: relative(this.dir, dir) || '.' };
  }

  async #paths(words: readonly string[]): Promise<string[]> {
    return (await this.#git(words)).split('\0').flatMap((path) => (path ? resolve(this.dir, path) : []));
  }

  /** The folder of examples or tests that a scenario lies in, if it does. */
  callersOf(dir: string): string | undefined {
    const parts = relative(this.dir, dir).split(sep);
    const index = parts.findIndex((part) => CALLERS.test(part));
    return index < 0 ? undefined : join(this.dir, ...parts.slice(0, index + 1));
  }

  async #git(args: readonly string[], more: Environment = {}): Promise<string> {
    const command = { file: 'git', args, cwd: this.dir, env: { ...this.#env, ...more } };
    const { exitCode, stdout, stderr } = await runProcess(command, {
      timeoutMs: 600_000,
      maxBytes: 2 ** 30,
      signal: this.#signal,
    });
    if (exitCode === 0) return stdout;
    // git translates its message, but not the name of the setting.
    if (stderr.includes('--add safe.directory')) throw new UntrustedRepository(this.dir);
    throw new UsageError(`git: ${stderr.trim().split('\n')[0]}`);
  }
}

/** Replaces `dir` in the copy at `into` with the same folder of the copy at `from`. */
export function holdFolder(dir: string, from: string, into: string): void {
  rmSync(join(into, dir), { recursive: true, force: true });
  mkdirSync(dirname(join(into, dir)), { recursive: true });
  if (existsSync(join(from, dir))) cpSync(join(from, dir), join(into, dir), COPYING);
}
