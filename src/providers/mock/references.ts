import { dirname } from 'node:path';
import type { Block, Body, HclFile } from '../../hcl/syntax.js';
import { findTraversals, type Traversal, type TraversalStep } from '../../hcl/traversals.js';
import { groupBy, remember } from '../../support/collections.js';
import { KINDS, type Kind } from './schema.js';

/** One place where the files read from a resource, data source or ephemeral resource. */
export interface Read {
  /** From the instance down: names and keys, and numbers for elements. Empty when the whole object is passed on. */
  readonly path: readonly (string | number)[];
  /** The dotted part before any bracket, which Terraform 0.11 looks up as one key: `disk.0.size`. */
  readonly field: string;
  /** How the value at `field` is used, where that shows. */
  readonly shape: 'list' | 'map' | null;
  /** The function that it is passed to, where that shows. */
  readonly passedTo?: string | undefined;
  /** It stands in a `count` or `for_each`, where an unknown value is an error, or is compared with null. */
  readonly decides: boolean;
}

export interface References {
  readsOf(kind: Kind, type: string): readonly Read[];
  declares(kind: Kind, type: string): boolean;
  /**
   * Names read from values whose origin we do not follow: `for` variables, locals, variables and module outputs.
   * Any of them may be read from an object that is passed on whole.
   */
  readonly looseNames: ReadonlySet<string>;
  /** The loose names that are read from a `for` variable in a way that `decides`. */
  readonly decidingNames: ReadonlySet<string>;
}

const LIST_USE =
  /\b(?:(?:element|length|concat|slice|sort|distinct|compact|flatten|toset|tolist|contains|index|one)\(|join\("[^"]*",)\s*$/;
const MAP_USE = /\b(?:lookup|keys|values|merge)\(\s*$/;
/** These name objects without reading them. */
const ADDRESS_ARGUMENTS = new Set(['depends_on', 'replace_triggered_by', 'ignore_changes']);
const ADDRESS_BLOCKS = new Set(['moved', 'removed', 'terraform']);
/** How many steps after these roots name the value itself. */
const NAMING_STEPS: Readonly<Record<string, number>> = { var: 1, local: 1, module: 2, each: 1, count: 1, path: 1 };

const found = new WeakMap<readonly HclFile[], References>();

/** Remembered for each array of files. */
export function findReferences(files: readonly HclFile[]): References {
  return remember(found, files, () => scanFiles(files));
}

function scanFiles(files: readonly HclFile[]): References {
  const blocks = files
    .flatMap((file) => file.blocks)
    .flatMap((block) => (block.type === 'check' ? [block, ...block.blocks] : block));
  const reads = new Map<string, Read[]>(blocks.filter(isDeclaration).map((block) => [ownerOf(block), []]));
  const looseNames = new Set<string>();
  const decidingNames = new Set<string>();

  function record(traversal: Traversal, self: string | undefined, repeats: boolean): void {
    const { root, steps } = traversal;
    const decides = repeats || /^\s*[!=]=\s*null\b/.test(traversal.after);
    const prefixed = root === 'data' || root === 'ephemeral';
    const owner = root === 'self' ? self : prefixed ? `${root}.${steps[0]?.text}` : `resource.${root}`;
    const known = reads.get(owner ?? '');
    if (known) {
      const read = toRead(traversal, steps.slice(root === 'self' ? 0 : prefixed ? 2 : 1), decides);
      if (read) known.push(read);
      return;
    }
    const named = steps.filter(({ kind }) => kind === 'name' || kind === 'key');
    const naming = Object.hasOwn(NAMING_STEPS, root) ? NAMING_STEPS[root] : 0;
    for (const { text } of named.slice(naming)) looseNames.add(text);
    const last = named.at(-1);
    if (decides && naming === 0 && last) decidingNames.add(last.text);
  }

  function visit(body: Body, aliases: Aliases, self: string | undefined, type = ''): void {
    for (const { name, value } of body.attributes) {
      if (ADDRESS_ARGUMENTS.has(name)) continue;
      // A dynamic block may repeat over an unknown value.
      const repeats = type !== 'dynamic' && (name === 'count' || name === 'for_each');
      for (const traversal of findTraversals(value.text))
        for (const spelling of withAliased(traversal, aliases)) record(spelling, self, repeats);
      for (const [, key = ''] of value.text.matchAll(/\blookup\([^,]+,\s*"([\w-]+)"/g)) looseNames.add(key);
    }
    for (const block of body.blocks) {
      if (self === undefined && ADDRESS_BLOCKS.has(block.type)) continue;
      visit(block, aliases, self ?? (isDeclaration(block) ? ownerOf(block) : undefined), block.type);
    }
  }

  for (const ofModule of groupBy(files, ({ path }) => dirname(path)).values()) {
    const aliases = findAliases(ofModule);
    for (const file of ofModule) visit(file, aliases, undefined);
  }
  return {
    readsOf: (kind, type) => reads.get(`${kind}.${type}`) ?? [],
    declares: (kind, type) => reads.has(`${kind}.${type}`),
    looseNames,
    decidingNames,
  };
}

/** By name, the locals of one module that only give another name to a value: `vpc = data.x.y.outputs.vpc`. */
type Aliases = ReadonlyMap<string, Traversal>;

function findAliases(files: readonly HclFile[]): Aliases {
  const locals = files.flatMap(({ blocks }) => blocks.filter(({ type }) => type === 'locals'));
  const entries = locals.flatMap(({ attributes }) =>
    attributes.flatMap(({ name, value }) => {
      const [first] = findTraversals(value.text.trim());
      return first?.before === '' && first.after === '' ? [[name, first] as const] : [];
    }),
  );
  return new Map(entries);
}

/** A traversal, and the same with each alias at its start written out. */
function withAliased(traversal: Traversal, aliases: Aliases, seen: readonly Traversal[] = []): Traversal[] {
  const [name, ...rest] = traversal.steps;
  const target = traversal.root === 'local' && name ? aliases.get(name.text) : undefined;
  if (!target || seen.includes(target)) return [traversal];
  const written = { ...traversal, root: target.root, steps: [...target.steps, ...rest] };
  return [traversal, ...withAliased(written, aliases, [...seen, target])];
}

function isDeclaration(block: Block): boolean {
  return KINDS.some((kind) => kind === block.type) && block.labels.length > 0;
}

function ownerOf(block: Block): string {
  return `${block.type}.${block.labels[0]}`;
}

function toRead({ before, after }: Traversal, all: readonly TraversalStep[], decides: boolean): Read | undefined {
  const instance = all[0]?.kind === 'name' ? undefined : all[0];
  const steps = instance ? all.slice(1) : all;
  if (steps.length === 0 && /\blength\(\s*$/.test(before)) return undefined;
  const path = steps.map(({ kind, text }) =>
    kind === 'name' || kind === 'key' ? text : kind === 'index' ? Number(text) : 0,
  );
  const bracket = steps.find((step) => step.bracket);
  const dotted = bracket ? steps.slice(0, steps.indexOf(bracket)) : steps;
  const field = dotted.map(({ text }) => text).join('.');
  // After `.*`, a bracket or a function applies to the list of instances, not to the attribute.
  if (instance?.kind === 'splat' && !instance.bracket)
    return { path: path.slice(0, dotted.length), field, shape: null, decides };
  const passed = instance?.kind !== 'splat';
  const key = passed && /\blookup\(\s*$/.test(before) ? /^\s*,\s*"([^"$\\]+)"/.exec(after)?.[1] : undefined;
  const use = !passed ? null : LIST_USE.test(before) ? 'list' : MAP_USE.test(before) ? 'map' : null;
  const shape = bracket ? (bracket.kind === 'key' || /\bkey\b/.test(bracket.text) ? 'map' : 'list') : use;
  return {
    path: key === undefined ? path : [...path, key],
    field,
    shape,
    decides,
    passedTo: passed ? /(\w+)\(\s*$/.exec(before)?.[1] : undefined,
  };
}
