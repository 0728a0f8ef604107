import type { Cell } from '../../model/cell.js';
import type { PlanSnapshot } from '../../model/plan.js';
import type { Difference, Observations } from '../../model/report.js';
import { compareText, groupBy, uniqueBy } from '../../support/collections.js';
import { MASK } from '../../support/secrets.js';
import { ancestorsOf } from './address.js';
import { comparePlans } from './compare.js';

/** Where the plans of one scenario's passing cells differ, among cells with the same providers. */
export function findDifferences(scenario: string, cells: readonly Cell[], plans: Observations['plans']): Difference[] {
  const planned = cells.flatMap((cell) => {
    const plan = plans[cell.id];
    return cell.status === 'pass' && plan ? [{ id: cell.id, plan, providers: providersKey(cell) }] : [];
  });
  const groups = [...groupBy(planned, ({ providers }) => providers).values()].filter((group) => group.length > 1);
  return groups.flatMap((group) => {
    const differences = [...comparePlans(group)]
      .sort(([a], [b]) => compareText(a, b))
      .map(([address, values]) => ({ scenario, address, values }));
    if (differences.length === 0) return [];
    const snapshots = planned.map(({ plan }) => plan);
    return uniqueBy(maskSecrets(differences, snapshots), ({ address }) => address);
  });
}

function providersKey({ providers }: Cell): string {
  return Object.entries(providers)
    .map(([name, { version, mode }]) => `${name} ${version} ${mode}`)
    .sort()
    .join();
}

/** Old releases mark less as sensitive, so what any plan marks is masked on every side, with the keys beneath it. */
function maskSecrets(differences: readonly Difference[], plans: readonly PlanSnapshot[]): Difference[] {
  // 0.11 and later plans may differ by the index of a lone instance.
  const loosely = (address: string): string => address.replaceAll('[0]', '');
  const marked = plans.flatMap(({ values }) => Object.keys(values).filter((key) => 'sensitive' in (values[key] ?? {})));
  const secrets = new Set(marked.map(loosely));
  const holders = new Set(marked.flatMap(ancestorsOf));
  return differences.map((difference) => {
    const { address } = difference;
    if (plans.some(({ resources }) => address in resources)) return difference;
    const root = [...ancestorsOf(address), address].find((candidate) => secrets.has(loosely(candidate)));
    if (root === undefined && !holders.has(address)) return difference;
    const values = difference.values.map(({ cells }) => ({ cells, value: MASK }));
    return { ...difference, address: root ?? address, values };
  });
}
