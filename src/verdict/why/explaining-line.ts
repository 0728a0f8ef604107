import type { Diagnostic } from '../../model/diagnostic.js';
import { isFromRule } from '../../terraform/diagnostics.js';
import { shorten, splitSentences, withoutFullStop } from './sentences.js';

const PANIC = /\b(?:panic|fatal error): .*/;
const CHECKED_BY = /This was checked by the validation rule at [^\n]*$/;

/** A position, a quoted line of code, a value in it, or the expression that 0.11 quotes. */
const CONTEXT = /^(?:[│├|]|with \S+(?: as .*|,)$|on \S+ line \d+|\d+: |\$\{)/;

/** Sentences that are the same whatever the cause. */
const BOILERPLATE = [
  /^(?:Please |Refer to |For more information|See |To work around this|Alternatively, )/,
  /^This is (?:always )?(?:an? (?:bug|error|issue)) (?:in|with) /,
  /^An unexpected error (?:was encountered|occurred)[^:]*\.$/,
  /^The plugin logs may contain/,
  /^\d+ errors?(?:\(s\))? occurred:$/,
  /^To reduce the risk of accidentally exporting|^If you do intend to export this data|^sensitive = true$/,
];

/** Words that lead up to the cause, or that trail after it. */
const PADDING = [
  /^(?:[*-] |(?:Original )?Error: |Error during operation: |Upload failed: |Failed to upload script: )/,
  /^The given "\w+" argument value is unsuitable: /,
  /^When (?:expanding the plan for|applying changes to) .*?, (?=provider ")/,
  / declared at \S+:\d+,[\d,-]+/,
  /, (?:and )?so (?:Terraform|OpenTofu) cannot .*/,
];

/** The one line of an error's detail that says what is wrong, or '' where the summary says it all. */
export function explainingLine(error: Diagnostic): string {
  const { summary, detail } = error;
  if (isFromRule(error)) return shorten(detail.replace(CHECKED_BY, ''));
  const panic = PANIC.exec(detail)?.[0];
  if (panic) return shorten(panic);

  const sentences = detail
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => !CONTEXT.test(line))
    .flatMap(splitSentences)
    .filter((sentence) => !BOILERPLATE.some((pattern) => pattern.test(sentence)))
    .map((sentence) => PADDING.reduce((text, pattern) => text.replace(pattern, ''), sentence))
    .filter((sentence) => withoutFullStop(sentence).toLowerCase() !== withoutFullStop(summary).toLowerCase());
  const [first = '', second] = sentences;
  const goesOn = second !== undefined && (first.endsWith(':') || second.startsWith('Did you mean'));
  return shorten(withoutFullStop(goesOn ? `${first} ${second}` : first));
}
