import { allAttributes, attributeOf, blocksOf } from '../hcl/query.js';
import type { Attribute, Block, Expression } from '../hcl/syntax.js';
import { findTraversals, type Traversal, type TraversalStep } from '../hcl/traversals.js';
import { remember } from '../support/collections.js';
import { argumentsNamedIn, blocksAround, findDeclaration } from './locate.js';
import { type BlockSite, calleeOf, callsTo, type ModuleFolder, type ModuleTree, runCallName, sitesOf } from './tree.js';

/** Where a value comes from. */
export type Origin =
  | { readonly kind: 'variable'; readonly name: string }
  /** A provider supplies `path` of the block. Empty when the object is used whole. */
  | { readonly kind: 'attribute'; readonly site: BlockSite; readonly path: readonly string[] }
  /** An expression that the value passes through. */
  | { readonly kind: 'expression'; readonly folder: ModuleFolder; readonly text: string }
  | { readonly kind: 'workspace' };

/** All that goes into a value. */
export interface DataFlow {
  readonly expressions: readonly { readonly site: BlockSite; readonly attribute: Attribute }[];
  /** The variables, outputs, resources and data sources that it reads. `isComputed`: a provider works that part out. */
  readonly reads: readonly {
    readonly site: BlockSite;
    readonly path: readonly string[];
    readonly isComputed: boolean;
  }[];
  /** False if it passes through code that could not be scanned. */
  readonly isComplete: boolean;
}

/** The arguments that an error on a line is about. Where the line opens a block, those that the message names, or all. */
export function argumentsAt({ block }: BlockSite, line: number, message: string): Attribute[] {
  const innermost = blocksAround(block, line).at(-1) ?? block;
  const onLine = innermost.attributes.filter((attribute) => attribute.line <= line && line <= attribute.endLine);
  return [onLine, argumentsNamedIn(innermost, message), allAttributes(innermost)].find((some) => some.length > 0) ?? [];
}

/**
 * Follows arguments of a block back through locals, module calls and other blocks' arguments.
 * `withGates` also follows what decides whether the block is there at all. `derives` tells whether a resource's
 * attribute may be worked out from its arguments.
 */
export function traceOrigins(
  tree: ModuleTree,
  start: BlockSite,
  from: readonly Attribute[],
  withGates = false,
  derives: (site: BlockSite, path: readonly string[]) => boolean = () => false,
): Origin[] {
  return trace(tree, start, from, { withGates, derives, skipped: null }).origins;
}

/**
 * Finds all that the values of some arguments may be made of. Unlike `traceOrigins`, it takes any attribute that a
 * provider computes to hold that block's arguments, tells the fields of an object apart, and leaves out what only
 * decides how many instances there are. The arguments in `skipped` are not followed.
 */
export function traceData(
  tree: ModuleTree,
  start: BlockSite,
  from: readonly Attribute[],
  skipped: ReadonlySet<Attribute>,
): DataFlow {
  // Terraform's own two resources get a random id.
  const derives = ({ block }: BlockSite, [name]: readonly string[]): boolean =>
    name !== 'id' || !/^(terraform_data|null_resource)$/.test(block.labels[0] ?? '');
  return trace(tree, start, from, { withGates: false, derives, skipped });
}

interface TraceRules {
  readonly withGates: boolean;
  readonly derives: (site: BlockSite, path: readonly string[]) => boolean;
  /** Null for `traceOrigins`. */
  readonly skipped: ReadonlySet<Attribute> | null;
}

function trace(
  tree: ModuleTree,
  start: BlockSite,
  from: readonly Attribute[],
  { withGates, derives, skipped }: TraceRules,
): DataFlow & { origins: Origin[] } {
  const isDataOnly = skipped !== null;
  const gates = isDataOnly ? [] : GATES;
  const origins: Origin[] = [];
  const expressions: DataFlow['expressions'][number][] = [];
  const reads: DataFlow['reads'][number][] = [];
  const seen = new Map<Attribute, Set<string>>();
  let isComplete = true;

  /** `fields` is the part of their values that is read, as in `local.db.host`. Empty for all of it. */
  function followAll(site: BlockSite, attributes: readonly Attribute[], fields: readonly string[] = []): void {
    for (const attribute of attributes) {
      const { name, value } = attribute;
      if (name === 'depends_on' || skipped?.has(attribute)) continue;
      const items = fields.length > 0 ? itemsOf(value) : undefined;
      if (items) {
        const wanted = items.filter((item) => item.name === fields[0]);
        followAll(site, wanted, fields.slice(1));
        continue;
      }
      // Only a plain reference hands the fields on. The limit ends a cycle such as `a = local.a.b`.
      const handedOn = fields.length < MOST_FIELDS && PLAIN_REFERENCE.test(value.text) ? fields : [];
      const seenFields = remember(seen, attribute, () => new Set());
      if (seenFields.has(handedOn.join())) continue;
      seenFields.add(handedOn.join());
      origins.push({ kind: 'expression', folder: site.folder, text: value.text });
      if (handedOn.length === 0) expressions.push({ site, attribute });
      for (const traversal of traversalsIn(value, isDataOnly)) followReference(site, attribute, traversal, handedOn);
    }
  }

  function followReference(
    site: BlockSite,
    { line }: Attribute,
    { root, steps: written }: Traversal,
    handedOn: readonly string[],
  ): void {
    const steps = [...written, ...handedOn.map((text): TraversalStep => ({ kind: 'name', text, bracket: false }))];
    const names = steps.filter(isNamed).map(({ text }) => text);
    const found = root === 'self' ? { site, rest: names } : findDeclaration(scopeOf(site), [root, ...names]);
    if (root === 'run') followRun(site, names);
    else if (found && isDataOnly) {
      const after = steps.slice(names.length - found.rest.length);
      // The first step into a block with instances picks one of them.
      const inner = root !== 'self' && merged(found.site, ...GATES).length > 0 ? after.slice(1) : after;
      const rest = inner.filter(isNamed).map(({ text }) => text);
      followDeclaration(found.site, names[0] ?? '', rest, leadingNames(inner));
    } else if (found) followDeclaration(found.site, names[0] ?? '', found.rest, []);
    else if (root === 'terraform' && names[0] === 'workspace') origins.push({ kind: 'workspace' });
    else if (root === 'each' && isDataOnly) followEach(site, leadingNames(steps));
    else if (root !== 'count' || !isDataOnly) followAll(site, repetitionsOf(site.block, line, root));
  }

  /** `each.key` or `each.value`, with the fields after it. */
  function followEach(site: BlockSite, [part, ...fields]: readonly string[]): void {
    for (const attribute of merged(site, 'for_each')) {
      const items = itemsOf(attribute.value);
      if (!items) followAll(site, [attribute]);
      else if (part !== 'key') followAll(site, items, fields);
    }
  }

  /** `rest` has all the names after the block's own. `fields` has those before the first index or computed key. */
  function followDeclaration(site: BlockSite, name: string, rest: readonly string[], fields: readonly string[]): void {
    const { folder, block } = site;
    if (folder.files.some(({ error }) => error !== null)) isComplete = false;
    if (block.type === 'variable') {
      reads.push({ site, path: rest, isComputed: false });
      followAll(site, argumentsOf(site, 'default'), fields);
      followVariable(folder, name, fields);
    } else if (block.type === 'locals') followAll(site, named(block, name), fields);
    else if (block.type === 'module') {
      const calls = folder.calls.filter((call) => call.name === name);
      const callees = calls.flatMap((call) => calleeOf(call) ?? []);
      if (callees.length < calls.length) isComplete = false;
      followAll(site, named(block, ...gates));
      followOutputs(callees, rest[0], fields.slice(1));
    } else if (block.type === 'output') followAll(site, named(block, 'value'));
    else {
      const configured = argumentsOf(site, rest[0] ?? '');
      if (configured.length === 0) origins.push({ kind: 'attribute', site, path: rest });
      // What a data source returns depends on what it is asked.
      const isDerived =
        configured.length === 0 &&
        (block.type === 'data' ||
          rest.length === 0 ||
          (block.labels[0] === 'terraform_data' && rest[0] !== 'id') ||
          derives(site, rest));
      reads.push({ site, path: rest, isComputed: isDerived });
      if (!isDerived) followAll(site, [...configured, ...named(block, ...gates)], fields.slice(1));
      else if (isDataOnly && block.labels[0] === 'terraform_data' && rest[0] === 'output')
        followAll(site, merged(site, 'input'), fields.slice(1));
      else followAll(site, isDataOnly ? providerArguments(site) : allAttributes(block));
    }
  }

  function argumentsOf(site: BlockSite, name: string): Attribute[] {
    return isDataOnly ? merged(site, name) : named(site.block, name);
  }

  function followCalls(folder: ModuleFolder, names: readonly string[], fields: readonly string[] = []): ModuleFolder[] {
    return callsTo(tree, folder).map(({ caller, call }) => {
      for (const { file, block } of call.blocks)
        followAll({ folder: caller, file, block }, named(block, ...names), fields);
      return caller;
    });
  }

  function followVariable(folder: ModuleFolder, name: string, fields: readonly string[] = []): void {
    if (folder === tree.root) origins.push({ kind: 'variable', name });
    followCalls(folder, [name], fields);
    for (const site of sitesOf(tree.root, 'variables', 'run'))
      followAll(
        site,
        [site.block, ...blocksOf(site.block, 'variables')].flatMap((block) =>
          block.type === 'run' ? [] : named(block, name),
        ),
      );
  }

  /** `run.NAME.OUTPUT`, in a test. */
  function followRun({ file, ...site }: BlockSite, [name, output]: readonly string[]): void {
    const runs = blocksOf(file, 'run').filter(({ labels }) => labels[0] === name);
    followOutputs(
      runs.map((block) => scopeOf({ ...site, file, block })),
      output,
    );
  }

  function followOutputs(
    callees: readonly ModuleFolder[],
    output: string | undefined,
    fields: readonly string[] = [],
  ): void {
    const outputs = callees.flatMap((callee) => sitesOf(callee, 'output'));
    const wanted = outputs.filter(({ block }) => block.labels[0] === output);
    for (const site of wanted.length > 0 ? wanted : outputs) {
      reads.push({ site, path: [], isComputed: false });
      followAll(site, named(site.block, 'value'), wanted.length > 0 ? fields : []);
    }
  }

  if (start.block.type === 'variable') followVariable(start.folder, start.block.labels[0] ?? '');
  followAll(start, from);
  if (withGates) {
    followAll(
      start,
      blocksAround(start.block, from[0]?.line ?? 0).flatMap((block) => named(block, ...GATES)),
    );
    const folders = new Set([start.folder]);
    for (const folder of folders) for (const caller of followCalls(folder, GATES)) folders.add(caller);
  }
  return { origins, expressions, reads, isComplete };
}

/** The module whose names a block uses. A test's `run` block may name another than the one that it lies in. */
function scopeOf({ folder, file, block }: BlockSite): ModuleFolder {
  const call =
    block.type === 'run' && folder.calls.find(({ name }) => name === runCallName(file, block.labels[0] ?? ''));
  return (call && calleeOf(call)) || folder;
}

const GATES = ['count', 'for_each'];
const PLAIN_REFERENCE = /^[\w-]+(?:\.[A-Za-z_][\w-]*)*$/;
const MOST_FIELDS = 16;

function isNamed({ kind }: TraversalStep): boolean {
  return kind === 'name' || kind === 'key';
}

function leadingNames(steps: readonly TraversalStep[]): string[] {
  const end = steps.findIndex((step) => !isNamed(step));
  return steps.slice(0, end < 0 ? undefined : end).map(({ text }) => text);
}

const TRAVERSALS = { written: new WeakMap<Expression, Traversal[]>(), plain: new WeakMap<Expression, Traversal[]>() };

/** Traces pass through the same few expressions again and again. */
function traversalsIn(value: Expression, isPlain: boolean): readonly Traversal[] {
  return remember(TRAVERSALS[isPlain ? 'plain' : 'written'], value, () =>
    findTraversals(isPlain ? withPlainSteps(value.text) : value.text),
  );
}

/** Respells what `findTraversals` would miss: a space around the dot of a reference, and `self` used whole. */
function withPlainSteps(text: string): string {
  return text
    .replace(/(?<=[\w\]])(?:\s+\.\s*|\.\s+)(?=[A-Za-z_])/g, '.')
    .replace(/(?<=[{[(,=:?]\s*)self(?=\s*[}\]),:\n])/g, 'self.*');
}

/** The fields of an object that is written out with plain keys. Undefined for any other expression. */
export function itemsOf(value: Expression): readonly Attribute[] | undefined {
  const isPlain = value.kind === 'object' && value.items.every(({ name }) => /^[\w-]+$/.test(name));
  return isPlain ? value.items : undefined;
}

/** A block, and those that override it. */
export function withOverrides({ folder, block }: BlockSite): Block[] {
  if (block.labels.length === 0 || !folder.files.some(({ override }) => override)) return [block];
  const sites = sitesOf(folder, block.type).filter((some) => String(some.block.labels) === String(block.labels));
  return sites.map((some) => some.block);
}

function merged(site: BlockSite, ...names: string[]): Attribute[] {
  return withOverrides(site).flatMap((block) => named(block, ...names));
}

/** The arguments of a resource or data source that its provider gets to see. */
export function providerArguments(site: BlockSite): Attribute[] {
  return withOverrides(site).flatMap(({ attributes, blocks }) => [
    ...attributes.filter(({ name }) => !GATES.includes(name)),
    ...blocks.filter(({ type }) => !/^(provisioner|connection|lifecycle)$/.test(type)).flatMap(allAttributes),
  ]);
}

function named(block: Block, ...names: string[]): Attribute[] {
  return names.flatMap((name) => attributeOf(block, name) ?? []);
}

/** The `count` or `for_each` behind `count.index`, `each.value` or the iterator of a dynamic block. */
function repetitionsOf(top: Block, line: number, root: string): Attribute[] {
  if (root === 'count' || root === 'each') return named(top, ...GATES);
  return blocksAround(top, line)
    .filter(
      (block) => block.type === 'dynamic' && (attributeOf(block, 'iterator')?.value.text ?? block.labels[0]) === root,
    )
    .flatMap((block) => named(block, 'for_each'));
}
