import { remember } from './collections.js';

export const MASK = '(sensitive)';
/** Shorter text turns up by chance, and masking it would garble a report while showing what it is. */
export const SHORTEST_SECRET = 4;

const SHORTEST_BARE_PART = 6;
/** Terraform shows the lines that an error lies in, and those of a variable file hold values that we may not know. */
const QUOTED_VALUES = /^( *on (?:.*\.tfvars\S*|<value for var\..*>) line \d+.*:\n)((?: *\d+:.*(?:\n|$))+)/gm;
const WORD = /[^\s"'`(),:;=[\]{}<>]*[^\s"'`(),:;=[\]{}<>.]/g;
const QUOTED_OR_WORD = new RegExp(`"((?:[^"\\\\\\n]|\\\\.)*)"|${WORD.source}`, 'g');

export type Mask = (text: string) => string;

/**
 * The one place that masks. It finds each secret as it is written, escaped, wrapped over lines or in base64, and a part
 * of one that stands alone, in any case: in quotes, or else unlike an ordinary word. Parts of `open` are no secret.
 */
export function createMasker(secrets: readonly string[], open = ''): Mask {
  const forms = [...new Set(secrets.flatMap(formsOf).map((form) => form.trim()))]
    .filter((form) => form !== '')
    .sort((a, b) => b.length - a.length);
  const hideValues: Mask = (text) =>
    text.replace(QUOTED_VALUES, (_, head: string, lines: string) => head + lines.replace(/:.*/g, `: ${MASK}`));
  if (forms.length === 0) return hideValues;
  const [whole, parts] = [new Map<string, RegExp>(), new Map<string, boolean>()];
  const all = forms.join('\0').toLowerCase();
  const isPart = (text: string, shortest: number): boolean =>
    text.length >= shortest && remember(parts, text, () => all.includes(text.toLowerCase()) && !open.includes(text));
  const maskWord: Mask = (word) => (!/^[A-Z]?[a-z_]+$/.test(word) && isPart(word, SHORTEST_BARE_PART) ? MASK : word);
  const patternOf = (form: string): RegExp =>
    new RegExp(form.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s+'), 'g');
  return (text) =>
    forms
      .filter((form) => text.includes(form.split(/\s/, 1)[0] ?? '') && !open.includes(form))
      .reduce(
        (pieces, form) => pieces.flatMap((piece) => piece.split(remember(whole, form, () => patternOf(form)))),
        [hideValues(text)],
      )
      .map((piece) =>
        piece.replace(QUOTED_OR_WORD, (found, quoted: string | undefined) =>
          quoted === undefined
            ? maskWord(found)
            : isPart(quoted, SHORTEST_SECRET)
              ? `"${MASK}"`
              : found.replace(WORD, maskWord),
        ),
      )
      .join(MASK);
}

function formsOf(secret: string): string[] {
  const json = JSON.stringify(secret).slice(1, -1);
  return [
    secret,
    json,
    // As `jsonencode` has it.
    json.replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`),
    ...(secret.length >= SHORTEST_BARE_PART
      ? [Buffer.from(secret).toString('base64'), new URLSearchParams({ '': secret }).toString().slice(1)]
      : []),
    ...secret.split('\n').filter((line) => line.trim().length >= 8),
  ];
}

/** Where no schema tells, a name may be all there is to go by. */
export function namesSecret(name: string): boolean {
  return /^sensitive_|(^|[^a-z])(password|passphrase|secret|token|(private|api)[_-]?key)s?($|[^a-z])/.test(
    name.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase(),
  );
}
