import { execFileSync } from 'node:child_process';
import { cliJson } from './cli.js';
import { temporaryDir } from './environment.js';
import { writeTree } from './tree.js';

export const upgrade = (cwd, words, options) => cliJson(['upgrade', ...words.split(' ')], { cwd, ...options });

/** Each upgrade in a few words: its status, then its changes. */
export const outcomes = ({ report }) =>
  report.upgrades.map(({ status, step, reason, changes }) =>
    [
      reason ? `${status}: ${reason.code}` : status === 'fail' ? `fail at ${step}` : status,
      ...changes.map(({ action, address, attributes }) => [action, address, ...attributes].join(' ')),
    ].join('; '),
  );

export const git = (cwd, ...words) =>
  execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...words], {
    cwd,
    stdio: 'pipe',
  }).toString();

/** A repository with a tag for each version but the last, v1 first. The last is left in the working tree. */
export function repositoryOf(...versions) {
  const cwd = temporaryDir();
  git(cwd, 'init');
  for (const [index, files] of versions.entries()) {
    writeTree(files, cwd);
    if (index < versions.length - 1)
      for (const words of [
        ['add', '-A'],
        ['commit', '-m', 'release'],
        ['tag', `v${index + 1}`],
      ])
        git(cwd, ...words);
  }
  return cwd;
}
