import type { MockRule, Scenario } from '../../config/matrix.js';
import type { ScenarioView } from '../../execution/job.js';
import { allAttributes } from '../../hcl/query.js';
import type { Attribute } from '../../hcl/syntax.js';
import type { Lead } from '../../inputs/propose.js';
import { GENERATED } from '../../module/generated.js';
import { findRule } from '../../module/locate.js';
import { argumentsAt, type Origin, traceOrigins } from '../../module/trace.js';
import type { BlockSite } from '../../module/tree.js';
import { REMOTE_STATE } from '../../providers/mock/remote-state.js';
import { labelOfBlock } from '../../providers/mock/schema.js';
import { type Diagnostic, nameError } from '../../terraform/diagnostics.js';
import type { Placed } from '../../terraform/place-diagnostics.js';
import type { StepOutput, StepUses } from '../../terraform/steps/step.js';
import type { Suspect } from './cell.js';
import { type Answering, isFaked, isInvented, isMockedByTest, traceSettings } from './faked.js';
import {
  missingFileOf,
  NOT_YET_KNOWN,
  suspectAttribute,
  suspectInvented,
  suspectLeftEmpty,
  suspectMissingFile,
  suspectUnsetInTest,
  suspectVariable,
  suspectWorkspace,
} from './suspects.js';

export interface DoubtContext extends Pick<StepOutput, 'changed' | 'tests'> {
  readonly view: ScenarioView;
  readonly rules: readonly MockRule[];
  readonly scenario: Scenario;
  readonly providers: readonly Answering[];
  /** Of the step that failed. */
  readonly uses: StepUses;
}

/** Why an error may not be the module's own. */
export interface Doubt {
  readonly code: 'needs-input' | 'inference' | 'mock-fault' | 'provider-unavailable' | 'faked-state';
  readonly suspects: readonly Suspect[];
}

/** Errors that no value of any input could cause. */
const NOT_FROM_VALUES =
  /^(Unsupported argument|Unsupported block type|Reference to undeclared|Call to unknown function|Output refers to sensitive|Cycle:|Self-referential|Invalid resource type|Invalid data source|Missing resource instance key|(Too many|Not enough) function arguments)|invalid or unknown key|unknown function called/;
const FROM_RULE = /^Invalid value for variable$|(pre|post)condition failed$/;
/** Errors that depend on a provider's schema, which for an inferred one is our guess. */
const FROM_SCHEMA =
  /^(Unsupported (argument|block type|attribute)|Incorrect attribute value type|Missing required argument|Invalid (index|resource type|data source)|(Insufficient|Too many) .* blocks|Duplicate .* block|Inconsistent conditional)/;
/** Terraform's complaints about a plugin itself. */
const FROM_PLUGIN =
  /^(Plugin (did not respond|error)|Request cancelled|Failed to load plugin schemas|Could not load plugin)|rpc error: /;
/** Its complaints about a plan or a read, which are ours unless the real provider gave it. */
const FROM_ANSWER = /^Provider (produced|returned)|diffs didn't match during apply/;
/** Our SSH server refuses an upload or a script only for its path. */
const FROM_PATH = /Upload failed|Failed to upload script|error executing "/;
/** We offer every provider that we find and check its pins, so one that is lacking is one that we overlooked. */
const PROVIDER_LACKING =
  /^(Failed to (query available|resolve) provider packages|Failed to install provider|Missing required providers?\.?$|missing provider "|error satisfying plugin requirements|Inconsistent dependency lock file)/;

/** Undefined when the error is the module's own. */
export function findDoubt({ diagnostic, site }: Placed, context: DoubtContext): Doubt | undefined {
  const { view, providers, uses, rules } = context;
  const { summary, detail, line } = diagnostic;
  const message = `${summary}\n${detail}`;
  const providerOf = (at: BlockSite): Answering | undefined => findProvider(providers, at);
  const isOurs = (at: BlockSite, path?: readonly string[]): boolean => givesOurs(at, path, diagnostic, context);
  const own = site ? (providerOf(site) ?? []) : providers;
  const ownModes = [own].flat().map(({ report }) => report.mode);
  if (PROVIDER_LACKING.test(summary)) return { code: 'provider-unavailable', suspects: [] };
  if (FROM_PLUGIN.test(summary) && ownModes.some((mode) => mode !== 'real'))
    return { code: 'mock-fault', suspects: [] };
  if (
    FROM_ANSWER.test(summary) &&
    (site ? isOurs(site, /after apply/.test(summary) ? [] : undefined) : ownModes.some((mode) => mode !== 'real'))
  )
    return { code: 'mock-fault', suspects: [] };

  if (context.scenario.solved?.settled?.includes(nameError(diagnostic))) return undefined;
  if (isInVarFile(diagnostic)) return undefined;
  const drift = suspectDrift(site, context);
  if (drift) return { code: 'faked-state', suspects: drift };

  const { origins, suspects: ofSettings } = site
    ? traceError(site, line ?? 0, message, context, uses.data)
    : { origins: [], suspects: [] };
  const attributes = origins.filter((origin) => origin.kind === 'attribute');
  // An error with no position could come from any made-up value.
  const isBlamed = (name: string): boolean =>
    uses.data || new RegExp(`(var\\.|variable ["']?)${name}\\b`).test(message);
  const named = site ? [] : Object.keys(view.inputs.madeUp).filter(isBlamed);
  const variables = [...origins.flatMap((origin) => (origin.kind === 'variable' ? origin.name : [])), ...named];
  const byValue = !NOT_FROM_VALUES.test(summary);
  const hasVariables = uses.variables || isCheckedEarly(summary, site);
  const suspects = [
    ...(uses.providers || uses.variables ? suspectMissingFile(message) : []),
    ...(byValue && hasVariables ? variables.flatMap((name) => suspectVariable(name, view.inputs)) : []),
    ...(byValue && origins.some(({ kind }) => kind === 'workspace') ? suspectWorkspace(view.inputs) : []),
    ...(byValue && uses.data
      ? attributes
          .filter((origin) => isOurs(origin.site, origin.path))
          .flatMap((origin) => suspectAttribute(origin, rules, message))
      : []),
    ...(byValue ? ofSettings : []),
    ...(byValue && !site && uses.objects && !FROM_PATH.test(message)
      ? providers.flatMap(({ facts }) => suspectInvented(facts?.invented ?? []))
      : []),
    // The module's own rule says that it needs one of them.
    ...(FROM_RULE.test(summary) && !context.tests ? variables.flatMap((name) => suspectLeftEmpty(name, view)) : []),
    ...(context.tests ? suspectUnsetInTest(diagnostic) : []),
  ];

  const readsInferred = byValue && attributes.some((origin) => providerOf(origin.site)?.report.mode === 'inferred');
  const fromInference = FROM_SCHEMA.test(summary)
    ? readsInferred || ownModes.includes('inferred')
    : readsInferred && !uses.variables;
  if (uses.providers && fromInference && !suspects.some(({ kind }) => kind === 'file'))
    return { code: 'inference', suspects };
  return suspects.length > 0 ? { code: 'needs-input', suspects } : undefined;
}

/** What the solver may change for an error: what flows into it, and is neither the user's nor the real provider's. */
export function findLead({ diagnostic, site }: Placed, context: DoubtContext): Lead {
  const {
    view: { inputs },
    uses,
    rules,
  } = context;
  const { summary, detail, line } = diagnostic;
  const message = `${summary}\n${detail}`;
  const isOpen = (origin: Origin): boolean =>
    origin.kind === 'variable'
      ? Object.hasOwn(inputs.madeUp, origin.name) || inputs.leftEmpty.includes(origin.name)
      : origin.kind === 'attribute'
        ? givesOurs(origin.site, origin.path, diagnostic, context) &&
          suspectAttribute(origin, rules, message).length > 0
        : origin.kind === 'expression';
  const hasValues = site && !NOT_FROM_VALUES.test(summary) && (uses.variables || isCheckedEarly(summary, site));
  const origins = hasValues ? traceError(site, line ?? 0, message, context, false).origins.filter(isOpen) : [];
  const words = new Set(message.toLowerCase().split(/[\W_]+/));
  const isSpokenOf = ({ name, line: first, endLine }: Attribute): boolean =>
    (first <= (line ?? 0) && (line ?? 0) <= endLine) ||
    name.split('_').every((word) => words.has(word) || words.has(word.replace(/s$/, '')));
  const named = hasValues
    ? traceOrigins(context.view.tree, site, allAttributes(site.block).filter(isSpokenOf)).filter(
        (origin) => origin.kind !== 'expression' && isOpen(origin),
      )
    : [];
  const isRefusal =
    site !== undefined &&
    Boolean(findProvider(context.providers, site)?.facts?.refused.includes(labelOfBlock(site.block)));
  return {
    diagnostic,
    site,
    origins,
    named,
    missingFile: missingFileOf(message),
    isRule: FROM_RULE.test(summary),
    isRefusal,
  };
}

/** One of the user's variable files can refer to nothing, so no value of ours is in its errors. */
function isInVarFile({ file }: Diagnostic): boolean {
  return file !== null && /\.tfvars(\.json)?$/.test(file) && !file.includes(GENERATED);
}

/** From 0.12 a variable has no value before the plan, except where its own is checked or names a module's source. */
function isCheckedEarly(summary: string, site: BlockSite | undefined): boolean {
  return (
    /module (directory|source)/i.test(summary) ||
    (/^Invalid value for (input )?variable/.test(summary) && site?.block.type !== 'module')
  );
}

/** Whether a block's values, or with a path one that an apply gave it, are ours. */
function givesOurs(
  at: BlockSite,
  path: readonly string[] | undefined,
  diagnostic: Diagnostic,
  { providers, view, uses }: DoubtContext,
): boolean {
  const provider = findProvider(providers, at);
  if (!provider) return at.block.labels[0] === REMOTE_STATE;
  if (isMockedByTest(provider, diagnostic, view.tree)) return false;
  return (
    isFaked(provider, at.block) || (path !== undefined && Boolean(uses.objects) && isInvented(provider, at.block, path))
  );
}

/** Undefined unless a provider refused or would change an object of ours. One such change may bring on any other. */
function suspectDrift(
  site: BlockSite | undefined,
  { providers, changed = [], uses }: DoubtContext,
): Suspect[] | undefined {
  const type = site?.block.labels[0];
  const [drifted, invented] = (['drifted', 'invented'] as const).map((key) =>
    providers.flatMap(({ facts }) => facts?.[key] ?? []),
  );
  if (!uses.objects || !drifted?.some((some) => some === type || changed.some((change) => change.type === some)))
    return undefined;
  const named = changed.flatMap((change) => change.attributes.map((name) => `${change.type}.${name}`));
  return suspectInvented((named.length > 0 ? named : (invented ?? [])).filter((name) => name.startsWith(`${type}.`)));
}

function findProvider(providers: readonly Answering[], { block }: BlockSite): Answering | undefined {
  return providers.find(({ required }) => required.blocks.includes(block));
}

/** A real provider sees all of a block and its own settings, whichever of them its error or a computed value names. */
function traceError(
  site: BlockSite,
  line: number,
  message: string,
  context: DoubtContext,
  withGates: boolean,
): ReturnType<typeof traceSettings> {
  const { view, providers, uses } = context;
  const derives = (at: BlockSite, [name = '']: readonly string[]): boolean => {
    const provider = findProvider(providers, at);
    const isKnown = uses.data && !/^(id|arn)$/.test(name) && !NOT_YET_KNOWN.test(message);
    return provider !== undefined && (at.block.type === 'data' || isKnown) && !isFaked(provider, at.block);
  };
  const isRefused =
    FROM_ANSWER.test(message) || findProvider(providers, site)?.facts?.refused.includes(labelOfBlock(site.block));
  const from = FROM_PATH.test(message)
    ? allAttributes(site.block).filter(({ name }) => name === 'destination' || name === 'script_path')
    : isRefused
      ? allAttributes(site.block)
      : argumentsAt(site, line, message);
  const rule = findRule(view.tree, message);
  // The arguments that the error points at come first.
  const nearest = isRefused ? [...argumentsAt(site, line, message), ...from] : from;
  const direct = [
    ...(rule ? traceOrigins(view.tree, rule.site, [rule.condition], false, derives) : []),
    ...traceOrigins(view.tree, site, FROM_PATH.test(message) ? from : nearest, withGates, derives),
  ];
  const settings = [
    ...direct.filter((origin) => origin.kind === 'attribute').filter((origin) => derives(origin.site, origin.path)),
    ...(isRefused ? [{ site, path: message.toLowerCase().split(/\W+/) }] : []),
  ].flatMap(({ site: at, path }) => {
    const provider = findProvider(providers, at);
    return provider ? traceSettings(provider, at.block, path, context) : [];
  });
  return {
    origins: [...direct, ...settings.flatMap(({ origins }) => origins)],
    suspects: settings.flatMap(({ suspects }) => suspects),
  };
}
