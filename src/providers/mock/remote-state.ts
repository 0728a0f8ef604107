import type { MockRule } from '../../config/matrix.js';
import { attributeOf, blocksOf, constantOf } from '../../hcl/query.js';
import type { Block, Expression, HclFile } from '../../hcl/syntax.js';
import type { Sample } from '../../model/record.js';
import { providerSourcesOf } from '../../module/requirements.js';
import type { ModuleTree } from '../../module/tree.js';
import { mapValues, remember } from '../../support/collections.js';
import { UsageError } from '../../support/errors.js';
import { isJsonObject, type Json, type JsonObject } from '../../support/json.js';
import { typeOfJson } from '../../support/wire/cty.js';
import { findDeclaredTypes, typeAt, withReadFields } from './declared-types.js';
import { findReferences } from './references.js';
import { ruleValues } from './rules.js';
import { UNREAD, type Usage, usageAt, usageOf } from './usage.js';
import { fakeValue } from './values/fake-value.js';
import { layOver } from './values/lay-over.js';
import { reseed, reseedSharedIds } from './values/seed.js';

export const REMOTE_STATE = 'terraform_remote_state';

/** `findReferences` remembers its work by the array of files, so each tree keeps one array. */
const filesOf = new WeakMap<ModuleTree, readonly HclFile[]>();

/** The state that a `terraform_remote_state` block reads: the given outputs, laid over mocked ones. */
export function writeState(
  tree: ModuleTree,
  block: Block,
  rules: readonly MockRule[],
  legacy: boolean,
  seed = 0,
): string {
  const usage = usageOfOutputs(tree, legacy);
  const mocked = mapValues(mockOutputs(tree, block, legacy, seed), ({ value }) => value);
  const given = mapValues(givenOutputs(block, rules), (value, name) =>
    layOver(value, mocked[name], usageAt(usage, name) ?? UNREAD),
  );
  const outputs = { ...mocked, ...given };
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
  const { outputs } = ruleValues(rules.filter(givesOutputs), 'data', REMOTE_STATE, config);
  return isJsonObject(outputs) ? outputs : {};
}

function givesOutputs({ values: { outputs } }: MockRule): boolean {
  return isJsonObject(outputs) && Object.keys(outputs).length > 0;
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

/**
 * A mocked value for each output that the module may read. Its type is `dynamic` unless a variable declares one.
 * `styleOf` gives the name that decides how a value looks, and the text that decides its digits.
 */
export function mockOutputs(
  tree: ModuleTree,
  block: Block,
  legacy: boolean,
  seed: number,
  styleOf = (output: string) => ({ name: output, key: output }),
): Record<string, Sample> {
  const usage = usageOfOutputs(tree, legacy);
  const whole = findDeclaredTypes(tree).get(`${REMOTE_STATE}.${block.labels[1]}`) ?? 'dynamic';
  const declared = (legacy ? whole : typeAt(whole, 'outputs')) ?? 'dynamic';
  const required =
    typeof declared !== 'string' && declared[0] === 'object'
      ? Object.keys(declared[1]).filter((name) => !declared[2]?.includes(name))
      : [];
  const providers = providerSourcesOf(tree).map(({ type }) => type);
  // Terraform takes an output that the state lacks from `defaults`.
  const names = [...new Set([...(usage?.fields.keys() ?? []), ...(usage?.loose ?? []), ...required])].filter(
    (name) => !Object.hasOwn(defaultsOf(block), name),
  );
  return Object.fromEntries(
    names.map((name) => {
      const read = usageAt(usage, name);
      const type = withReadFields(typeAt(declared, name) ?? 'dynamic', name, read);
      const style = styleOf(name);
      const value = fakeValue({
        owner: 'var',
        name: style.name,
        type,
        seed: reseed(style.key, seed),
        providers,
        usage: read,
      });
      return [name, { type, value: reseedSharedIds(value, seed) }];
    }),
  );
}

function usageOfOutputs(tree: ModuleTree, legacy: boolean): Usage | undefined {
  const files = remember(filesOf, tree, () => tree.folders.flatMap((folder) => folder.files));
  const whole = usageOf(findReferences(files), 'data', REMOTE_STATE);
  // 0.11 has the outputs as attributes of the data source itself.
  return legacy ? whole : whole.fields.get('outputs');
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
