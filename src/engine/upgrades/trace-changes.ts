import { allAttributes } from '../../hcl/query.js';
import type { Attribute } from '../../hcl/syntax.js';
import type { ResourceChange } from '../../model/plan.js';
import type { ChangeTrace } from '../../model/record.js';
import type { ForcingValue } from '../../model/upgrade.js';
import { locateAddress } from '../../module/locate.js';
import { type Origin, traceOrigins } from '../../module/trace.js';
import type { BlockSite, MockedValue } from '../../module/tree.js';
import { findMockedInExpression } from '../../module/unit.js';
import { labelOfBlock } from '../../providers/mock/schema.js';
import { sha256 } from '../../support/hash.js';
import type { Json } from '../../support/json.js';
import { withoutKeys } from '../../terraform/address.js';
import type { PhaseProvider } from '../records/phase-context.js';
import { isMockedAttribute } from '../records/phase-context.js';
import { findForcingValues, type PlanValues } from './plan-values.js';
import type { Stage } from './prepared-job.js';

type SuppliedValue = NonNullable<ChangeTrace['newSide']>[string][number];

/**
 * For each update and replacement: the mocked and generated values that flow into the attributes which differ, on both sides.
 * `old` is undefined where the upgrade starts from a state of the user's.
 */
export function traceChanges(
  changes: readonly ResourceChange[],
  stage: Stage,
  old: Stage | undefined,
  providers: readonly PhaseProvider[],
  plans: Readonly<Record<'now' | 'old', PlanValues | undefined>>,
): ChangeTrace[] {
  return changes
    .filter(({ action }) => action === 'update' || action === 'replace')
    .map((change) => {
      const { address, from = address, action, attributes } = change;
      const oldSite = old && siteOf(old, from);
      const newSite = siteOf(stage, address);
      const valuesIn = (side: Stage, site: BlockSite): Record<string, SuppliedValue[]> =>
        Object.fromEntries(attributes.map((name) => [name, findSuppliedValues(side, site, name, providers)]));
      // An argument that is a variable may be null, and so have left the value to the cloud.
      const set = (oldSite?.block.attributes ?? []).filter(
        ({ value }) => !/\b(null|var|local|each)\b/.test(value.text),
      );
      const forcing = action === 'replace' ? findForcingValues(change, plans.now, old && plans.old) : [];
      const values = old ? forcing : forcing.filter((value) => newSite && !mayHoldState(value, stage, newSite));
      const onOneSide = attributes.filter(
        (name) => oldSite && newSite && [oldSite, newSite].some((site) => argumentsOf(site, name).length === 0),
      );
      return {
        address,
        ...(onOneSide.length > 0 && { onOneSide }),
        ...(values.length > 0 && { values }),
        newSide: newSite ? valuesIn(stage, newSite) : null,
        oldSide: old && oldSite ? valuesIn(old, oldSite) : null,
        setByOldSide: attributes.filter((name) => set.some((attribute) => attribute.name === name)),
      };
    });
}

/** Whether a new value may be built from the user's state, which no report may show in any form. */
function mayHoldState({ attribute, after }: ForcingValue, stage: Stage, site: BlockSite): boolean {
  const [argument = ''] = attribute.split(/[.[]/, 1);
  const text = JSON.stringify([attribute, after]);
  return (
    originsOf(stage, site, argument).some(({ kind }) => kind === 'attribute') || stage.prepared.mask(text) !== text
  );
}

function originsOf({ prepared, release }: Stage, site: BlockSite, argument: string): Origin[] {
  return traceOrigins(prepared.viewFor(release).tree, site, argumentsOf(site, argument));
}

/** An argument, or all those inside the nested blocks of that name. */
function argumentsOf(site: BlockSite, argument: string): Attribute[] {
  const own = site.block.attributes.filter(({ name }) => name === argument);
  const nested = site.block.blocks
    .filter(({ type, labels }) => (labels[0] ?? type) === argument)
    .flatMap(allAttributes);
  return [...own, ...nested];
}

function siteOf({ prepared, release }: Stage, address: string): BlockSite | undefined {
  return locateAddress(prepared.viewFor(release).tree, withoutKeys(address))?.site;
}

/** Each value's key holds all that decides it, so that the same value has the same key on both sides. */
function findSuppliedValues(
  stage: Stage,
  site: BlockSite,
  argument: string,
  providers: readonly PhaseProvider[],
): SuppliedValue[] {
  const { inputs, tree } = stage.prepared.viewFor(stage.release);
  const ofUnit = (mocked: readonly MockedValue[] = []): SuppliedValue[] =>
    mocked.map(({ name, output }) => describeValue(name, output?.value ?? null));
  return originsOf(stage, site, argument).flatMap((origin): SuppliedValue[] => {
    if (origin.kind === 'variable' && Object.hasOwn(inputs.generated, origin.name))
      return [describeValue(`var.${origin.name}`, inputs.generated[origin.name] ?? null)];
    if (origin.kind === 'variable' && inputs.fromUnit.includes(origin.name))
      return ofUnit(tree.root.unit?.mocked.get(origin.name));
    if (origin.kind === 'expression') return ofUnit(findMockedInExpression(origin));
    if (origin.kind !== 'attribute') return [];
    const { block } = origin.site;
    const label = labelOfBlock(block);
    const provider = providers.find(({ required }) => required.blocks.some((some) => labelOfBlock(some) === label));
    if (!isMockedAttribute(provider, block, origin.path)) return [];
    // What a data source gives depends on what it is asked.
    const asked = block.type === 'data' ? allAttributes(block).filter(({ name }) => name !== 'count') : [];
    return [
      describeValue(
        [label, block.labels[1], ...origin.path].join('.'),
        asked.map(({ value }) => value.text),
      ),
    ];
  });
}

function describeValue(name: string, decidedBy: Json): SuppliedValue {
  return { name, key: sha256(JSON.stringify([name, decidedBy])).slice(0, 16) };
}
