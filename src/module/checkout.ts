import { cpSync, existsSync, lstatSync, mkdirSync, rmdirSync, rmSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { isAutoVarFile, isConfigFile } from '../hcl/file-names.js';
import { namesIn } from '../support/disk.js';
import type { Environment } from '../support/environment.js';
import { messageOf, UsageError } from '../support/errors.js';
import { runProcess } from '../support/process.js';
import { repositoryOf } from '../support/repository.js';
import { shellCommand } from '../support/shell.js';
import { LOCK_FILE } from './lock-file.js';
import { listObjectFolders, readGitlinks } from './submodules.js';
import { VERSION_FILES } from './version-files.js';

export const LAST_TAG = 'last-tag';

const COPYING = { recursive: true, verbatimSymlinks: true };

/** What a copy of a ref lacks, and what it has from elsewhere. Each is a path of the checkout. */
export interface WrittenTree {
  readonly missingSubmodules: readonly string[];
  /** The files that were taken from the working tree, since git does not track them. */
  readonly untracked: readonly string[];
}

/** How the working tree differs from where it branched off a ref. */
export interface Changes {
  readonly repository: Repository;
  /** As it was given. */
  readonly ref: string;
  /** Names the commit at which it branched off. */
  readonly from: string;
  /** New files included. */
  readonly changed: readonly string[];
  /** What git ignores, and so cannot say whether it has changed. */
  readonly ignored: readonly string[];
}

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
    try {
      if (ref === LAST_TAG) return await this.#findLastTag();
      await this.#git(['rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`]);
      return ref;
    } catch (error) {
      if (error instanceof UntrustedRepository) throw error;
      throw new UsageError(`${written} was not found (${messageOf(error)}). ${fix}`);
    }
  }

  /** The nearest tag. If the checkout is exactly a tagged commit, that tag is the new release, so it is the one before. */
  async #findLastTag(): Promise<string> {
    const describe = async (...flags: string[]): Promise<string> =>
      (await this.#git(['describe', '--tags', '--abbrev=0', ...flags])).trim();
    const nearest = await describe();
    const onHead = (await this.#git(['tag', '--no-column', '--points-at', 'HEAD'])).split('\n').filter(Boolean);
    if (onHead.length === 0 || (await this.hasEditsSince('HEAD'))) return nearest;
    return describe(...onHead.map((tag) => `--exclude=${tag}`)).catch(async (error: unknown) => {
      // The first release has nothing before it, but a shallow clone only seems to be one.
      if ((await this.#git(['rev-parse', '--is-shallow-repository'])).trim() === 'true') throw error;
      return nearest;
    });
  }

  /** A new file counts only if Terraform or a version manager reads it, so that a report or a log does not. */
  async hasEditsSince(ref: string): Promise<boolean> {
    const isRead = (name: string): boolean =>
      isConfigFile(name) || isAutoVarFile(name) || [LOCK_FILE, ...VERSION_FILES].includes(name);
    const added = await this.#paths(['ls-files', '-z', '--others', '--exclude-standard']);
    const isOwn = (path: string): boolean => !relative(this.dir, path).split(sep).includes('.terraform');
    return added.some((path) => isRead(basename(path)) && isOwn(path)) || (await this.#diff(ref)).length > 0;
  }

  /**
   * Copies a ref, or the working tree for null, to `prefix` plus the repository's absolute path, with its submodules.
   * Those of `inputs` that git does not track are copied too, since they belong to no ref.
   */
  async write(ref: string | null, prefix: string, inputs: readonly string[]): Promise<WrittenTree> {
    const list = (...flags: string[]): Promise<string[]> => this.#paths(['ls-files', '-z', ...flags]);
    mkdirSync(join(prefix, this.dir, '.git'), { recursive: true });
    const missingSubmodules = ref === null ? await this.findEmptySubmodules() : await this.#checkOut(ref, prefix);
    const copy = (path: string): boolean => {
      const isThere = (some: string): boolean => lstatSync(some, { throwIfNoEntry: false }) !== undefined;
      if (!isThere(path) || isThere(join(prefix, path))) return false;
      cpSync(path, join(prefix, path), COPYING);
      return true;
    };
    if (ref === null) for (const path of await list('--cached', '--others', '--exclude-standard')) copy(path);
    const tracked = new Set(await list('--recurse-submodules'));
    const untracked = inputs.filter((path) => !tracked.has(path) && (ref === null || !isConfigFile(basename(path))));
    return { missingSubmodules, untracked: untracked.filter(copy) };
  }

  /** Writes a ref's files, and gives the submodules whose commits this clone does not have. */
  async #checkOut(ref: string, prefix: string): Promise<string[]> {
    // Unlike `git archive`, an index of our own keeps what is marked export-ignore.
    const env: Record<string, string> = { GIT_INDEX_FILE: join(prefix, this.dir, '.git/index') };
    const git = (...words: string[]): Promise<string> =>
      this.#git(['-c', 'core.sparseCheckout=false', '-c', 'core.splitIndex=false', ...words], env);
    await git('read-tree', '--no-recurse-submodules', '--end-of-options', ref);

    const missing: string[] = [];
    const gitFolders: string[] = [];
    // Each round puts the files of submodules in their place, which may bring further submodules.
    for (;;) {
      const links = readGitlinks(await git('ls-files', '-z', '--stage'));
      if (links.length === 0) break;
      if (gitFolders.length === 0) {
        const own = await git('rev-parse', '--git-dir', '--git-common-dir');
        gitFolders.push(
          ...own
            .trim()
            .split('\n')
            .map((dir) => resolve(this.dir, dir, 'modules')),
        );
      }
      gitFolders.push(...links.map(({ path }) => join(this.dir, path, '.git')));
      env.GIT_ALTERNATE_OBJECT_DIRECTORIES = listObjectFolders(gitFolders);
      for (const { path, commit } of links) {
        await git('update-index', '--force-remove', '--', path);
        await git('read-tree', '-i', '--no-recurse-submodules', `--prefix=${path}/`, commit).catch(() =>
          missing.push(join(this.dir, path)),
        );
      }
    }
    await git('checkout-index', '--all', `--prefix=${join(prefix, this.dir)}/`);
    return missing;
  }

  /** The submodules that are not checked out in the working tree. */
  async findEmptySubmodules(): Promise<string[]> {
    return readGitlinks(await this.#git(['ls-files', '-z', '--stage', '--recurse-submodules']))
      .map(({ path }) => join(this.dir, path))
      .filter((dir) => namesIn(dir).length === 0);
  }

  /** Whether two refs have the same files. Null stands for the working tree, without what git ignores. */
  async areSame(one: string | null, other: string | null): Promise<boolean> {
    const refs = [one, other].flatMap((ref) => ref ?? []);
    const added = refs.length < 2 ? await this.#paths(['ls-files', '-z', '--others', '--exclude-standard']) : [];
    return added.length === 0 && (await this.#diff(...refs)).length === 0;
  }

  /** The paths that differ between two refs, or between one and the working tree. */
  #diff(...refs: string[]): Promise<string[]> {
    const flags = ['-z', '--name-only', '--no-renames', '--no-relative', '--ignore-submodules=none'];
    return this.#paths(['diff', ...flags, '--end-of-options', ...refs, '--']);
  }

  async changesSince(named: string): Promise<Changes> {
    const ref = await this.resolve(named, `--changed ${named}`);
    const base = await this.findBranchPoint(ref);
    const others = ['ls-files', '-z', '--others', '--exclude-standard'];
    const [edited, added, ignored] = await Promise.all([
      this.#diff(base),
      this.#paths(others),
      this.#paths([...others, '--ignored', '--directory']),
    ]);
    return { repository: this, ref: named, from: base, changed: [...edited, ...added], ignored };
  }

  /** The commit at which HEAD branches off from a ref, by its short hash. */
  async findBranchPoint(ref: string): Promise<string> {
    // A shallow clone may have both commits but not their merge base. Then it is the ref itself.
    const base = await this.#git(['merge-base', '--end-of-options', ref, 'HEAD']).catch(() => ref);
    return this.hashOf(base.trim());
  }

  async hashOf(ref: string): Promise<string> {
    return (await this.#git(['rev-parse', '--short=12', '--verify', '--end-of-options', `${ref}^{commit}`])).trim();
  }

  /** The first of these branches that exists. For one that stands for another, such as origin/HEAD, that other. */
  async findBranch(names: readonly string[]): Promise<string | undefined> {
    const format = '--format=%(refname) %(symref:short)';
    const lines = (await this.#git(['for-each-ref', format, 'refs/heads', 'refs/remotes'])).split('\n');
    const targets = new Map(lines.map((line) => line.replace(/^refs\/\w+\//, '').split(' ') as [string, string]));
    const name = names.find((some) => targets.has(some));
    return name && (targets.get(name) || name);
  }

  /** The files of a commit, as paths of the checkout. */
  listAt(commit: string): Promise<string[]> {
    return this.#paths(['ls-tree', '-r', '-z', '--name-only', commit]);
  }

  /** The text of a file at a commit. Empty where that has no such file. */
  readAt(commit: string, path: string): Promise<string> {
    return this.#git(['cat-file', 'blob', `${commit}:${relative(this.dir, path)}`]).catch(() => '');
  }

  /** Whether the tracked files in a folder differ between a ref and the working tree. */
  async differsFrom(named: string, dir: string): Promise<boolean> {
    const ref = await this.resolve(named);
    return (await this.#paths(['diff', '-z', '--name-only', '--end-of-options', ref, '--', dir])).length > 0;
  }

  async tracks(path: string): Promise<boolean> {
    return (await this.#paths(['--literal-pathspecs', 'ls-files', '-z', '--', path])).length > 0;
  }

  /** Whether git ignores a path, which need not exist. */
  ignores(path: string): Promise<boolean> {
    return this.#git(['check-ignore', '--quiet', '--', path]).then(
      () => true,
      (error: unknown) => (error instanceof UntrustedRepository ? Promise.reject(error) : false),
    );
  }

  /** `OWNER/NAME` of its remote, or else its folder. The host is left out, since that part of a URL may hold a password. */
  async name(): Promise<string> {
    const remote = await this.#git(['remote', 'get-url', 'origin']).catch(() => '');
    return /[/:]([\w.-]+\/[\w.-]+?)(\.git)?\/?\s*$/.exec(remote)?.[1] ?? basename(this.dir);
  }

  /** Names the checkout for a report. */
  async describe(dir: string): Promise<{ repository: string; commit: string; folder: string }> {
    const [repository, commit] = await Promise.all([
      this.name(),
      this.#git(['describe', '--always', '--abbrev=12', '--exclude=*', '--dirty']).catch(() => ''),
    ]);
    return { repository, commit: commit.trim(), folder: relative(this.dir, dir) || '.' };
  }

  async #paths(words: readonly string[]): Promise<string[]> {
    return (await this.#git(words)).split('\0').flatMap((path) => (path ? resolve(this.dir, path) : []));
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

/**
 * Replaces the code of `dir` in the copy at `into` with the same folder of the copy at `from`. The lock files and
 * version files of `into` stay, since they say what runs that code.
 */
export function holdFolder(dir: string, from: string, into: string): void {
  const isCode = (path: string): boolean => ![LOCK_FILE, ...VERSION_FILES].includes(basename(path));
  const removeCode = (path: string): void => {
    if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      for (const name of namesIn(path)) removeCode(join(path, name));
      if (namesIn(path).length === 0) rmdirSync(path);
    } else if (isCode(path)) rmSync(path, { force: true });
  };
  removeCode(join(into, dir));
  mkdirSync(dirname(join(into, dir)), { recursive: true });
  if (existsSync(join(from, dir))) cpSync(join(from, dir), join(into, dir), { ...COPYING, filter: isCode });
}
