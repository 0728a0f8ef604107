import type { MockRule } from '../../config/matrix.js';
import { attributeOf, blocksOf, constantOf } from '../../hcl/query.js';
import type { Block, Expression } from '../../hcl/syntax.js';
import { providerSourcesOf } from '../../module/requirements.js';
import type { ModuleTree } from '../../module/tree.js';
import { UsageError } from '../../support/errors.js';
import { isJsonObject, type Json, type JsonObject } from '../../support/json.js';
import { typeOfJson } from '../../support/wire/cty.js';
import { findReferences } from './references.js';
import { ruleValues } from './rules.js';
import { usageAt, usageOf } from './usage.js';
import { fakeValue } from './values/fake-value.js';

export const REMOTE_STATE = 'terraform_remote_state';

/** The state that a `terraform_remote_state` block reads: the outputs that were given, and made-up ones for the rest. */
export function writeState(
  tree: ModuleTree,
  block: Block,
  rules: readonly MockRule[],
  legacy: boolean,
  _seed = 0,
): string {
  // Terraform takes an output that the state lacks from `defaults`.
  const invented = Object.entries(inventOutputs(tree, legacy)).filter(
    ([name]) => !Object.hasOwn(defaultsOf(block), name),
  );
  const outputs = { ...Object.fromEntries(invented), ...givenOutputs(block, rules) };
  return JSON.stringify(legacy ? legacyState(outputs) : modernState(outputs));
}

export function defaultsOf(block: Block): Record<string, Expression> {
  const written = attributeOf(block, 'defaults')?.value;
  const items = [
    ...(written?.kind === 'object' ? written.items : []),
    ...blocksOf(block, 'defaults').flatMap(({ attributes }) => attributes),
  ];
  return Object.fromEntries(items.map(({ name, value }) => [name, value]));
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
  const names = [...new Set([...(usage?.fields.keys() ?? []), ...(usage?.loose ?? [])])];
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
