/**
 * A command line as a login shell splits it. An operator such as `;` in a path is an error, as what follows it is not
 * a command.
 */
export type ShellWords = { readonly words: readonly string[] } | { readonly error: string };

/** Stands for what a variable or a command gives on a machine that we do not know. */
const UNKNOWN = '…';
const EXPANSION = /\$\{[^}]*\}|\$\([^)]*\)|`[^`]*`|\$(?:[A-Za-z_]\w*|[\d$?@*#!-])/;
const PIECE = new RegExp(
  `'([^']*)'|"((?:\\\\.|[^"\\\\])*)"|\\\\(.)|(${EXPANSION.source})|(\\s+)|([;&|<>"'\`()])|(.)`,
  'gs',
);
const IN_QUOTES = new RegExp(`\\\\([$\`"\\\\])|${EXPANSION.source}`, 'g');

export function homeOf(user: string): string {
  return user === 'root' ? '/root' : `/home/${user}`;
}

/** Splits, unquotes and expands as a POSIX shell does. Nothing is run. */
export function splitWords(line: string, user: string): ShellWords {
  const known: Readonly<Record<string, string>> = { HOME: homeOf(user), PWD: homeOf(user), USER: user, LOGNAME: user };
  const expand = (text: string): string => known[text.replace(/^\$\{?|\}$/g, '')] ?? UNKNOWN;
  const words: (string | undefined)[] = [undefined];
  let tilde = 0;
  for (const match of line.trim().matchAll(PIECE)) {
    const [, single, double, escaped, expansion, space, stray, plain] = match;
    const isFirst = words.at(-1) === undefined;
    if (stray) return { error: `syntax error near unexpected token \`${stray}'` };
    if (isFirst && plain === '#') break;
    if (space) words.push(undefined);
    if (space || tilde-- > 0) continue;
    const [prefix, owner] = (isFirst && /^~([\w-]*)(?=\/|\s|$)/.exec(match.input.slice(match.index))) || [];
    tilde = (prefix?.length ?? 1) - 1;
    const text = prefix
      ? homeOf(owner || user)
      : (single ??
        escaped ??
        plain ??
        double?.replace(IN_QUOTES, (whole, kept) => kept ?? expand(whole)) ??
        expand(expansion ?? ''));
    words.push((words.pop() ?? '') + text);
  }
  return { words: words.filter((word) => word !== undefined) };
}
