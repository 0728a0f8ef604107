import { posix } from 'node:path';
import type { Diagnostic } from '../model/diagnostic.js';

const SNIPPET = /^ {2}on (.+?) line (\d+)(?:, in .*)?:\n((?: *\d+:.*\n)+)/gm;

/** The lines of code that a log quotes with an error. Empty where it quotes none, as 0.11 and 0.12's JSON do not. */
export function quotedCodeOf({ file, line }: Pick<Diagnostic, 'file' | 'line'>, log: string): string {
  if (file === null) return '';
  // The log's paths start at the working copy, and the error's at matrix.yml.
  const found = [...log.matchAll(SNIPPET)].filter(
    ([, path = '', number]) => Number(number) === line && posix.basename(path) === posix.basename(file),
  );
  return found.map(([, , , code = '']) => code.replace(/^ *\d+: ?/gm, '')).join('');
}
