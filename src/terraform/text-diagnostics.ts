import { isFromRule, type RawDiagnostic, toDiagnostic } from './diagnostics.js';

const HEADING = /^(Error|Warning): /gm;
/** The object, the position, the quoted source lines and their values, and the empty line that ends them. */
const SNIPPET =
  /^(?: {2}with (?<address>.*),(?:\n|$))?(?: {2}on (?<file>.*?) line (?<line>\d+)(?:, in .*)?:(?:\n.+)*(?:\n\n {2}The deprecation originates .*)?\n{0,2})?/;
const SNIPPET_START = /\n\n(?= {2}(?:with .*,|on .* line \d+.*:)$)/m;
const POSITION_AFTER_HEADING = /^.*\n\n(?: {2}with .*,\n)? {2}on .* line \d+.*:\n/;
const SIMILAR = /^\(and (one|\d+) more similar warnings? elsewhere\)$/m;
/** A warning runs on into the command's ordinary output, at times with no empty line between. */
const AFTER_WARNING =
  /^(?:Success! |(?:Terraform|OpenTofu) has been successfully |\S+: (?:Reading|Refreshing state|Opening)\.\.\.|\(and \w+ more similar )/m;

/** Reads the `-no-color` text of 0.12 and later, for a command that ran without `-json`. */
export function readTextDiagnostics(output: string): RawDiagnostic[] {
  const starts: number[] = [];
  for (const { index } of output.matchAll(HEADING)) {
    const previous = starts.at(-1);
    if (previous === undefined || startsDiagnostic(output.slice(previous, index), output.slice(index)))
      starts.push(index);
  }
  return starts.flatMap((start, index) => readOne(output.slice(start, starts[index + 1])));
}

/** A message can have a line that starts with "Error: " too. Tells it from a heading by the layout around it. */
function startsDiagnostic(previous: string, rest: string): boolean {
  const { summary, line, detail } = splitParts(previous);
  if (line === undefined) return true;
  // One empty line after the snippet leads to the detail. Two lead to the next diagnostic.
  if (detail === '' || !previous.endsWith('\n\n')) return false;
  // Terraform prints diagnostics without a position first, so one that follows a module's own message has a position.
  return !isFromRule({ summary }) || POSITION_AFTER_HEADING.test(rest);
}

interface Parts {
  readonly summary: string;
  readonly detail: string;
  readonly address?: string;
  readonly file?: string;
  readonly line?: string;
}

function splitParts(text: string): Parts {
  const body = text.replace(/^\w+: /, '');
  const start = SNIPPET_START.exec(body);
  if (!start) return { summary: body, detail: '' };
  const rest = body.slice(start.index + start[0].length);
  const snippet = SNIPPET.exec(rest);
  return { summary: body.slice(0, start.index), detail: rest.slice(snippet?.[0].length), ...snippet?.groups };
}

function readOne(text: string): RawDiagnostic[] {
  const isWarning = text.startsWith('Warning');
  const similar = isWarning ? SIMILAR.exec(text)?.[1] : undefined;
  const { line, ...parts } = splitParts(isWarning ? (text.split(AFTER_WARNING)[0] ?? '') : text);
  const found = toDiagnostic({ ...parts, severity: isWarning ? 'warning' : 'error', line: Number(line) });
  return found.map((diagnostic) => ({ ...diagnostic, ...(similar && { similar: Number(similar) || 1 }) }));
}
