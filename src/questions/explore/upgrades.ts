import type { UpgradeJob, Values } from '../../model/job.js';
import type { JobRecord, PhaseRecord, UpgradeRecord } from '../../model/record.js';
import type { Upgrade, UpgradeChange } from '../../model/upgrade.js';
import { idWithSet, varsOf } from '../../model/values.js';
import { uniqueBy } from '../../support/collections.js';
import type { Json } from '../../support/json.js';
import { withoutKeys } from '../../terraform/address.js';
import { failedCommandOf } from '../../verdict/commands.js';
import { judgePhase } from '../../verdict/phase.js';
import { isSameError } from '../../verdict/same-error.js';
import { judgeUpgrade } from '../../verdict/upgrades/judge-upgrade.js';
import { isDestructive } from '../../verdict/upgrades/upgrade.js';
import { type Question, runJob } from '../question.js';
import { ScenarioRuns } from '../scenario-runs.js';
import { hasTrouble } from './make-work.js';
import { shrinkSet } from './shrink.js';
import { SetSearch } from './working-sets.js';

/** Each takes some tens of plans. What is destroyed beyond these is told with the whole set that shows it. */
const MOST_SHRUNK = 3;

/** Runs an upgrade with the retries and the further runs that settle it. */
export type SettleUpgrade = (runs: ScenarioRuns, job: UpgradeJob) => Question<Upgrade>;

/**
 * Compares a module's new code with its old under sets of inputs that its callers may have deployed, so they are found
 * on the old code. Adds to the upgrade what those sets show to be destroyed or replaced, or to fail.
 */
export function* exploreUpgrade(
  runs: ScenarioRuns,
  record: UpgradeRecord,
  own: Upgrade,
  settle: SettleUpgrade,
): Question<Upgrade> {
  const { job, phases, breaks, scenario } = record;
  const [old] = phases;
  const hasOtherCode = old !== undefined && old.digest !== phases.at(-1)?.digest;
  if (!runs.explores || job.state || !hasOtherCode || phases.some((phase) => judgePhase(phase).status !== 'pass'))
    return own;

  const jobFor = (values: Values): UpgradeJob => ({ ...job, id: idWithSet(job.id, values), values, hidden: true });
  const open = (values: Values): ScenarioRuns => new ScenarioRuns(runs.name, { ...runs, values, keepsValues: true });
  // A caller who sets one of these has to change the call, which the report says already.
  const fixed = breaks.filter(({ kind, dir }) => dir === scenario.dir && /^variable-(removed|narrowed)$/.test(kind));
  const search = new SetSearch(
    runs,
    record,
    jobFor,
    fixed.map(({ name }) => name),
  );
  yield* search.find();
  yield* search.switchOff(record.indexed ?? []);
  const { working } = search;

  let upgrade: Upgrade = { ...own, explored: working.length };
  let unsettled: Upgrade | undefined;
  let shrunk = 0;
  for (const values of working) {
    const first = search.recordOf(values) as UpgradeRecord;
    const isInDoubt = errorOf(first) !== undefined || hasTrouble(first) || dependsOnStoredValues(first);
    if (!isInDoubt && !showsMore(judgeUpgrade(first), upgrade)) continue;
    const whole = open(values);
    whole.add(first);
    const found = yield* settle(whole, jobFor(values));
    if (found.reason?.code === 'needs-input' && followsFromShape(first, search.foundationOf(values))) {
      upgrade = merge(upgrade, { ...found, status: 'fail' }, values);
      continue;
    }
    while (showsMore(found, upgrade) && shrunk < MOST_SHRUNK) {
      shrunk++;
      const [change] = newChanges(found, upgrade);
      const error = change ? undefined : found.diagnostics[0];
      const suspected = change ? search.variablesFor(withoutKeys(change.address)) : [];
      const smaller = yield* shrinkSet(old, whole.values, suspected, function* (some) {
        const trial = yield* runJob(jobFor(some));
        const now = errorOf(trial);
        if (!change) return error !== undefined && now !== undefined && isSameError(now, error, 'heading');
        return judgeUpgrade(trial).changes.some((other) => isDestructive(other) && keyOf(other) === keyOf(change));
      });
      const small = open(smaller);
      const confirmed = yield* settle(small, jobFor(smaller));
      if (!showsMore(confirmed, upgrade)) break;
      upgrade = merge(upgrade, confirmed, small.values);
    }
    upgrade = merge(upgrade, found, whole.values);
    if (found.status === 'untested' && (found.reason?.code === 'needs-input' || hasTrouble(first))) unsettled ??= found;
  }
  // The old code took these inputs, and we could not see what the new code does with them.
  if (!unsettled || (upgrade.status !== 'clean' && upgrade.status !== 'changes')) return upgrade;
  const { status, reason, step, diagnostics, suspects, log, repro } = unsettled;
  return { ...upgrade, status, reason, step, diagnostics, suspects, log, repro };
}

/**
 * Whether the new code takes an instance that a set has switched off, and works with all the same texts and numbers where
 * it is on. Any other error may lie in code that reads our texts only once the block is off.
 */
function followsFromShape(failed: UpgradeRecord, other: JobRecord | undefined): boolean {
  if (errorOf(failed)?.summary !== 'Invalid index' || other?.phases.length !== failed.phases.length) return false;
  const hasNewContent = (part: Json | undefined, old: Json | undefined): boolean => {
    if (typeof part !== 'object') return typeof part !== 'boolean' && part !== old;
    const inOld = new Map(typeof old === 'object' ? Object.entries(old ?? {}) : []);
    return Object.entries(part ?? {}).some(([key, item]) => hasNewContent(item, inOld.get(key)));
  };
  return (
    other.phases.every((phase) => judgePhase(phase).status === 'pass') &&
    !hasNewContent(varsOf(failed.job.values), varsOf(other.job.values))
  );
}

/** The first error of a side after the old one. */
function errorOf({ phases }: UpgradeRecord): Upgrade['diagnostics'][number] | undefined {
  return phases.slice(1).flatMap((phase) => failedCommandOf(phase)?.errors ?? [])[0];
}

function dependsOnStoredValues({ phases }: UpgradeRecord): boolean {
  return phases.some(({ providers }: PhaseRecord) => providers.some(({ mock }) => mock?.assumed?.length));
}

/** Another set gives the instances of a resource other keys. */
function keyOf({ address }: UpgradeChange): string {
  return withoutKeys(address);
}

/** What a set destroys or replaces, and that is not yet known to be as certain. */
function newChanges({ changes }: Upgrade, known: Upgrade): UpgradeChange[] {
  const isKnown = (change: UpgradeChange): boolean =>
    known.changes.some((old) => isDestructive(old) && keyOf(old) === keyOf(change) && (!old.doubt || !!change.doubt));
  return changes.filter((change) => isDestructive(change) && !isKnown(change));
}

function showsMore(found: Upgrade, known: Upgrade): boolean {
  return newChanges(found, known).length > 0 || (found.status === 'fail' && !known.vars);
}

/** The graver result leads. */
function merge(known: Upgrade, found: Upgrade, values: Values): Upgrade {
  const vars = varsOf(values);
  if (found.status === 'fail' && !known.vars) {
    const { step, diagnostics, deprecations, log, repro } = found;
    return {
      ...known,
      status: known.status === 'destroys' ? 'destroys' : 'fail',
      reason: null,
      step,
      diagnostics,
      deprecations,
      log,
      repro,
      vars,
    };
  }
  const added = newChanges(found, known).map((change) => ({ ...change, vars }));
  if (added.length === 0) return known;
  const isRed = known.status === 'destroys' || known.status === 'fail';
  const leads = found.status === 'destroys' ? known.status !== 'destroys' : !isRed && known.status !== 'untested';
  return {
    ...known,
    ...(leads && { status: found.status, reason: found.reason, repro: found.repro }),
    changes: [
      ...known.changes.filter((old) => !old.doubt || added.every((some) => keyOf(some) !== keyOf(old))),
      ...added,
    ],
    moved: uniqueBy([...known.moved, ...found.moved], ({ dir, text }) => dir + text),
  };
}
