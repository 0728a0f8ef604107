import { basename } from 'node:path';
import { allAttributes, attributeOf } from '../../hcl/query.js';
import type { Attribute } from '../../hcl/syntax.js';
import type { ErrorSource, FolderExpression } from '../../inputs/traced-error.js';
import type { Diagnostic } from '../../model/diagnostic.js';
import { argumentsInRepeatedBlocks, findRule } from '../../module/locate.js';
import type { Origin } from '../../module/trace.js';
import { argumentsAt, traceOrigins } from '../../module/trace.js';
import type { BlockSite, ModuleTree } from '../../module/tree.js';
import { sitesOf } from '../../module/tree.js';
import { findMockedInExpression } from '../../module/unit.js';
import { labelOfBlock } from '../../providers/mock/schema.js';
import { uniqueBy } from '../../support/collections.js';
import type { Json } from '../../support/json.js';
import { isFromRule } from '../../terraform/diagnostics.js';
import type { Source } from './assumptions.js';
import {
  attributeSources,
  settingSources,
  standInSources,
  unitSources,
  variableSource,
  workspaceSources,
} from './assumptions.js';
import { ABOUT_ANSWER, ABOUT_REMOTE_PATH, NOT_YET_KNOWN } from './error-kinds.js';
import type { PhaseProvider, StepFailure } from './phase-context.js';
import { isMockedAttribute, isMockedBlock, providerOf } from './phase-context.js';

type Attributed = Extract<Origin, { kind: 'attribute' }>;

/** The values that flow into an error with a position. */
export interface ValueFlow {
  readonly sources: readonly ErrorSource[];
  readonly expressions: readonly FolderExpression[];
  readonly gates: readonly FolderExpression[];
  /** The attributes of data sources and resources that it reads, through gates too. */
  readonly attributes: readonly Attributed[];
}

const READS_FILE = /\b(?:template)?file\w*\s*\(/;

/** Follows an error back through the module's code, to the assumptions that can reach it. */
export function traceValues(diagnostic: Diagnostic, site: BlockSite, message: string, failure: StepFailure): ValueFlow {
  const { view, step } = failure;
  const direct = follow(site, diagnostic.line ?? 0, message, failure, false);
  const gated = step.uses.data ? follow(site, diagnostic.line ?? 0, message, failure, true) : direct;
  const sourcesOf = (origins: readonly Origin[]): Source[] =>
    origins.flatMap((origin) => sourcesOfOrigin(origin, diagnostic, site, message, failure));

  const inBlock = [...sourcesOf(direct.origins), ...direct.settings];
  const standIns = standInSources(failure).filter(
    ({ assumption }) =>
      message.includes(basename(assumption.name)) ||
      expressionsOf(gated.origins).some(({ text }) => READS_FILE.test(text)),
  );
  // A provider that refuses a block has seen all of it. A plain text in an argument that it does not name is beside the point.
  const pointedAt = direct.isRefusal
    ? sourcesOf(traceOrigins(view.tree, site, argumentsSpokenOf(site, diagnostic.line ?? 0, message)))
    : inBlock;
  const isUsed = ({ assumption: { kind, name, value } }: Source): boolean =>
    pointedAt.some(({ assumption }) => assumption.name === name) || (kind !== 'mock' && !isOnlyText(value ?? null));

  const sources = [
    ...inBlock.map((source): ErrorSource => ({ ...source, role: isUsed(source) ? 'used' : 'beside' })),
    ...standIns.map((source): ErrorSource => ({ ...source, role: 'used' })),
    // Leaving a variable at its default is the caller's choice, so one that only switches a block on is no excuse.
    ...[...sourcesOf(gated.origins), ...gated.settings]
      .filter(({ assumption }) => assumption.kind !== 'default')
      .map((source): ErrorSource => ({ ...source, role: 'gate' })),
  ];
  const expressions = expressionsOf(direct.origins);
  return {
    sources: uniqueBy(sources, ({ assumption }) => assumption.name),
    expressions,
    gates: expressionsOf(gated.origins).filter(({ text }) => !expressions.some((some) => some.text === text)),
    attributes: gated.origins.filter((origin) => origin.kind === 'attribute'),
  };
}

/** Whether we supplied a block's values, or with a path one that a mocked apply gave it. */
export function isOurAnswer(
  at: BlockSite,
  path: readonly string[] | undefined,
  diagnostic: Diagnostic,
  { providers, view, step }: StepFailure,
): boolean {
  const provider = providerOf(providers, at);
  if (provider && isMockedByTest(provider, diagnostic, view.tree)) return false;
  return isMockedAttribute(provider, at.block, step.uses.objects ? path : undefined);
}

function sourcesOfOrigin(
  origin: Origin,
  diagnostic: Diagnostic,
  site: BlockSite,
  message: string,
  failure: StepFailure,
): Source[] {
  const { uses } = failure.step;
  if (origin.kind === 'expression') return findMockedInExpression(origin).flatMap(unitSources);
  if (origin.kind === 'workspace') return workspaceSources(failure);
  if (origin.kind === 'variable') {
    if (!uses.variables && !isEvaluatedEarly(diagnostic, site)) return [];
    // A test sets its own variables.
    return variableSource(origin.name, failure).filter(
      ({ assumption }) => !failure.step.tests || assumption.kind !== 'default',
    );
  }
  const { block } = origin.site;
  // The real provider would not know these at plan either.
  const isNeverKnown =
    block.type === 'resource' && /^(id|arn)$/.test(origin.path[0] ?? '') && NOT_YET_KNOWN.test(message);
  return uses.data && !isNeverKnown && isOurAnswer(origin.site, origin.path, diagnostic, failure)
    ? attributeSources(origin.site, origin.path, failure)
    : [];
}

/**
 * From 0.12 a variable has no value before the plan, except where its own is checked, and where OpenTofu needs it to
 * load the module: in a module's source, and in the backend or the encryption of the `terraform` block.
 */
function isEvaluatedEarly({ summary }: Diagnostic, { block }: BlockSite): boolean {
  return (
    block.type === 'terraform' ||
    /module (directory|source)/i.test(summary) ||
    (/^Invalid value for (input )?variable/.test(summary) && block.type !== 'module')
  );
}

/** A real provider sees all of a block and its own settings, whichever of them its error or a computed value names. */
function follow(
  site: BlockSite,
  line: number,
  message: string,
  failure: StepFailure,
  withGates: boolean,
): { origins: Origin[]; settings: Source[]; isRefusal: boolean } {
  const { view, providers, step } = failure;
  const isDerived = (at: BlockSite, [name = '']: readonly string[]): boolean => {
    const provider = providerOf(providers, at);
    const isKnown = step.uses.data && !/^(id|arn)$/.test(name) && !NOT_YET_KNOWN.test(message);
    return provider !== undefined && (at.block.type === 'data' || isKnown) && !isMockedBlock(provider, at.block);
  };
  const isRefusal =
    !isFromRule({ summary: message.split('\n')[0] ?? '' }) &&
    (ABOUT_ANSWER.test(message) ||
      Boolean(providerOf(providers, site)?.mock?.refused.includes(labelOfBlock(site.block))));
  const isRejected = providerOf(providers, site)?.mock?.rejected.includes(labelOfBlock(site.block));
  const repeated = isRejected ? argumentsInRepeatedBlocks(site.block, line, message) : [];
  const start = ABOUT_REMOTE_PATH.test(message)
    ? allAttributes(site.block).filter(({ name }) => name === 'destination' || name === 'script_path')
    : [...argumentsAt(site, line, message), ...(isRefusal ? allAttributes(site.block) : repeated)];
  const rule = findRule(view.tree, message);
  const origins = [
    ...(rule ? traceOrigins(view.tree, rule.site, [rule.condition], false, isDerived) : []),
    ...traceOrigins(view.tree, site, start, withGates, isDerived),
  ];

  const answered = [
    ...origins.filter((origin) => origin.kind === 'attribute').filter((origin) => isDerived(origin.site, origin.path)),
    ...(isRefusal ? [{ site, path: message.toLowerCase().split(/\W+/) }] : []),
  ].map(({ site: at, path }) => followSettings(at, path, failure));
  return {
    origins: [...origins, ...answered.flatMap((some) => some.origins)],
    settings: answered.flatMap((some) => some.settings),
    isRefusal,
  };
}

/**
 * The provider settings behind what the real provider answered for a block. Those that have a default, such as the
 * region, count where `names` has them, or where a data source has no arguments.
 */
function followSettings(
  at: BlockSite,
  names: readonly string[],
  failure: StepFailure,
): { origins: Origin[]; settings: Source[] } {
  const { tree } = failure.view;
  const provider = providerOf(failure.providers, at);
  const { profile, mock } = provider ?? {};
  if (!provider || !profile || !mock?.real.includes(labelOfBlock(at.block))) return { origins: [], settings: [] };
  const hasArguments = allAttributes(at.block).some(({ name }) => !/^(count|for_each|provider|depends_on)$/.test(name));
  const counts = (name: string): boolean =>
    !Object.hasOwn(profile.defaults, name) || names.includes(name) || (at.block.type === 'data' && !hasArguments);
  const isKept = (name: string): boolean => profile.keep.includes(name) && counts(name);
  const origins = tree.folders
    .flatMap((folder) => sitesOf(folder, 'provider'))
    .filter((site) => provider.required.blocks.includes(site.block))
    .flatMap((site) =>
      traceOrigins(tree, site, [
        ...site.block.attributes.filter(({ name }) => isKept(name)),
        ...site.block.blocks.filter(({ type, labels }) => isKept(labels[0] ?? type)).flatMap(allAttributes),
      ]),
    );
  return { origins, settings: settingSources(provider, mock.defaulted.filter(counts), failure) };
}

/** The arguments of a block that an error points at, or has among its words. */
function argumentsSpokenOf({ block }: BlockSite, line: number, message: string): Attribute[] {
  const words = new Set(message.toLowerCase().split(/[\W_]+/));
  return allAttributes(block).filter(
    ({ name, line: first, endLine }) =>
      (first <= line && line <= endLine) ||
      name.split('_').every((word) => words.has(word) || words.has(word.replace(/s$/, ''))),
  );
}

/** Whether the test file that an error came in has Terraform mock the provider, from its real schema, in all its runs. */
function isMockedByTest({ required, report }: PhaseProvider, { test }: Diagnostic, { root }: ModuleTree): boolean {
  const own = root.files
    .flatMap((file) => (file.name === test?.file ? file.blocks : []))
    .filter(({ type, labels }) => /^(mock_)?provider$/.test(type) && labels[0] === required.localName);
  return (
    report.mode !== 'inferred' &&
    own.every(({ type }) => type === 'mock_provider') &&
    own.some((block) => !attributeOf(block, 'alias'))
  );
}

function expressionsOf(origins: readonly Origin[]): FolderExpression[] {
  return origins.filter((origin) => origin.kind === 'expression');
}

function isOnlyText(value: Json): boolean {
  return typeof value === 'string' || (typeof value === 'object' && Object.values(value ?? {}).every(isOnlyText));
}
