import { attributeOf, blocksOf } from '../hcl/query.js';
import type { Expression, HclFile } from '../hcl/syntax.js';
import type { MockedValue } from '../module/tree.js';

/** An expression, and the input that it sets. Without one it may set any. */
export interface InputPart {
  readonly input?: string;
  readonly text: string;
}

const LOCAL = /\blocals?\.([\w-]+)/g;
/** `--terragrunt-quiet` is how a command's output is kept out of Terragrunt's own log. */
const READS_SECRET = /\bsops_decrypt_file\s*\(|\brun_cmd\s*\(\s*(?:"--terragrunt-[\w-]+",\s*)*"--terragrunt-quiet"/;
const EMPTY_DEFAULT = /\bget_env\(\s*"(\w+)"\s*,\s*""\s*\)/g;

/** The parts of a file's `inputs`, as far as it spells out their names. */
export function listInputParts(file: HclFile): InputPart[] {
  const split = (expression: Expression): InputPart[] => {
    if (expression.kind === 'call' && expression.name === 'merge') return expression.items.flatMap(split);
    if (expression.kind !== 'object') return [{ text: expression.text }];
    return expression.items.map(({ name, value: { text } }) =>
      /^[\w-]+$/.test(name) ? { input: name, text } : { text },
    );
  };
  const written = attributeOf(file, 'inputs')?.value;
  return written ? split(written) : [];
}

/** The expressions that an input may come from, through the locals of any of these files. */
export function traceInput(name: string, files: readonly HclFile[]): string {
  const parts = files.flatMap(listInputParts);
  const named = parts.filter(({ input }) => input === name);
  const unnamed = parts.filter(({ input }) => input === undefined);
  // Another file's locals are often merged in whole.
  const texts = new Set(
    [...named, ...unnamed].map(({ text }) => text).concat(unnamed.length > 0 ? `local.${name}` : []),
  );
  const locals = files.flatMap((file) => blocksOf(file, 'locals')).flatMap(({ attributes }) => attributes);
  for (const text of texts)
    for (const [, read] of text.matchAll(LOCAL))
      for (const local of locals) if (local.name === read) texts.add(local.value.text);
  return [...texts].join('\n');
}

export function readsSecret(traced: string): boolean {
  return READS_SECRET.test(traced);
}

/** An empty default mostly stands for a variable that the real run sets, so that it is unset is our assumption. */
export function findUnsetVariables(traced: string, passed: Readonly<Record<string, string>>): MockedValue[] {
  const names = new Set([...traced.matchAll(EMPTY_DEFAULT)].map(([, name = '']) => name));
  return [...names].flatMap((name) =>
    Object.hasOwn(passed, name) ? [] : { name: `get_env("${name}")`, variable: name },
  );
}
