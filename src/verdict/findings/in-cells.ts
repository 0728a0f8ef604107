import type { Cell } from '../../model/cell.js';
import { groupBy } from '../../support/collections.js';
import { listOf, quote } from '../../support/words.js';
import { firstError, hasVerdict, planKindOf } from '../status.js';
import { labelOf } from '../words.js';
import type { FindingContext, Found } from './finding.js';

export function findUnmetExpects({ cells }: FindingContext): Found[] {
  const unmet = cells.filter((cell) => hasVerdict(cell) && cell.unmetExpect !== null);
  const groups = groupBy(unmet, (cell) => `${cell.status === 'pass'} ${cell.unmetExpect}`);
  return [...groups.values()].map((alike) => {
    const [first] = alike as [Cell];
    const wanted = first.unmetExpect ? `the error ${quote(first.unmetExpect)}` : 'a failure';
    const got = first.status === 'pass' ? 'it passes' : 'it fails with another error';
    return {
      message: `Expected ${wanted} on ${listOf(alike.map(labelOf))}, but ${got}.`,
      cells: alike,
      at: firstError(first),
      identities: alike.map(({ id }) => id),
    };
  });
}

/** A provider whose versions the matrix compares, although we planned in its place. */
export function findMockedProviders({ scenario, cells }: FindingContext): Found[] {
  const uses = cells
    .filter(({ status }) => status === 'pass')
    .flatMap(({ id, providers }) =>
      Object.entries(providers)
        .filter(([, provider]) => provider.listed && planKindOf(provider) === 'faked' && !provider.faked)
        .map(([name]) => ({ name, id })),
    );
  return [...groupBy(uses, ({ name }) => name)].map(([name, own]) => ({
    message: `${name} was mocked, so its own plan did not run. Give it a profile, or use --provider-mode ${name}=real.`,
    cells: own,
    identities: [[scenario.name, name]],
  }));
}
