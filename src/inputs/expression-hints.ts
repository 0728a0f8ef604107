import { childrenOf, type Node, parseNode } from '../hcl/expression.js';
import { allAttributes, constantOf } from '../hcl/query.js';
import { scanExpression } from '../hcl/scan.js';
import type { Expression } from '../hcl/syntax.js';
import { findTraversals, type Traversal } from '../hcl/traversals.js';
import type { ModuleFolder } from '../module/tree.js';
import { definitionsOf } from '../module/variables.js';
import type { Json } from '../support/json.js';
import { type Candidates, generateAs, type Hint, holding, shaped, sized } from './hint.js';
import { matching } from './matching.js';
import { isElement, type Slot } from './slot.js';

/** By function: the name of a generated value that it takes. */
const FORMATS: readonly (readonly [RegExp, string])[] = [
  [/^cidr/, 'cidr_block'],
  [/^(json|yaml)decode$/, 'json'],
  [/^(text)?base64decode$/, 'base64'],
  [/^(formatdate|timeadd|timecmp)$/, 'timestamp'],
  [/^(tonumber|parseint)$/, 'count'],
];
const SHAPES: readonly (readonly [RegExp, string])[] = [
  [/^(keys|values|merge|tomap)$/, 'map'],
  [/^(element|concat|slice|sort|distinct|compact|flatten|toset|tolist|index|one|chunklist|coalescelist)$/, 'list'],
  [/^(lower|upper|replace|substr|trim\w*|title|split|regex\w*)$/, 'string'],
];
/** Round a bound, the numbers that may meet it. */
const OFFSETS: Readonly<Record<string, readonly number[]>> = {
  '==': [0],
  '>=': [0],
  '<=': [0],
  '>': [1, -1],
  '<': [-1, 1],
  '!=': [1],
};

/** What the parts of an expression ask of the values that they read. */
export function readExpression(text: string, folder: ModuleFolder): Hint[] {
  const all = (node: Node): Node[] =>
    isCall(node, '!') && isCall(node.items[0], 'contains') ? [] : [node, ...childrenOf(node).flatMap(all)];
  return [...all(parseNode(text)).flatMap((node) => readPart(node, folder)), ...readTraversals(text, folder)];
}

function isCall(node: Node | undefined, name: string): node is Node & { kind: 'call' } {
  return node?.kind === 'call' && node.name === name;
}

function readPart(node: Node, folder: ModuleFolder): Hint[] {
  // A key that is written out is read with the traversals.
  const isIndex = node.kind === 'get' && node.key.kind !== 'literal';
  if (node.kind !== 'call' && !isIndex) return [];
  const name = node.kind === 'call' ? node.name : '';
  const items = childrenOf(node);
  const [first, second] = items;
  const about = (part: Node | undefined, values: Candidates): Hint[] =>
    part ? [{ subject: subjectOf(part), values }] : [];
  const [left, right] = [first, second].map((part) => {
    const written = part && follow(scanExpression(part.text), folder);
    return written && constantOf(written);
  });
  if (isIndex || name === 'lookup' || name === 'contains') {
    const choices = choicesIn(first, folder, name !== 'contains');
    return [
      ...about(second, () => choices),
      ...(name === 'lookup' ? about(first, shaped('map')) : []),
      ...(typeof right === 'string' && items.length === 2 ? about(first, holding(right)) : []),
    ];
  }
  if (Object.hasOwn(OFFSETS, name)) {
    const isRight = second?.kind === 'literal' || left === undefined;
    const [other, bound] = isRight ? [first, right] : [second, left];
    if (typeof bound !== 'number')
      return bound === undefined || bound === null || name !== '==' ? [] : about(other, () => [bound]);
    const near = (OFFSETS[name] ?? []).map((offset) => bound + offset);
    return about(other, isCall(other, 'length') ? (slot) => near.flatMap((length) => sized(length)(slot)) : () => near);
  }
  if (/^regex(all)?$/.test(name) && typeof left === 'string') return about(second, () => matching(left));
  if (/^(startswith|endswith|strcontains)$/.test(name) && typeof right === 'string')
    return about(first, ({ value }) => [
      name === 'startswith' ? `${right}${value ?? 'mock'}` : `${value ?? 'mock'}${right}`,
    ]);
  if (name === 'split' && typeof left === 'string')
    return about(second, (slot) =>
      [9, 2, 3].map((length) =>
        Array.from({ length }, (_, index) => (index === 0 && slot.value) || `part${index}`).join(left),
      ),
    );
  const [format, shape] = [FORMATS, SHAPES].map((table) => table.find(([pattern]) => pattern.test(name))?.[1]);
  return format
    ? about(first, (slot) => [generateAs(format, 'string', slot)])
    : shape
      ? items.slice(0, /^(merge|concat)$/.test(name) ? undefined : 1).flatMap((item) => about(item, shaped(shape)))
      : [];
}

/** A key or an index that is read has to be there, and so do the attributes that the folder reads beside it. */
function readTraversals(text: string, { files }: ModuleFolder): Hint[] {
  const all = findTraversals(text);
  return all.flatMap(({ root, steps }) =>
    steps.flatMap(({ kind, text: step }, index): Hint[] => {
      const before = [root, ...steps.slice(0, index).map((some) => some.text)];
      const subject = before.at(-1);
      const isBeside = (other: Traversal): boolean =>
        String([other.root, ...other.steps.slice(0, index).map((some) => some.text)]) === String(before);
      if (kind === 'key') {
        const keys = all
          .filter(isBeside)
          .flatMap(({ steps: own }) => (own[index]?.kind === 'key' ? own[index].text : []));
        return [{ subject, values: holding(...keys) }];
      }
      if (kind === 'index')
        return [
          { subject, values: (slot) => (Array.isArray(slot.value) ? sized(Number(step) + 1) : shaped('list'))(slot) },
        ];
      if (
        kind !== 'name' ||
        /^(var|local|each|count|path|module|data|module\.[\w-]+|data\.[\w-]+)$/.test(before.join('.'))
      )
        return [];
      const beside = (): string[][] =>
        files
          .flatMap(allAttributes)
          .flatMap(({ value }) =>
            value.text.includes(before.join('.')) &&
            (/^(var|each|local)$/.test(root) || value.text === text || subject === 'value')
              ? findTraversals(value.text)
              : [],
          )
          .filter((other) => isBeside(other) && !/\b(try|can)\(\s*$/.test(other.before))
          .map((other) => other.steps.slice(index))
          .map((rest) =>
            rest
              .slice(
                0,
                [...rest, { kind: 'end' }].findIndex((some) => some.kind !== 'name'),
              )
              .map((some) => some.text),
          );
      const applies = (slot: Slot): boolean => slot.name === subject || isElement(slot) || slot.path.length === 2;
      return [{ subject, values: (slot) => (applies(slot) ? shaped('map', [[step], ...beside()])(slot) : []) }];
    }),
  );
}

/** The last name of the reference that an expression is about. */
function subjectOf(node: Node): string | undefined {
  if (node.kind === 'name') return node.name;
  if (node.kind === 'get' && /^[\w.-]+$/.test(node.text)) return node.text.split('.').at(-1);
  if (node.kind === 'get')
    return node.key.kind === 'literal' && node.of.kind === 'call' ? subjectOf(node.of) : undefined;
  const [first, second] = childrenOf(node);
  return first && (!second || isCall(node, 'try') || isCall(node, 'coalesce')) ? subjectOf(first) : undefined;
}

/** What a local or a variable's default is written as. */
function follow(expression: Expression | undefined, folder: ModuleFolder, depth = 0): Expression | undefined {
  const [definition] = expression && depth < 5 ? definitionsOf(expression.text, folder.files).slice(-1) : [];
  return definition ? follow(definition, folder, depth + 1) : expression;
}

/** The elements of a list, or the keys of a map. */
function choicesIn(node: Node | undefined, folder: ModuleFolder, isKeyed: boolean): Json[] {
  if (node?.kind === 'call' && node.items.length === 1)
    return choicesIn(node.items[0], folder, isKeyed || node.name === 'keys');
  const written = node && follow(scanExpression(node.text), folder);
  if (written?.kind === 'object') return written.items.map(({ name }) => name);
  const list = written && !isKeyed ? constantOf(written) : undefined;
  return Array.isArray(list) ? list : [];
}
