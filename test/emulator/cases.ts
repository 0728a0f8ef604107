import { readFileSync } from 'node:fs';
import { parse } from 'yaml';

const read = (file) => parse(readFileSync(new URL(file, import.meta.url), 'utf8'));

/**
 * The upgrades in a file of this folder. Each has a name, and:
 *
 * - `code`: a root module. A line that starts with `-` is only on the old side, and one with `+` only on the new.
 *   NAME stands for the case's name, as all the cases share one emulated account.
 * - `aws`: the provider's old and new version, or the one of both sides. The default is 5.100.0.
 * - `with`: more code, from shared.yml.
 */
export function readCases(file) {
  const shared = read('shared.yml');
  return Object.entries(read(file)).map(([name, { code, aws = ['5.100.0'], with: parts = [] }]) => {
    const lines = [...parts.map((part) => shared[part]), code].join('').replaceAll('NAME', name).split('\n');
    const sideWithout = (mark) =>
      lines
        .filter((line) => !line.startsWith(mark))
        .map((line) => line.replace(/^[-+]/, ' '))
        .join('\n');
    return { name, from: aws[0], to: aws.at(-1), oldCode: sideWithout('+'), newCode: sideWithout('-') };
  });
}

/** The files of one side of some cases, each in a folder of its name. `side` is `oldCode` or `newCode`. */
export const filesOf = (cases, side) => Object.fromEntries(cases.map((one) => [`${one.name}/main.tf`, one[side]]));
