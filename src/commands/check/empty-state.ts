import type { Upgrade } from '../../model/upgrade.js';
import { errorsIn } from '../../verdict/status.js';

const NEEDS_STATE = /^Invalid (count|for_each) argument\b.*\bdetermined\s+until\s+apply/s;

/**
 * A root whose `count` or `for_each` reads a resource's attribute plans once that resource is deployed. It fails only
 * from our empty state, so it is not broken, and nothing is known of what a change does to it. Gives the upgrade with
 * that as its reason, or undefined unless that is why its old side seems broken.
 */
export function explainEmptyState(upgrade: Upgrade): Upgrade | undefined {
  const { status, planOnly } = upgrade;
  if (status !== 'untested' || planOnly?.oldSide !== 'broken') return undefined;
  const errors = errorsIn(upgrade);
  const [first] = errors;
  if (!first || !errors.every(({ summary, detail }) => NEEDS_STATE.test(`${summary} ${detail}`))) return undefined;
  const message = `${first.file}:${first.line} needs a value that is known only once the root is deployed, so it cannot be planned from an empty state. Give that value under "mocks" in matrix.yml`;
  return {
    ...upgrade,
    reason: { code: 'faked-state', message },
    planOnly: { ...planOnly, oldSide: 'not-applied', why: message },
  };
}
