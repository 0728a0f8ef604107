import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Git, openGit } from './git-command.js';
import type { GitLocation } from './location.js';
import { Refusal, redact, Unavailable } from './outcome.js';
import type { Origin, Package, Work } from './store.js';
import { removeGitFolders } from './tree.js';

/** Checks a ref out, unless the stored copy is already at its commit. */
export async function downloadGit(location: GitLocation, stored: Package | undefined, work: Work): Promise<Origin> {
  const { url, ref, isShallow, sshKey } = location;
  const git = openGit(work, sshKey);
  // A new repository also keeps git from using the settings of a repository that contains the cache.
  await git.run('init', '--quiet', '--template=');
  await git.run('remote', 'add', '--', 'origin', url);
  let named: NamedRef | undefined;
  try {
    named = await findNamedRef(git, ref);
  } catch (error) {
    if (!(error instanceof Unavailable) || stored?.stability !== 'tag') throw error;
    work.emit({ type: 'notice', message: `Cannot reach ${redact(url)}, so the stored copy of ${ref} is used.` });
    return stored;
  }
  if (named && stored && named.id === stored.revision) return stored;
  if (!named && isShallow && ref !== '') {
    throw new Refusal(`the repository has no branch or tag ${JSON.stringify(ref)}, and depth needs one`);
  }
  const commit = named ? await fetchNamed(git, named.name) : await fetchHistory(git, ref);
  await git.run('checkout', '--quiet', '--detach', commit);
  if (existsSync(join(work.dir, '.gitmodules')))
    await git.run('submodule', 'update', '--quiet', '--init', '--recursive');
  removeGitFolders(work.dir);
  if (named) return { revision: commit, stability: named.name.startsWith('refs/tags/') ? 'tag' : 'moving' };
  return { revision: commit, stability: commit.startsWith(ref.toLowerCase()) ? 'fixed' : 'moving' };
}

interface NamedRef {
  readonly name: string;
  /** The commit. */
  readonly id: string;
}

async function findNamedRef(git: Git, ref: string): Promise<NamedRef | undefined> {
  const names = ref === '' ? ['HEAD'] : [`refs/tags/${ref}`, `refs/heads/${ref}`];
  const listing = await git.run('ls-remote', '--', 'origin', ...names.flatMap((name) => [name, `${name}^{}`]));
  const ids = new Map(listing.split('\n').map((line) => line.split('\t').reverse() as [string, string]));
  const name = names.find((each) => ids.has(each));
  const id = name && (ids.get(`${name}^{}`) ?? ids.get(name));
  return name && id ? { name, id } : undefined;
}

async function fetchNamed(git: Git, name: string): Promise<string> {
  const fetch = (...flags: string[]): Promise<string> =>
    git.run('fetch', '--quiet', '--no-tags', ...flags, '--', 'origin', name);
  // A plain file server does not support shallow fetches.
  await fetch('--depth=1').catch((error: unknown) => {
    if (error instanceof Unavailable && error.message.includes('shallow')) return fetch();
    throw error;
  });
  return (await git.run('rev-parse', '--verify', 'FETCH_HEAD^{commit}')).trim();
}

/** A commit's id, or anything else that `git checkout` takes, can only be looked up in the whole history. */
async function fetchHistory(git: Git, ref: string): Promise<string> {
  if (ref === '') throw new Unavailable('the repository has no default branch');
  await git.run('fetch', '--quiet', '--tags', 'origin');
  if (ref === 'HEAD') return fetchNamed(git, ref);
  const found = ref.startsWith('-')
    ? undefined
    : await git.attempt('rev-parse', '--quiet', '--verify', `${ref}^{commit}`);
  if (found?.exitCode === 0) return found.stdout.trim();
  if (found && found.exitCode !== 1) throw new Unavailable(`git rev-parse failed: ${found.stderr.trim()}`);
  throw new Refusal(`the repository has no ref ${JSON.stringify(ref)}`);
}
