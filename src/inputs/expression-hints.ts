import { type Ast, parseExpression } from '../hcl/ast.js';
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
  equal: [0],
  greaterThanOrEqual: [0],
  lessThanOrEqual: [0],
  greaterThan: [1, -1],
  lessThan: [-1, 1],
  notEqual: [1],
};

/** What the parts of an expression ask of the values that they read. */
export async function readExpression(text: string, folder: ModuleFolder): Promise<Hint[]> {
  const scanned = scanExpression(text);
  const all = (ast: Ast): Ast[] =>
    ast.name === 'logicalNot' && ast.items[0]?.name === 'contains' ? [] : [ast, ...ast.items.flatMap(all)];
  const parts = scanned ? all(await parseExpression(scanned)) : [];
  const hints = await Promise.all(parts.map((ast) => readPart(ast, folder)));
  return [...hints.flat(), ...readTraversals(text, folder)];
}

async function readPart({ type, name, items }: Ast, folder: ModuleFolder): Promise<Hint[]> {
  const [first, second] = items;
  const about = (ast: Ast | undefined, values: Candidates): Hint[] =>
    ast ? [{ subject: subjectOf(ast), values }] : [];
  const [left, right] = [first, second].map((ast) => {
    const written = ast && follow(ast.scanned, folder);
    return written && constantOf(written);
  });
  if (type === 'index' || name === 'lookup' || name === 'contains') {
    const choices = choicesIn(first, folder, name !== 'contains');
    return [
      ...about(second, () => choices),
      ...(name === 'lookup' ? about(first, shaped('map')) : []),
      ...(typeof right === 'string' && items.length === 2 ? about(first, holding(right)) : []),
    ];
  }
  if (type === 'binaryOp' && Object.hasOwn(OFFSETS, name)) {
    const isRight = second?.scanned?.kind === 'literal' || left === undefined;
    const [other, bound] = isRight ? [first, right] : [second, left];
    if (typeof bound !== 'number')
      return bound === undefined || bound === null || name !== 'equal' ? [] : about(other, () => [bound]);
    const near = (OFFSETS[name] ?? []).map((offset) => bound + offset);
    return about(
      other,
      other?.name === 'length' ? (slot) => near.flatMap((length) => sized(length)(slot)) : () => near,
    );
  }
  if (type !== 'function') return [];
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

function subjectOf(ast: Ast): string | undefined {
  return /^[\w.-]+$/.test(ast.name) && ast.items.length === 0
    ? ast.name.split('.').at(-1)
    : ast.items[0] && (ast.items.length === 1 || /^(try|coalesce)$/.test(ast.name))
      ? subjectOf(ast.items[0])
      : undefined;
}

/** What a local or a variable's default is written as. */
function follow(expression: Expression | undefined, folder: ModuleFolder, depth = 0): Expression | undefined {
  const [definition] = expression && depth < 5 ? definitionsOf(expression.text, folder.files).slice(-1) : [];
  return definition ? follow(definition, folder, depth + 1) : expression;
}

/** The elements of a list, or the keys of a map. */
function choicesIn(ast: Ast | undefined, folder: ModuleFolder, isKeyed: boolean): Json[] {
  if (ast?.type === 'function' && ast.items.length === 1)
    return choicesIn(ast.items[0], folder, isKeyed || ast.name === 'keys');
  const written = follow(ast?.scanned, folder);
  if (written?.kind === 'object') return written.items.map(({ name }) => name);
  const list = written && !isKeyed ? constantOf(written) : undefined;
  return Array.isArray(list) ? list : [];
}
