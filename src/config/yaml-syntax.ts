import type { YAMLError } from 'yaml';

// YAML gives these first characters a meaning of their own, and they are how constraints and globs begin.
const UNQUOTED_CONSTRAINT = /(?:^\s*-\s+|:\s+|\[\s*|,\s*)((?:>=?|!=)\s*v?\d[\w.-]*(?:\s*,\s*[<>=!~]+\s*v?\d[\w.-]*)*)/;
const UNQUOTED_STAR = /(?:^|[\s[{,])(\*(?:[*/.][^\s:,\]}]*)?)(?=$|[\s:,\]}])/;

/** Says how to write a line that YAML refuses, when it holds a constraint or a glob with no quotes. */
export function suggestQuotes(line: string): string | undefined {
  const unquoted = line.replace(/"[^"]*"|'[^']*'|(?:^|\s)#.*/g, '');
  const text = (UNQUOTED_CONSTRAINT.exec(unquoted) ?? UNQUOTED_STAR.exec(unquoted))?.[1];
  return text && `YAML needs quotes around text that starts with ${text[0]}. Write "${text}".`;
}

export function explainSyntaxError(error: YAMLError, line: string): string {
  if (error.code === 'TAB_AS_INDENT' || /^ *\t/.test(line))
    return 'YAML does not allow tabs for indentation. Use spaces.';
  if (line.includes('\u00A0')) return 'this line has a no-break space, which YAML reads as text. Use a plain space.';
  if (line.startsWith('```')) return 'this is a Markdown code fence. Remove it.';
  if (error.code === 'MULTIPLE_DOCS') return 'a second YAML document starts here. The file must hold only one.';
  if (error.code === 'NON_STRING_KEY' && !line.includes('*')) return 'a key must be plain text.';
  return suggestQuotes(line) ?? `not valid YAML: ${error.message}`;
}
