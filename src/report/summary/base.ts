import type { BaseFolder, Move } from '../../model/base.js';
import type { Report } from '../../model/report.js';
import { groupBy } from '../../support/collections.js';
import { subjectName } from '../grid.js';
import { listSome } from '../text.js';
import { asMinor, type Item, remark, type Section } from './item.js';

const MOST_MOVES = 5;
const MOST_NAMED = 2;

const STATES: Readonly<Record<BaseFolder['state'], string>> = {
  new: 'New, so there is no upgrade to plan',
  deleted: 'Deleted, so no plan shows what becomes of its resources',
  broken: 'Already broken at the base, so there is no upgrade to plan',
};

/** What `check` opens with: what the change moved, and the folders that it could not compare with the base. */
export function baseSection({ base }: Report): Section | null {
  if (!base) return null;
  const moves = [...groupBy(base.moved, describeMove)]
    .sort(([, [a]], [, [b]]) => rankOf(a) - rankOf(b))
    .map(
      ([what, alike]) =>
        `${what} in ${listSome(
          alike.map(({ file }) => file),
          MOST_NAMED,
        )}`,
    );
  const changed = (text: string, index: number): Item => ({
    ...remark([index === 0 ? `Changed since ${base.ref}: ${text}` : `Also changed: ${text}`]),
    symbol: '~',
  });
  const items = moves.map(changed);
  const rest = items.splice(MOST_MOVES);
  const folders = [...groupBy(base.folders, ({ state }) => state)].map(([state, alike]) =>
    remark([
      `${STATES[state]}: ${listSome(
        alike.map(({ dir }) => (dir === '.' ? 'the top folder' : dir)),
        2 * MOST_NAMED,
      )}`,
    ]),
  );
  return { heading: 'The change', items: [...items, ...asMinor(rest), ...folders] };
}

/** Versions come first, then code, and last a file of versions in which none has moved. */
function rankOf(move: Move | undefined): number {
  if (move?.kind === 'code') return 1;
  return move?.name === undefined ? 2 : 0;
}

/** `the locked aws 5.100.0 → 6.46.0`, or `code`. */
function describeMove({ kind, name, from, to }: Move): string {
  if (kind === 'code') return 'code';
  if (name === undefined) return kind === 'lock' ? 'only hashes or constraints' : 'no Terraform version';
  const show = (version: string | undefined): string =>
    version === undefined ? 'none' : kind === 'pin' ? `"${version}"` : version;
  const subject = {
    lock: `the locked ${name}`,
    pin: name === 'required_version' ? name : `the ${name} pin`,
    'version-file': subjectName(name),
    module: `module ${name}`,
  }[kind];
  return `${subject} ${show(from)} → ${show(to)}`;
}
