import { relative } from 'node:path';
import { allAttributes, attributeOf, blocksOf, leavesOf } from '../hcl/query.js';
import type { Expression } from '../hcl/syntax.js';
import { findTraversals, type Traversal } from '../hcl/traversals.js';
import type { FirstValues } from '../module/inputs.js';
import { providerSourcesOf } from '../module/requirements.js';
import { type ModuleFolder, type ModuleTree, sitesOf } from '../module/tree.js';
import type { Variable } from '../module/variables.js';
import { findMisfit } from '../providers/mock/rules.js';
import { mapValues } from '../support/collections.js';
import type { Json } from '../support/json.js';
import type { CtyType } from '../support/wire/cty.js';
import { findCaller, type Partly } from './callers.js';
import { readExpression } from './expression-hints.js';
import { generateAs } from './hint.js';
import type { Slot, ValueStyle } from './slot.js';
import { typeOfPart } from './slot.js';

/** The first values for the required variables that nobody set: the repository's own, else a rule's first choice, else generated ones. */
export async function generateFirstValues(
  required: readonly Variable[],
  tree: ModuleTree,
  baseDir: string,
  seed: number,
): Promise<FirstValues> {
  const caller = await findCaller(
    tree.root,
    required.flatMap(({ name, sensitive }) => (sensitive ? [] : name)),
  );
  const style = { owner: 'var', providers: providerSourcesOf(tree).map((source) => source.type), seed };
  const values: Record<string, Json> = {};
  for (const { name, type, sensitive } of required) {
    const written = sensitive ? undefined : (caller?.values[name] ?? undefined);
    const taken = written === undefined ? undefined : complete(written, name, type, style);
    const generated = generateAs(name, type === 'dynamic' && isReadAsText(name, tree.root) ? 'string' : type, style);
    const slot: Slot = { ...style, assumption: `var.${name}`, path: [], base: generated, name, type, value: generated };
    values[name] =
      taken !== undefined && !findMisfit(taken, type, name) ? taken : (listedValues(slot, tree.root)[0] ?? generated);
  }
  return { values, takenFrom: caller && relative(baseDir, caller.file) };
}

/** Generates the parts that only a run of the caller would know. */
export function complete(value: Partly, name: string, type: CtyType, style: ValueStyle): Json {
  if (value === undefined) return generateAs(name, type, style);
  if (value === null || typeof value !== 'object') return value;
  const typeAt = (key: string): CtyType => typeOfPart(type, key);
  if (!Array.isArray(value))
    return mapValues(value as Record<string, Partly>, (item, key) => complete(item, key, typeAt(key), style));
  const generated = generateAs(name, ['list', typeAt('0')], style) as Json[];
  return value.map((item: Partly, index) =>
    item === undefined
      ? (generated[index % generated.length] ?? null)
      : complete(item, name, typeAt(String(index)), style),
  );
}

/** The values that a variable's validation lists for the slot, where that holds a string, a number or a bool. */
export function listedValues(slot: Slot, root: ModuleFolder): readonly Json[] {
  const [condition] = sitesOf(root, 'variable')
    .flatMap(({ block }) => (`var.${block.labels[0]}` === slot.assumption ? blocksOf(block, 'validation') : []))
    .flatMap((rule) => attributeOf(rule, 'condition')?.value.text ?? [])
    .filter((text) => /(?<!!\s*)\bcontains\(/.test(text) && text.includes(slot.name));
  const hints = condition === undefined || typeof slot.value === 'object' ? [] : readExpression(condition, root);
  return hints.find(({ subject }) => subject === slot.name)?.values(slot) ?? [];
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
