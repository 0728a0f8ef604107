import type { Report } from '../../model/report.js';
import type { Upgrade } from '../../model/upgrade.js';
import { groupBy } from '../../support/collections.js';
import { isDestructive } from '../../verdict/upgrades/upgrade.js';
import type { Tone } from '../marks.js';
import { count } from '../text.js';
import { countFailingLines } from './blockers.js';
import { isMigration, labelOf, scenariosOf, targetsOf, versionKeys } from './targets.js';

export interface Result {
  readonly text: string;
  readonly tone: Tone;
}

/** Roots by targets. */
export interface MigrationTable {
  readonly columns: readonly string[];
  /** A result is undefined where the scenario does not have that upgrade. */
  readonly rows: readonly { readonly name: string; readonly results: readonly (Result | undefined)[] }[];
  /** Explains the star. Empty if there is none. */
  readonly note: string;
}

/** In the short report, of more rows than this, those with the same results are joined. */
const MOST_ROWS = 30;
const STAR = '*';

export function buildMigrationTable(report: Report, verbose: boolean): MigrationTable | null {
  if (!isMigration(report)) return null;
  const targets = targetsOf(report);
  const labels = targets.map(labelOf);
  const rows = scenariosOf(report.upgrades ?? []).map((name) => ({
    name,
    results: targets.map(({ upgrades }) => upgrades.filter(({ scenario }) => scenario === name).map(resultOf)[0]),
  }));
  const hasStar = rows.some(({ results }) => results.some((result) => result?.text.endsWith(STAR)));
  return {
    // Two upgrades may differ only in where they start.
    columns: new Set(labels).size === labels.length ? labels : targets.map(({ path }) => path.replaceAll('>', ' → ')),
    rows: verbose || rows.length <= MOST_ROWS ? rows : joinRows(rows),
    note: hasStar ? `${STAR} not checked against existing state: the old version could not be applied` : '',
  };
}

function joinRows(rows: MigrationTable['rows']): MigrationTable['rows'] {
  return [...groupBy(rows, ({ results }) => JSON.stringify(results)).values()].flatMap(([first, ...others]) =>
    first ? { ...first, name: others.length > 0 ? `${first.name} and ${others.length} more` : first.name } : [],
  );
}

function resultOf(upgrade: Upgrade): Result {
  const { status, changes, planOnly, identical, target = {}, to } = upgrade;
  if (identical && (status === 'identical' || status === 'clean')) {
    const named = versionKeys(target);
    const text = named.length === 0 ? 'identical' : named.some((key) => key in to) ? 'already on it' : 'not used';
    return { text, tone: 'quiet' };
  }
  if (status === 'fail') {
    const lines = countFailingLines([upgrade]);
    return { text: `${lines > 0 ? count(lines, 'edit') : 'fails'}${planOnly ? STAR : ''}`, tone: 'bad' };
  }
  if (status === 'destroys')
    return { text: `destroys ${changes.filter((some) => isDestructive(some) && !some.doubt).length}`, tone: 'bad' };
  return status === 'untested' ? { text: describeUntested(upgrade), tone: 'warn' } : describeHarmless(upgrade);
}

function describeUntested({ planOnly, changes, unavailable }: Upgrade): string {
  if (planOnly?.newSide === 'plans') return `plans${STAR}`;
  if (planOnly?.newSide === 'same-failure' && planOnly.oldSide === 'broken') return 'already broken';
  const mays = changes.filter(isDestructive).length;
  if (mays > 0) return `may destroy ${mays}`;
  return unavailable ? 'lacks a provider' : 'untested';
}

function describeHarmless({ changes, newDefaults, breaks }: Upgrade): Result {
  const numbers = {
    change: changes.filter(({ action }) => action !== 'move').length,
    'new default': newDefaults.length,
    break: breaks.length,
  };
  const parts = Object.entries(numbers).flatMap(([noun, number]) => (number > 0 ? count(number, noun) : []));
  return parts.length > 0 ? { text: parts.join(', '), tone: 'warn' } : { text: 'ready', tone: 'good' };
}
