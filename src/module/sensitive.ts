import { allAttributes, attributeOf, blocksOf, constantOf } from '../hcl/query.js';
import { scanExpression } from '../hcl/scan.js';
import type { Block, Expression } from '../hcl/syntax.js';
import type { Json } from '../support/json.js';
import { namesSecret } from '../support/secrets.js';
import { callsTo, type ModuleFolder, type ModuleTree, sitesOf } from './tree.js';
import { definitionsOf, variablesOf } from './variables.js';

export interface Sensitive {
  readonly names: ReadonlySet<string>;
  /** The values that the module's own code gives them. */
  readonly values: readonly Json[];
}

/**
 * The variables that are marked sensitive, what is passed to `sensitive()`, and the secrets of providers and
 * connections. `isMarked` adds the arguments that a schema marks. Each is traced back through plain `var.x` and
 * `local.x` references.
 */
export function findSensitive(tree: ModuleTree, isMarked?: (block: Block, argument: string) => boolean): Sensitive {
  const names = new Set<string>();
  const values: Json[] = [];
  const seen = new Set<Expression>();
  const follow = (folder: ModuleFolder, value: Expression): void => {
    if (seen.has(value)) return;
    seen.add(value);
    const [, reference, scope, name = ''] = /^(?:"\$\{)?((var|local)\.([\w-]+))(?:\}")?$/.exec(value.text) ?? [];
    if (scope === 'var') add(folder, name);
    else if (reference) for (const definition of definitionsOf(reference, folder.files)) follow(folder, definition);
    else values.push(constantOf(value) ?? null);
  };
  const add = (folder: ModuleFolder, name: string): void => {
    names.add(name);
    const fallback = variablesOf(folder).find((variable) => variable.name === name)?.fallback;
    if (fallback) follow(folder, fallback);
    for (const { caller, call } of callsTo(tree, folder))
      for (const { value } of call.blocks.flatMap(({ block }) => attributeOf(block, name) ?? [])) follow(caller, value);
  };
  for (const folder of tree.folders) {
    if (isMarked) {
      for (const { block } of sitesOf(folder, 'resource', 'data', 'ephemeral'))
        for (const { name, value } of allAttributes(block)) if (isMarked(block, name)) follow(folder, value);
      continue;
    }
    for (const { name, sensitive } of variablesOf(folder)) if (sensitive) add(folder, name);
    const logins = [
      ...sitesOf(folder, 'provider', 'terraform').map(({ block }) => block),
      ...sitesOf(folder, 'resource').flatMap(({ block }) =>
        [block, ...blocksOf(block, 'provisioner')].flatMap((some) => blocksOf(some, 'connection')),
      ),
    ];
    for (const { name, value } of logins.flatMap(allAttributes))
      if (namesSecret(name) && !/_(file|path)s?$/.test(name)) follow(folder, value);
    for (const [, inner = ''] of folder.files.flatMap(({ text }) => [
      ...text.matchAll(/(?<!\w)sensitive\(\s*("(?:[^"\\\n]|\\.)*")\s*\)/g),
    ])) {
      const value = scanExpression(inner);
      if (value) follow(folder, value);
    }
  }
  return { names, values };
}
