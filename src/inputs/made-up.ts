import { relative } from 'node:path';
import { allAttributes, attributeOf, blocksOf, leavesOf } from '../hcl/query.js';
import type { Expression } from '../hcl/syntax.js';
import { findTraversals, type Traversal } from '../hcl/traversals.js';
import type { MadeUp } from '../module/inputs.js';
import { providerSourcesOf } from '../module/requirements.js';
import { type ModuleFolder, type ModuleTree, sitesOf } from '../module/tree.js';
import type { Variable } from '../module/variables.js';
import { findMisfit } from '../providers/mock/rules.js';
import { mapValues } from '../support/collections.js';
import type { Json } from '../support/json.js';
import type { CtyType } from '../support/wire/cty.js';
import { findCaller, type Partly } from './callers.js';
import { readExpression } from './expression-hints.js';
import { fakeAs } from './hint.js';
import type { Slot } from './slots.js';

/** The first values for the required variables that nobody set: the repository's own, else a rule's first choice, else fakes. */
export async function makeUpValues(required: readonly Variable[], tree: ModuleTree, baseDir: string): Promise<MadeUp> {
  const caller = await findCaller(
    tree.root,
    required.flatMap(({ name, sensitive }) => (sensitive ? [] : name)),
  );
  const maker = { owner: 'var', providers: providerSourcesOf(tree).map((source) => source.type) };
  const values: Record<string, Json> = {};
  for (const { name, type, sensitive } of required) {
    const written = sensitive ? undefined : (caller?.values[name] ?? undefined);
    const taken = written === undefined ? undefined : complete(written, name, type, maker);
    const fake = fakeAs(name, type === 'dynamic' && isReadAsText(name, tree.root) ? 'string' : type, maker);
    const slot: Slot = { ...maker, path: [], base: fake, name, type, value: fake, isDefault: false };
    values[name] =
      taken !== undefined && !findMisfit(taken, type, name) ? taken : ((await firstChoice(slot, tree.root)) ?? fake);
  }
  return { values, takenFrom: caller && relative(baseDir, caller.file) };
}

/** Fakes the parts that only a run of the caller would know. */
export function complete(value: Partly, name: string, type: CtyType, maker: Pick<Slot, 'owner' | 'providers'>): Json {
  if (value === undefined) return fakeAs(name, type, maker);
  if (value === null || typeof value !== 'object') return value;
  const typeAt = (key: string): CtyType =>
    typeof type === 'string'
      ? 'dynamic'
      : type[0] === 'object' || type[0] === 'tuple'
        ? ((type[1] as Record<string, CtyType>)[key] ?? 'dynamic')
        : type[1];
  if (!Array.isArray(value))
    return mapValues(value as Record<string, Partly>, (item, key) => complete(item, key, typeAt(key), maker));
  const fakes = fakeAs(name, ['list', typeAt('0')], maker) as Json[];
  return value.map((item: Partly, index) =>
    item === undefined ? (fakes[index % fakes.length] ?? null) : complete(item, name, typeAt(String(index)), maker),
  );
}

async function firstChoice(slot: Slot, root: ModuleFolder): Promise<Json | undefined> {
  const [condition] = sitesOf(root, 'variable')
    .flatMap(({ block }) => (block.labels[0] === slot.name ? blocksOf(block, 'validation') : []))
    .flatMap((rule) => attributeOf(rule, 'condition')?.value.text ?? [])
    .filter((text) => /(?<!!\s*)\bcontains\(/.test(text));
  const hints = condition === undefined || typeof slot.value === 'object' ? [] : await readExpression(condition, root);
  return hints.find(({ subject }) => subject === slot.name)?.values(slot)[0];
}

/** On 0.11 a variable with no type is a string, so that goes for one that is only ever read inside quotes, or split. */
function isReadAsText(name: string, { files }: ModuleFolder): boolean {
  const readsOf = ({ text }: Expression): Traversal[] =>
    findTraversals(text).filter(({ root, steps }) => root === 'var' && steps[0]?.text === name);
  const values = files.flatMap(allAttributes).map(({ value }) => value);
  const isBare = (leaf: Expression): boolean =>
    readsOf(leaf).some(({ steps }) => leaf.kind === 'other' || steps[1]?.bracket === false);
  return (
    !values.flatMap(leavesOf).some(isBare) ||
    values.flatMap(readsOf).some(({ before }) => /\bsplit\(("[^"]*"|[\w.]+),\s*(\w+\()?$/.test(before))
  );
}
