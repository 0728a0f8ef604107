import { allAttributes } from '../../hcl/query.js';
import type { ErrorSource, TracedError } from '../../inputs/traced-error.js';
import type { ErrorTrace } from '../../model/assumption.js';
import type { Diagnostic } from '../../model/diagnostic.js';
import { GENERATED } from '../../module/generated.js';
import { findRule } from '../../module/locate.js';
import { argumentsAt, traceOrigins } from '../../module/trace.js';
import type { BlockSite } from '../../module/tree.js';
import { sitesOf } from '../../module/tree.js';
import { labelOfBlock } from '../../providers/mock/schema.js';
import type { RequiredProvider } from '../../providers/required.js';
import { capabilitiesOf } from '../../terraform/capabilities.js';
import { isFromRule } from '../../terraform/diagnostics.js';
import type { Placed } from '../../terraform/place-diagnostics.js';
import { endingOf } from '../../terraform/steps/ending.js';
import type { Source } from './assumptions.js';
import {
  hookSources,
  listAssumptions,
  missingFileSource,
  mockSource,
  plainSource,
  testVariableSource,
} from './assumptions.js';
import {
  ABOUT_ANSWER,
  ABOUT_CODE,
  ABOUT_PLUGIN,
  ABOUT_REMOTE_PATH,
  ABOUT_SCHEMA,
  messageOfError,
  missingFileOf,
  PROVIDER_LACKING,
  SOMETHING_LACKING,
  UNSET_IN_TEST,
} from './error-kinds.js';
import type { PhaseProvider, StepFailure } from './phase-context.js';
import { answeringFolders, providerOf } from './phase-context.js';
import type { ValueFlow } from './trace-values.js';
import { isOurAnswer, traceValues } from './trace-values.js';

/** Finds the assumptions that can reach an error. Whether one of them is at fault is for the verdict to say. */
export function traceError(
  { diagnostic, site }: Placed,
  failure: StepFailure,
): { trace: ErrorTrace; traced: TracedError } {
  const { view, seed } = failure;
  const message = messageOfError(diagnostic);
  const isRule = isFromRule(diagnostic);
  const flow = site && traceValues(diagnostic, site, message, failure);
  const sources = findSources({ diagnostic, site }, message, flow, failure);
  const rule = findRule(view.tree, message);
  const isByProvider = !isRule && site !== undefined && isRefusedByProvider(site, failure);
  return {
    trace: {
      dirs: answeringFolders(view.tree, diagnostic),
      providers: findProviders(diagnostic, site, failure),
      raisedBy: isRule ? 'rule' : isByProvider ? 'provider' : 'terraform',
      ...(rule && { rule: `${rule.site.file.path}:${rule.condition.line}` }),
      reachedBy: sources.map(({ assumption, role }) => ({ ...assumption, isUsed: role === 'used' })),
    },
    traced: {
      diagnostic,
      view,
      seed,
      site,
      message,
      isRule,
      isByProvider,
      sources,
      expressions: flow?.expressions ?? [],
      gates: flow?.gates ?? [],
    },
  };
}

function findSources(
  placed: Placed,
  message: string,
  flow: ValueFlow | undefined,
  failure: StepFailure,
): ErrorSource[] {
  const { diagnostic } = placed;
  const { step } = failure;
  const used = (sources: readonly Source[]): ErrorSource[] => sources.map((source) => ({ ...source, role: 'used' }));
  const ofMocks = findMockFaults(placed, failure);
  if (ofMocks.length > 0) return used(ofMocks);
  if (isInVarFile(diagnostic)) return [];
  const ofState = findDrift(placed.site, failure);
  if (ofState.length > 0) return used(ofState);

  // A panic is no expression that refuses a value, and neither is an error about how the code is written.
  const isAboutValue = !ABOUT_CODE.test(diagnostic.summary) && endingOf(step) !== 'crashed';
  const values = (flow?.sources ?? used(allThatStepUsed(message, failure)))
    .filter(({ assumption }) => isAboutValue || assumption.kind !== 'default')
    .map((source): ErrorSource => (isAboutValue || source.role === 'gate' ? source : { ...source, role: 'beside' }));
  const missingFile = step.uses.providers || step.uses.variables ? missingFileOf(message) : undefined;
  const { block = '' } = diagnostic;
  const isUnsetInTest = step.tests && UNSET_IN_TEST.test(diagnostic.summary) && block.startsWith('var.');
  // An argument that is missing from no block is one of a provider that has no configuration.
  const lacksProviderBlock = diagnostic.summary === 'Missing required argument' && diagnostic.file === null;
  const isLacking = missingFile !== undefined || lacksProviderBlock || SOMETHING_LACKING.test(diagnostic.summary);
  return [
    ...used(isLacking ? hookSources(failure) : []),
    ...used(missingFile === undefined ? findInferredSchemas(placed, flow, failure) : [missingFileSource(missingFile)]),
    ...values,
    ...used(isUnsetInTest ? [testVariableSource(block.slice('var.'.length))] : []),
  ];
}

/** For an error with no position. */
function allThatStepUsed(message: string, failure: StepFailure): Source[] {
  const { uses } = failure.step;
  const early = variablesNeededToLoad(failure);
  return listAssumptions(failure).filter(({ assumption: { kind, name }, mocked }) => {
    if (kind === 'variable') {
      const bare = name.slice('var.'.length);
      return uses.data || early.includes(bare) || new RegExp(`(var\\.|variable ["']?)${bare}\\b`).test(message);
    }
    if (mocked?.isResource) return uses.objects && !ABOUT_REMOTE_PATH.test(message);
    return kind !== 'schema' && uses.data;
  });
}

/** OpenTofu reads these at every step, for the backend and the encryption. */
function variablesNeededToLoad({ view: { tree }, release }: StepFailure): string[] {
  if (!capabilitiesOf(release).evaluatesBackend) return [];
  return sitesOf(tree.root, 'terraform')
    .flatMap((site) => traceOrigins(tree, site, allAttributes(site.block)))
    .flatMap((origin) => (origin.kind === 'variable' ? origin.name : []));
}

/** Terraform's complaints about a provider that we mocked, or left out. */
function findMockFaults({ diagnostic, site }: Placed, failure: StepFailure): Source[] {
  const { summary } = diagnostic;
  if (PROVIDER_LACKING.test(summary)) return [plainSource('provider-list', 'providers')];
  const mocked = providersAt(site, failure).filter(({ report }) => report.mode !== 'real');
  const answers = mocked.map(({ required }) => plainSource('mock-answer', required.name));
  if (ABOUT_PLUGIN.test(summary)) return answers;
  if (!ABOUT_ANSWER.test(summary)) return [];
  if (!site) return answers;
  const isOurs = isOurAnswer(site, /after apply/.test(summary) ? [] : undefined, diagnostic, failure);
  return isOurs ? [plainSource('mock-answer', labelOfBlock(site.block))] : [];
}

/** Where a provider refused or would change an object that we mocked. One such change may bring on any other. */
function findDrift(site: BlockSite | undefined, { providers, step }: StepFailure): Source[] {
  const { changed = [], uses } = step;
  const type = site?.block.labels[0];
  const mocks = providers.flatMap(({ mock }) => mock ?? []);
  const isInvolved = (some: string): boolean => some === type || changed.some((change) => change.type === some);
  if (!uses.objects || !mocks.some(({ drifted }) => drifted.some(isInvolved))) return [];
  const inPlan = changed.flatMap((change) => change.attributes.map((name) => `${change.type}.${name}`));
  const attributes = (inPlan.length > 0 ? inPlan : mocks.flatMap(({ invented }) => invented))
    .filter((name) => name.startsWith(`${type}.`))
    .map((name) => {
      const [label = '', attribute = ''] = name.split('.');
      return mockSource(label, [attribute], mocks.flatMap(({ samples }) => samples[label]?.[attribute] ?? [])[0]);
    });
  return [plainSource('state', type ?? 'state'), ...attributes];
}

function findInferredSchemas(
  { diagnostic, site }: Placed,
  flow: ValueFlow | undefined,
  failure: StepFailure,
): Source[] {
  const { step, providers } = failure;
  if (!step.uses.providers) return [];
  const read = ABOUT_CODE.test(diagnostic.summary)
    ? []
    : (flow?.attributes ?? []).flatMap((origin) => providerOf(providers, origin.site) ?? []);
  const involved =
    // Some shapes of schema make Terraform panic.
    endingOf(step) === 'crashed'
      ? providers
      : ABOUT_SCHEMA.test(diagnostic.summary)
        ? [...read, ...providersAt(site, failure)]
        : // Before the variables have values, only a type can be at fault.
          read.filter(() => !step.uses.variables);
  const inferred = involved.filter(({ report }) => report.mode === 'inferred');
  return [...new Set(inferred)].map(({ required }) => plainSource('schema', required.name));
}

/** The provider of the block that an error lies in, or all of them where it has no position. */
function providersAt(site: BlockSite | undefined, { providers }: StepFailure): readonly PhaseProvider[] {
  return site ? providers.filter(({ required }) => required.blocks.includes(site.block)) : providers;
}

/** The providers whose blocks hold an error or feed it, or whose functions it calls. */
function findProviders(
  { line, summary }: Diagnostic,
  site: BlockSite | undefined,
  { view, providers }: StepFailure,
): string[] {
  const origins = site ? traceOrigins(view.tree, site, argumentsAt(site, line ?? 0, summary), true) : [];
  const isInvolved = ({ blocks, localName }: RequiredProvider): boolean =>
    !site ||
    blocks.includes(site.block) ||
    origins.some((origin) =>
      origin.kind === 'attribute'
        ? blocks.includes(origin.site.block)
        : origin.kind === 'expression' && origin.text.includes(`provider::${localName}::`),
    );
  return providers.filter(({ required }) => isInvolved(required)).map(({ required }) => required.name);
}

function isRefusedByProvider(site: BlockSite, { providers }: StepFailure): boolean {
  const { refused = [], rejected = [] } = providerOf(providers, site)?.mock ?? {};
  return [...refused, ...rejected].includes(site.block.type === 'provider' ? 'provider' : labelOfBlock(site.block));
}

/** One of the user's variable files can refer to nothing, so no value of ours is in its errors. */
function isInVarFile({ file }: Diagnostic): boolean {
  return file !== null && /\.tfvars(\.json)?$/.test(file) && !file.includes(GENERATED);
}
