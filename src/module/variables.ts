import { isTestFile } from '../hcl/file-names.js';
import { attributeOf, blocksOf } from '../hcl/query.js';
import { scanExpression } from '../hcl/scan.js';
import type { Expression, HclFile } from '../hcl/syntax.js';
import { groupBy, remember } from '../support/collections.js';
import type { CtyType } from '../support/wire/cty.js';
import { type ModuleFolder, sitesOf } from './tree.js';

export interface Variable {
  readonly name: string;
  readonly type: CtyType;
  /** Undefined for a required variable. */
  readonly fallback: Expression | undefined;
  readonly sensitive: boolean;
  readonly ephemeral: boolean;
}

const VARIABLES = new WeakMap<ModuleFolder, readonly Variable[]>();

/** A folder's variables, with overrides applied. */
export function variablesOf(folder: ModuleFolder): readonly Variable[] {
  return remember(VARIABLES, folder, () => readVariables(folder));
}

function readVariables(folder: ModuleFolder): Variable[] {
  const declarations = groupBy(
    sitesOf(folder, 'variable').flatMap(({ file, block }) => (isTestFile(file.name) ? [] : block)),
    (block) => block.labels[0] ?? '',
  );
  return [...declarations].map(([name, blocks]) => {
    const last = (argument: string): Expression | undefined =>
      blocks.flatMap((block) => attributeOf(block, argument) ?? []).at(-1)?.value;
    const isSet = (argument: string): boolean => /^"?true"?$/.test(last(argument)?.text ?? '');
    // 0.11 allows a map's default to be written as a block.
    const blockDefault = blocks.some((block) => blocksOf(block, 'default').length > 0)
      ? scanExpression('{}')
      : undefined;
    return {
      name,
      type: readType(last('type')),
      fallback: last('default') ?? blockDefault,
      sensitive: isSet('sensitive') || isSet('ephemeral'),
      ephemeral: isSet('ephemeral'),
    };
  });
}

/** What a folder writes for `local.NAME`, or as the default of `var.NAME`, overrides last. */
export function definitionsOf(reference: string, files: readonly HclFile[]): Expression[] {
  const [, scope, name = ''] = /^(local|var)\.([\w-]+)$/.exec(reference) ?? [];
  const blocks = scope ? files.flatMap((file) => blocksOf(file, scope === 'var' ? 'variable' : 'locals')) : [];
  const own = blocks.filter(({ labels }) => scope === 'local' || labels[0] === name);
  return own.flatMap((block) => attributeOf(block, scope === 'var' ? 'default' : name)?.value ?? []);
}

function readType(expression: Expression | undefined): CtyType {
  // 0.11 and JSON both put the type in a string.
  if (expression?.kind === 'literal' && typeof expression.value === 'string')
    return readType(scanExpression(expression.value));
  if (expression?.kind !== 'call') {
    const word = expression?.text.trim();
    if (word === 'list' || word === 'map') return [word, 'string'];
    return word === 'string' || word === 'number' || word === 'bool' ? word : 'dynamic';
  }
  const {
    name,
    items: [inner],
  } = expression;
  if (name === 'list' || name === 'set' || name === 'map') return [name, readType(inner)];
  if (name === 'tuple' && inner?.kind === 'tuple') return ['tuple', inner.items.map(readType)];
  if (name !== 'object' || inner?.kind !== 'object') return 'dynamic';
  const isOptional = (value: Expression): value is Expression & { kind: 'call' } =>
    value.kind === 'call' && value.name === 'optional';
  const fields = Object.fromEntries(
    inner.items.map(({ name: key, value }) => [key, readType(isOptional(value) ? value.items[0] : value)]),
  );
  const optional = inner.items.filter(({ value }) => isOptional(value)).map((item) => item.name);
  return optional.length > 0 ? ['object', fields, optional] : ['object', fields];
}
