import type { Node } from '../../hcl/expression.js';
import { nodeOf, parseNode } from '../../hcl/expression.js';
import { allAttributes, blocksOf } from '../../hcl/query.js';
import type { Block, Span } from '../../hcl/syntax.js';
import { idOfBlock } from '../../module/coverage.js';
import {
  calleeOf,
  hasOwnPins,
  type ModuleCall,
  type ModuleFolder,
  type ModuleTree,
  sitesOf,
} from '../../module/tree.js';
import type { Variable } from '../../module/variables.js';
import { remember } from '../../support/collections.js';
import { sha256 } from '../../support/hash.js';
import type { CtyType } from '../../support/wire/cty.js';
import { typeOfPart } from '../slot.js';
import { argumentOf, type Declaration, declarationsOf, gateOf } from './declarations.js';
import {
  attempt,
  enterModule,
  evaluate,
  evaluateCondition,
  evaluateDeclaration,
  instancesOf,
  predict,
} from './evaluate.js';
import { Failure, type ModuleScope, type Need, type Scope, topOf } from './scope.js';
import {
  EMPTY,
  entriesOf,
  equalTo,
  FILLED,
  isFields,
  isFilled,
  isList,
  type Path,
  PRESENT,
  UNKNOWN,
  type Value,
} from './value.js';

/** A declaration of one module, as one chain of calls reaches it. */
export interface Site {
  readonly name: string;
  readonly calls: readonly ModuleCall[];
  readonly declaration: Declaration;
  /** For a resource: the id of its block. */
  readonly resource?: string | undefined;
  /** For a variable of the root that we may set. */
  readonly free?: (Variable & { readonly node: Node; readonly isComputedWith: boolean }) | undefined;
  /** The ids of its aims so far. */
  readonly aims: Map<Node, Map<unknown, string>>;
}

/**
 * What a site does with one set of inputs. An aim is something that a set can be chosen for: a block that is on, an
 * outcome of a condition, or an optional value that is set or null. That of a resource is the id of its block.
 */
export interface Outcome {
  readonly reads: ReadonlySet<string>;
  readonly met: ReadonlySet<string>;
  /** The aims that are within sight, each with what it needs. */
  readonly open: ReadonlyMap<string, Need>;
  /** What would mend each error and each validation that fails. */
  readonly errors: readonly Need[];
  /** What would switch off a block that has instances, and a `count` or `for_each`. */
  readonly off: Need | undefined;
}

/** An argument of one instance of a block, or the `for_each` of a `dynamic` block in it. */
export interface Argument extends Pick<Span, 'line' | 'endLine'> {
  readonly name: string;
  readonly node: Node;
  readonly scope: Scope;
  readonly isBlock: boolean;
}

const MOST_SITES = 4000;
const MOST_INSTANCES = 3;
const NOT_EVALUATED = /^(count|for_each|depends_on|providers?|source|version|iterator)$/;

/** Those of the user's own modules. A module that only wraps remote ones has theirs too. */
export function listSites({ root, folders }: ModuleTree, free: readonly Variable[]): Site[] {
  const hasOwnResources = folders.some((folder) => hasOwnPins(folder) && sitesOf(folder, 'resource').length > 0);
  const computedWith = findComputedWith(root);
  const sites: Site[] = [];
  const visit = (folder: ModuleFolder, calls: readonly ModuleCall[]): void => {
    if (sites.length > MOST_SITES || (hasOwnResources && !hasOwnPins(folder))) return;
    for (const [address, declaration] of declarationsOf(folder)) {
      const block = declaration.kind === 'block' ? declaration.block : undefined;
      const variable = calls.length === 0 ? free.find(({ name }) => `var.${name}` === address) : undefined;
      sites.push({
        name: [...calls.map(({ name }) => `module.${name}`), address].join('.'),
        calls,
        declaration,
        resource: block?.type === 'resource' ? idOfBlock({ folder, block }) : undefined,
        free: variable && { ...variable, node: parseNode(address), isComputedWith: computedWith.has(variable.name) },
        aims: new Map(),
      });
    }
    for (const call of folder.calls) {
      const callee = calleeOf(call);
      if (callee && declarationsOf(folder).has(`module.${call.name}`)) visit(callee, [...calls, call]);
    }
  };
  visit(root, []);
  return sites;
}

/** The variables that a module does more with than hand them to a provider or an output. */
function findComputedWith(folder: ModuleFolder): Set<string> {
  const texts = folder.files
    .flatMap(({ blocks }) => blocks)
    .flatMap((block) =>
      allAttributes(block).flatMap(({ name, value: { text } }) => {
        const isHandedOn =
          /^(resource|data|output)$/.test(block.type) && !NOT_EVALUATED.test(name) && /^var\.[\w-]+$/.test(text);
        return isHandedOn ? [] : text;
      }),
    );
  return new Set(texts.flatMap((text) => text.match(/(?<=\bvar\.)[\w-]+/g) ?? []));
}

/** The same text in the same site is the same aim, in any run. Each is hashed once, since a site is inspected very often. */
function idOfAim(site: Site, { node, path, goal }: Need): string {
  const ofNode = remember(site.aims, node, () => new Map<unknown, string>());
  const key =
    !path && goal.is === 'equal' && typeof goal.value !== 'object' ? goal.value : JSON.stringify([path, goal]);
  return remember(ofNode, key, () => `${site.name} ${sha256(JSON.stringify([node.text, path, goal])).slice(0, 12)}`);
}

export function inspectSite(site: Site, root: ModuleScope, onArgument?: (argument: Argument) => void): Outcome {
  const { evaluation } = root;
  const reads = new Set<string>();
  const met = new Set<string>();
  const open = new Map<string, Need>();
  const errors: Need[] = [];
  let off: Need | undefined;
  const note = (aim: string, need: Need, isMet: boolean): void => {
    if (isMet) met.add(aim);
    else if (!open.has(aim)) open.set(aim, need);
  };
  const noteCondition = (need: Need, isMet: boolean): void => note(idOfAim(site, need), need, isMet);
  const guarded = <Result>(work: () => Result): Result | undefined => {
    const result = attempt(work);
    if (!(result instanceof Failure)) return result;
    errors.push(result.need);
    return undefined;
  };

  /** The scopes of a block's first instances. */
  function enter(block: Block, scope: Scope, iterator?: string): Scope[] {
    const instances = guarded(() => instancesOf(block, scope, iterator)) ?? [];
    const gate = gateOf(block);
    if (gate && !site.resource === !iterator)
      noteCondition({ node: gate.node, scope, goal: FILLED }, instances.length > 0);
    return instances.slice(0, MOST_INSTANCES);
  }

  function checkRules(rules: readonly Block[], scope: Scope): void {
    for (const node of rules.flatMap((rule) => argumentOf(rule, 'condition') ?? []))
      if (guarded(() => evaluateCondition(node, scope)) === false) errors.push({ node, scope, goal: equalTo(true) });
  }

  function visitBody({ attributes, blocks }: Block, scope: Scope): void {
    for (const { name, value, line, endLine } of attributes) {
      if (NOT_EVALUATED.test(name)) continue;
      onArgument?.({ name, node: nodeOf(value), scope, line, endLine, isBlock: false });
      guarded(() => evaluate(nodeOf(value), scope));
    }
    for (const block of blocks) {
      if (block.type === 'lifecycle') checkRules(blocksOf(block, 'precondition'), scope);
      else if (block.type === 'dynamic') visitDynamic(block, scope);
      else visitBody(block, scope);
    }
  }

  function visitDynamic(block: Block, scope: Scope): void {
    const {
      labels: [name = ''],
      line,
      endLine,
    } = block;
    const node = gateOf(block)?.node;
    if (node) onArgument?.({ name, node, scope, line, endLine, isBlock: true });
    for (const own of enter(block, scope, argumentOf(block, 'iterator')?.text ?? name))
      for (const content of blocksOf(block, 'content')) visitBody(content, own);
  }

  /** A resource needs every `count` and `for_each` on the way to it, the outermost first. */
  function noteOff(block: Block | undefined, scope: Scope): void {
    const gate = block && gateOf(block);
    if (site.resource && gate) note(site.resource, { node: gate.node, scope, goal: FILLED }, false);
  }

  function visit(module: ModuleScope | undefined, [call, ...rest]: readonly ModuleCall[]): void {
    if (!module) return;
    const scope = topOf(module);
    if (call) {
      const block = call.blocks[0]?.block as Block;
      const instances = attempt(() => instancesOf(block, scope));
      const [first] = instances instanceof Failure ? [] : instances;
      if (first) visit(enterModule(call, first), rest);
      else noteOff(block, scope);
      return;
    }
    evaluation.onCondition = noteCondition;
    const { declaration } = site;
    if (declaration.kind === 'block') {
      const instances = enter(declaration.block, scope);
      if (instances.length === 0) noteOff(declaration.block, scope);
      else if (site.resource) met.add(site.resource);
      const gate = gateOf(declaration.block);
      if (gate && instances.length > 0) off = { node: gate.node, scope, goal: EMPTY };
      for (const own of instances) visitBody(declaration.block, own);
    } else if (declaration.kind !== 'variable') guarded(() => evaluateDeclaration(declaration, module));
    else checkRules(blocksOf(declaration.block, 'validation'), scope);
    if (site.free) noteOptionalValues(site.free, scope, noteCondition);
  }

  evaluation.reads = reads;
  visit(root, site.calls);
  evaluation.onCondition = undefined;
  return { reads, met, open, errors, off };
}

/**
 * An optional variable, and each optional attribute of what is set, is to be tried both set and null. A variable that
 * the module computes with is made null only where a condition asks for that. Otherwise its null would work only by
 * luck, where `&&` or `||` skips it for another reason, and nearly every module would fail before 1.12.
 */
function noteOptionalValues(
  { node, type, fallback, isComputedWith }: NonNullable<Site['free']>,
  scope: Scope,
  note: (need: Need, isMet: boolean) => void,
): void {
  const visit = (value: Value | undefined, own: CtyType, path: Path, isOptional: boolean): void => {
    if (value === undefined || value === UNKNOWN) return;
    if (isOptional) {
      const goal = own[0] === 'object' ? PRESENT : FILLED;
      note({ node, scope, path, goal }, own[0] === 'object' ? value !== null : isFilled(value));
      if (path.length > 0 || !isComputedWith) note({ node, scope, path, goal: equalTo(null) }, value === null);
    }
    if (own[0] === 'object' && isFields(value))
      for (const [key, field] of Object.entries(own[1]))
        visit(value[key], field, [...path, key], own[2]?.includes(key) ?? false);
    const [first] = own[0] === 'object' ? [] : entriesOf(value);
    if (first) visit(first[1], typeOfPart(own, '0'), [...path, isList(value) ? 0 : String(first[0])], false);
  };
  visit(predict(node, scope), type, [], fallback !== undefined);
}
