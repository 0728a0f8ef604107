import { posix } from 'node:path';
import { shellCommand } from '../../support/shell.js';
import { count, listSome } from '../text.js';
import { joinLines } from './lines.js';

const MOST_FOLDERS = 8;

/** What `init` wrote, and the command that runs it. `file` is relative to the working directory. */
export function renderFirstMatrix(file: string, folders: readonly string[]): string {
  const names = folders.map((folder) => (folder === '.' ? 'the root folder' : folder));
  const config = posix.dirname(file) === '.' ? [] : ['--config', file];
  return joinLines([
    `Wrote ${file}, which tests ${count(folders.length, 'folder')}: ${listSome(names, MOST_FOLDERS)}.`,
    `Review it, then run: ${shellCommand(['tfmatrix', 'run', ...config])}`,
  ]);
}
