import type { JsonObject } from '../../support/json.js';
import { generateAs } from '../hint.js';
import type { TracedError } from '../traced-error.js';
import { predict } from './evaluate.js';
import { type Argument, inspectSite, type Site } from './sites.js';
import type { Subject } from './subject.js';
import { ANY, isList, type Path, partAt, type Value } from './value.js';

/** An argument with its predicted value. For a list, `path` leads to an element and `value` is that. */
export interface Evaluated extends Argument {
  readonly site: Site;
  readonly whole: Value | undefined;
  readonly path: Path;
  readonly value: Value | undefined;
}

/** What we generate where a name suggests no format. */
export const PLAIN_TEXT = /^mock[0-9a-f]*$/;

/** The arguments and `dynamic` blocks of some sites, for each of their first instances. */
export function listArguments(subject: Subject, sites: readonly Site[], vars: JsonObject): Evaluated[] {
  const root = subject.scopeWith(vars);
  const found: (Argument & { site: Site })[] = [];
  for (const site of sites) inspectSite(site, root, (argument) => found.push({ ...argument, site }));
  return found.map((argument) => {
    const whole = predict(argument.node, argument.scope);
    const path: Path = isList(whole) && !argument.isBlock ? [ANY] : [];
    return { ...argument, whole, path, value: partAt(whole, path) };
  });
}

/** A value in the format that an argument's name suggests. Undefined where it suggests none. */
export function formatFor({ name, site }: Evaluated, { style }: Subject): string | undefined {
  const owner = site.declaration.kind === 'block' ? (site.declaration.block.labels[0] ?? '') : '';
  const [value] = generateAs(name, ['list', 'string'], { ...style, owner }) as string[];
  return value === undefined || PLAIN_TEXT.test(value) ? undefined : value;
}

/** The sites of the block that an error lies in. A module that is called twice has two. */
export function sitesOfError({ site }: TracedError, { sites }: Subject): Site[] {
  return sites.filter(({ declaration }) => declaration.kind === 'block' && declaration.block === site?.block);
}

/** The arguments that an error is about: first those whose value it quotes, then that of its line, then those that it names. */
export function findArgumentsOf(error: TracedError, subject: Subject, vars: JsonObject): Evaluated[] {
  const { diagnostic, message } = error;
  const line = diagnostic.line ?? 0;
  const words = new Set(message.toLowerCase().split(/\W+/));
  const rankOf = ({ name, line: first, endLine, value, isBlock }: Evaluated): number => {
    const isQuoted = typeof value === 'string' && value.length > 4 && message.includes(value);
    return Number(isQuoted) * 4 + Number(!isBlock && first <= line && line <= endLine) * 2 + Number(words.has(name));
  };
  return listArguments(subject, sitesOfError(error, subject), vars)
    .filter(rankOf)
    .sort((a, b) => rankOf(b) - rankOf(a));
}
