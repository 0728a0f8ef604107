import { attributeOf, blocksOf, constantOf } from '../hcl/query.js';
import type { Block } from '../hcl/syntax.js';
import { findReferences } from '../mock/references.js';
import { ruleValues } from '../mock/rules.js';
import { usageAt, usageOf } from '../mock/usage.js';
import { fakeValue } from '../mock/values/fake-value.js';
import { uniqueBy } from '../model/collections.js';
import { UsageError } from '../model/errors.js';
import { isJsonObject, type Json, type JsonObject } from '../model/json.js';
import type { MockRule } from '../model/matrix.js';
import { typeOfJson } from '../wire/cty.js';
import { GENERATED } from './generated.js';
import { providerSourcesOf } from './requirements.js';
import { type ModuleFolder, type ModuleTree, sitesOf } from './tree.js';

export const REMOTE_STATE = 'terraform_remote_state';
const OVERRIDE_FILE = `${GENERATED}_override.tf`;

/**
 * The files, by name, that keep a folder away from real state: its backend and every `terraform_remote_state` are
 * pointed at local files. An override, unlike removing the block, still lets an old release refuse a `cloud` block.
 */
export function redirectState(
  tree: ModuleTree,
  folder: ModuleFolder,
  rules: readonly MockRule[],
  legacy: boolean,
): Record<string, string> {
  const files: Record<string, string> = {};
  const overrides: string[] = [];
  const hasBackend = sitesOf(folder, 'terraform').some(
    ({ block }) => blocksOf(block, 'backend').length + blocksOf(block, 'cloud').length > 0,
  );
  if (folder === tree.root && hasBackend) overrides.push('terraform {\n  backend "local" {}\n}\n');
  const reads = folder.files
    .flatMap((file) => blocksOf(file, 'data'))
    .filter(({ labels }) => labels[0] === REMOTE_STATE && /^[\w-]+$/.test(labels[1] ?? ''));
  for (const block of uniqueBy(reads, ({ labels }) => labels[1])) {
    const name = block.labels[1];
    const stateFile = `${GENERATED}_${name}.state.json`;
    const outputs = { ...inventOutputs(tree, legacy), ...givenOutputs(block, rules) };
    files[stateFile] = JSON.stringify(legacy ? legacyState(outputs) : modernState(outputs));
    const workspaces = ['workspace', 'environment']
      .filter((argument) => attributeOf(block, argument))
      .map((argument) => `  ${argument} = "default"\n`);
    overrides.push(
      `data "${REMOTE_STATE}" "${name}" {\n  backend = "local"\n  config = { path = "\${path.module}/${stateFile}" }\n${workspaces.join('')}}\n`,
    );
  }
  return overrides.length === 0 ? {} : { ...files, [OVERRIDE_FILE]: overrides.join('\n') };
}

/** The outputs that `mocks:` gives a remote state. `when` sees its literal arguments, and its label as `name`. */
export function givenOutputs(block: Block, rules: readonly MockRule[]): JsonObject {
  const literals = (items: Block['attributes']): JsonObject =>
    Object.fromEntries(
      items.map(({ name, value }) => [
        name,
        value.kind === 'object' ? literals(value.items) : (constantOf(value) ?? null),
      ]),
    );
  const blocks = Object.fromEntries(block.blocks.map((nested) => [nested.type, literals(nested.attributes)]));
  const config = { ...literals(block.attributes), ...blocks, name: block.labels[1] ?? '' };
  const outputs = rules.toReversed().map((rule) => ruleValues([rule], 'data', REMOTE_STATE, config).outputs);
  return Object.assign({}, ...outputs.filter(isJsonObject));
}

export function checkRemoteStateRules(rules: readonly MockRule[]): void {
  for (const { type, values, origin } of rules) {
    if (type !== REMOTE_STATE || origin === null) continue;
    const stray = Object.keys(values).find((name) => name !== 'outputs');
    if (stray)
      throw new UsageError(
        `${origin}: data.${REMOTE_STATE} has no attribute "${stray}". Did you mean to put it under "outputs"?`,
      );
  }
}

function inventOutputs(tree: ModuleTree, legacy: boolean): JsonObject {
  const whole = usageOf(findReferences(tree.folders.flatMap(({ files }) => files)), 'data', REMOTE_STATE);
  // 0.11 has the outputs as attributes of the data source itself.
  const usage = legacy ? whole : whole.fields.get('outputs');
  const providers = providerSourcesOf(tree).map(({ type }) => type);
  const names = usage?.fields.size ? [...usage.fields.keys()] : [...(usage?.loose ?? [])];
  return Object.fromEntries(
    names.map((name) => [
      name,
      fakeValue({ owner: 'var', name, type: 'dynamic', seed: name, providers, usage: usageAt(usage, name) }),
    ]),
  );
}

const HEADER = { terraform_version: '0.11.0', serial: 1, lineage: 'tfmatrix' };

function modernState(outputs: JsonObject): unknown {
  const typed = Object.entries(outputs)
    .filter(([, value]) => value !== null)
    .map(([name, value]) => [name, { value, type: typeOfJson(value) }]);
  return { version: 4, ...HEADER, outputs: Object.fromEntries(typed), resources: [] };
}

function legacyState(outputs: JsonObject): unknown {
  const asText = (value: Json): Json =>
    JSON.parse(JSON.stringify(value, (_key, item: Json) => (typeof item === 'object' ? (item ?? '') : String(item))));
  const typed = Object.entries(outputs).map(([name, value]) => [
    name,
    { value: asText(value), type: Array.isArray(value) ? 'list' : isJsonObject(value) ? 'map' : 'string' },
  ]);
  return { version: 3, ...HEADER, modules: [{ path: ['root'], outputs: Object.fromEntries(typed), resources: {} }] };
}
