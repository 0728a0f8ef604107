import { join } from 'node:path';
import { allAttributes, attributeOf, blocksOf, constantOf } from '../hcl/query.js';
import { scanExpression } from '../hcl/scan.js';
import type { Block, Expression } from '../hcl/syntax.js';
import type { Json } from '../support/json.js';
import { namesSecret } from '../support/secrets.js';
import { WRITTEN_OUT } from './files/reads.js';
import { callsTo, type ModuleFolder, type ModuleTree, sitesOf } from './tree.js';
import { definitionsOf, variablesOf } from './variables.js';

export interface Sensitive {
  readonly names: ReadonlySet<string>;
  /** The values that the module's own code gives them. */
  readonly values: readonly Json[];
  /** The files that they are read from, where the code spells out the path. */
  readonly files: readonly string[];
}

/** The start of an expression that gives a file's content, such as `trimspace(file(`. */
const WHOLE_FILE = /^(?:"\$\{)?(?:\w+\(\s*)*file(?:base64)?\(\s*/;

/**
 * The variables that are marked sensitive, what is passed to `sensitive()`, and the secrets of providers and
 * connections. `isMarked` adds the arguments that a schema marks. Each is traced back through plain `var.x` and
 * `local.x` references.
 */
export function findSensitive(tree: ModuleTree, isMarked?: (block: Block, argument: string) => boolean): Sensitive {
  const names = new Set<string>();
  const values: Json[] = [];
  const files: string[] = [];
  const addFile = (folder: ModuleFolder, argument: string): void => {
    const [, base, path] = WRITTEN_OUT.exec(argument) ?? [];
    if (path !== undefined) files.push(join((base === 'module' ? folder : tree.root).dir, path));
  };
  const seen = new Set<Expression>();
  const follow = (folder: ModuleFolder, value: Expression): void => {
    if (seen.has(value)) return;
    seen.add(value);
    const [, reference, scope, name = ''] = /^(?:"\$\{)?((var|local)\.([\w-]+))(?:\}")?$/.exec(value.text) ?? [];
    if (scope === 'var') add(folder, name);
    else if (reference) for (const definition of definitionsOf(reference, folder.files)) follow(folder, definition);
    else if (WHOLE_FILE.test(value.text)) addFile(folder, value.text.replace(WHOLE_FILE, ''));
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
    for (const { name, sensitive } of variablesOf(folder))
      if (sensitive || folder.unit?.secretInputs.includes(name)) add(folder, name);
    for (const { block } of sitesOf(folder, 'data'))
      if (block.labels[0] === 'local_sensitive_file') addFile(folder, attributeOf(block, 'filename')?.value.text ?? '');
    for (const { text } of folder.files)
      for (const { 0: call, index } of text.matchAll(/(?<!\w)sensitive\(\s*/g)) {
        const argument = text.slice(index + call.length);
        if (WHOLE_FILE.test(argument)) addFile(folder, argument.replace(WHOLE_FILE, ''));
      }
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
  return { names, values, files };
}
