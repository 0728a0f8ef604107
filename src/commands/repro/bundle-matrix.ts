import { Document } from 'yaml';
import type { OpenPhase } from '../../execution/open-phase.js';
import { checkConstraints } from '../../pins/allows.js';
import { labelOf } from '../../providers/mock/schema.js';
import type { ResolvedProvider } from '../../providers/resolve.js';
import { groupBy, mapValues } from '../../support/collections.js';
import { isJsonObject, type Json, type JsonObject, mapText } from '../../support/json.js';
import { choiceOf } from '../../terraform/steps/choice.js';
import type { Release } from '../../versions/version.js';
import { findSecrecy, MASKED } from './bundle-files.js';

export interface BundlePaths {
  readonly scenario: string;
  readonly varFiles: readonly string[];
  /** Folders by remote source. */
  readonly modules: Readonly<Record<string, string>>;
  /** Files that were left out but that the module names, relative to the scenario. */
  readonly placeholders: readonly string[];
}

/** An ordinary matrix.yml that runs this one cell. `more` joins its scenario. */
export function writeBundleMatrix(
  { phase: { prepared, release }, providers, secrets }: OpenPhase,
  more: JsonObject,
  paths: BundlePaths,
): string {
  const { scenario, rules, whole } = prepared;
  const { mask, variables: sensitiveVariables } = secrets;
  const { given, generated, takenFrom, passed } = whole.inputs;
  const fromEnvironment = Object.entries(passed).flatMap(([name, value]) =>
    name.startsWith('TF_VAR_') && !/^\s*[[{]/.test(value) ? [[name.slice(7), value] as const] : [],
  );
  const vars = [...fromEnvironment, ...Object.entries(given)].map(([name, value]) => [
    name,
    sensitiveVariables.includes(name) ? blankLeaves(value) : mapText(value, mask),
  ]);
  // In the bundle these would not be generated in the same way.
  if (scenario.solved ?? takenFrom) vars.push(...Object.entries(generated));
  const files = Object.entries(scenario.files).map(([name, text]) => [
    name,
    findSecrecy('', Buffer.from(text)) ? MASKED : mask(text),
  ]);
  const declared = new Set(whole.files.flatMap(({ blocks }) => blocks.map(({ labels }) => labels[0])));
  const mocks = [
    ...groupBy(
      rules.filter(({ type }) => declared.has(type)),
      ({ kind, type }) => labelOf(kind, type),
    ),
  ];
  const ownProfile = ({ required }: ResolvedProvider): Json | undefined => {
    const own = scenario.providers[required.name]?.profile;
    return own && mapText(own, mask);
  };
  const entry = {
    name: scenario.name,
    path: paths.scenario,
    vars: Object.fromEntries(vars),
    varFiles: paths.varFiles,
    workspaces: scenario.workspace ? [scenario.workspace] : [],
    files: Object.fromEntries([...paths.placeholders.map((name) => [name, MASKED]), ...files]),
    providers: Object.fromEntries(
      providers.map((provider) => [
        provider.required.name,
        { ...fixVersion(provider, release), mode: provider.report.mode, profile: ownProfile(provider) },
      ]),
    ),
    mocks: Object.fromEntries(
      mocks.map(([key, list]) => [
        key,
        list.map(({ when, values }) => ({ when: mapText(when, mask), values: mapText(values, mask) })),
      ]),
    ),
    modules: paths.modules,
    ...more,
  };
  const filled = Object.entries(entry).filter(([, value]) => Object.keys(value ?? {}).length > 0);
  const { apply, test } = choiceOf(prepared.info.steps ?? []);
  const document = new Document({
    version: 1,
    ...(apply && { apply }),
    ...(test && { test }),
    [release.tool]: [release.version],
    scenarios: [Object.fromEntries(filled)],
  });
  return document.toString({ lineWidth: 0 });
}

/** A version list lifts the provider's pins and lets it be blamed, so only a version that needs one gets one. */
function fixVersion(
  { required, report: { version, listed }, obstacle }: ResolvedProvider,
  release: Release,
): JsonObject {
  if (version === null || (obstacle && !listed)) return {};
  const constraints = required.pins.map(({ pin }) => pin.constraint);
  const isAllowed = checkConstraints(constraints, required.name, version, release) === 'allows';
  return listed && (obstacle || !isAllowed) ? { versions: [version] } : { locked: version };
}

/** Replaces every leaf by a plain one of its type. */
function blankLeaves(value: Json): Json {
  if (typeof value === 'string') return MASKED;
  if (typeof value === 'number') return 1;
  if (isJsonObject(value)) return mapValues(value, blankLeaves);
  return Array.isArray(value) ? value.map(blankLeaves) : value;
}
