import type { JobFacts } from '../../execution/facts.js';
import { allAttributes } from '../../hcl/query.js';
import type { Stage, UpgradeJob } from '../../matrix/upgrade-job.js';
import { locateAddress } from '../../module/locate.js';
import { traceOrigins } from '../../module/trace.js';
import { labelOfBlock } from '../../providers/mock/schema.js';
import { listOf } from '../../support/words.js';
import { withoutKeys } from '../../terraform/address.js';
import type { ResourceChange } from '../../terraform/plan/plan-snapshot.js';
import { type Answering, answeringOf, isFaked, isInvented } from '../cell/faked.js';

/** One phase of an upgrade, with the stage that came before it. */
export interface Leg {
  readonly facts: JobFacts<UpgradeJob>;
  readonly index: number;
  readonly stage: Stage;
  readonly old: Stage | undefined;
}

function providersIn({ supplied, phases }: Leg['facts'], index: number): Answering[] {
  return answeringOf(supplied[index]?.providers, phases[index]?.mocks);
}

/** The resource types whose plan was ours in a phase, each with the cause. */
function fakedPlans(facts: Leg['facts'], index: number): { provider: Answering; type: string; why: string }[] {
  return providersIn(facts, index).flatMap((provider) =>
    (provider.facts?.faked ?? []).flatMap((type) => {
      const fallback = provider.facts?.fallbacks.find((some) => some.type === type || some.type === null);
      const why = provider.profile ? fallback?.why : `${provider.required.name} is never configured`;
      return type.includes('.') || why === undefined ? [] : { provider, type, why };
    }),
  );
}

/** The types of which nothing was shown: their provider moved or the state is the user's, and a plan of them was faked. */
export function findBlindSpots({ facts, index, stage, old }: Leg): string[] {
  const versionIn = (some: Stage | undefined, name: string): string | null | undefined =>
    some?.supplied.providers.find(({ required }) => required.name === name)?.report.version;
  const earlier = old && !facts.job.state ? fakedPlans(facts, facts.job.stages.indexOf(old)) : [];
  return [...fakedPlans(facts, index), ...earlier].flatMap(
    ({
      provider: {
        required: { name },
      },
      type,
      why,
    }) =>
      facts.job.state || (versionIn(old, name) ?? versionIn(stage, name)) !== versionIn(stage, name)
        ? `${type} (${why})`
        : [],
  );
}

/** Why an update or a replacement may not be what a cloud would lead to. */
export function findDoubt(change: ResourceChange, leg: Leg): string | undefined {
  const { address, from = address, type, action, attributes, isKnown } = change;
  const { facts, index, stage, old } = leg;
  if (action !== 'update' && action !== 'replace') return undefined;
  const isOfType = (some: { readonly type: string }): boolean => some.type === type;
  if (fakedPlans(facts, index).some(isOfType)) return 'its plan was faked, so this may be a replacement';
  if (old && fakedPlans(facts, facts.job.stages.indexOf(old)).some(isOfType))
    return 'it was planned by us on the old side';

  const providers = providersIn(facts, index);
  const site = locateAddress(stage.prepared.viewFor(stage.release).tree, withoutKeys(address))?.site;
  const isOurs = (name: string): boolean =>
    providers.some(({ facts: own }) => own?.invented.includes(`${type}.${name}`));
  const before = old && !facts.job.state ? fakedBehind(old, from, attributes, providers) : undefined;
  if (attributes.length > 0 && attributes.every((name) => isOurs(name) && !before?.written.includes(name)))
    return `the old value of ${listOf(attributes)} was faked`;
  if (!site || !isKnown) return undefined;
  // The same faked value on both sides cancels out. Another one may stand for the same thing, or for another.
  const after = fakedBehind(stage, address, attributes, providers);
  const [ours, theirs] = [after.origins, before?.origins ?? new Map<string, string>()];
  const differing = [...ours, ...theirs].flatMap(([key, name]) => (ours.has(key) && theirs.has(key) ? [] : name));
  return differing.length > 0 ? `it may come from the faked ${listOf(differing)}` : undefined;
}

/** Which of these arguments a resource sets, and the values of ours that they rest on, each by all that shapes it. */
function fakedBehind(
  { prepared, release }: Stage,
  address: string,
  names: readonly string[],
  providers: readonly Answering[],
): { written: string[]; origins: Map<string, string> } {
  const { tree, inputs } = prepared.viewFor(release);
  const site = locateAddress(tree, withoutKeys(address))?.site;
  if (!site) return { written: [], origins: new Map() };
  const own = site.block.attributes.filter(({ name }) => names.includes(name));
  const nested = site.block.blocks
    .filter(({ type, labels }) => names.includes(labels[0] ?? type))
    .flatMap(allAttributes);
  const origins = traceOrigins(tree, site, [...own, ...nested]).flatMap((origin): [string, string][] => {
    if (origin.kind === 'variable')
      return origin.name in inputs.madeUp
        ? [[`${origin.name} ${JSON.stringify(inputs.madeUp[origin.name])}`, `var.${origin.name}`]]
        : [];
    if (origin.kind !== 'attribute') return [];
    const { block } = origin.site;
    const provider = providers.find(({ required }) =>
      required.blocks.some((some) => labelOfBlock(some) === labelOfBlock(block)),
    );
    if (!provider || !(isFaked(provider, block) || isInvented(provider, block, origin.path))) return [];
    const name = [labelOfBlock(block), block.labels[1], ...origin.path].join('.');
    const asked =
      block.type === 'data'
        ? allAttributes(block).map(({ name: key, value }) => (key === 'count' ? '' : value.text))
        : [];
    return [[`${name} ${asked}`, name]];
  });
  // An argument that is a variable may be null, and so have left the value to the cloud.
  return {
    written: own.flatMap(({ name, value }) => (/\b(null|var|local|each)\b/.test(value.text) ? [] : name)),
    origins: new Map(origins),
  };
}
