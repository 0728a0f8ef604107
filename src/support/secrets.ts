import { remember } from './collections.js';
import { createPhraseFinder, createSubstringTest, type Match } from './text-search.js';

export const MASK = '(sensitive)';
/** Shorter text turns up by chance, and masking it would garble a report while showing what it is. */
export const SHORTEST_SECRET = 4;

const SHORTEST_BARE_PART = 6;
const SHORTEST_TOKEN_PART = 12;
/** Terraform shows the lines that an error lies in, and those of a variable file hold values that we may not know. */
const QUOTED_VALUES = /^( *on (?:.*\.tfvars\S*|<value for var\..*>) line \d+.*:\n)((?: *\d+:.*(?:\n|$))+)/gm;
const WORD = /[^\s"'`(),:;=[\]{}<>]*[^\s"'`(),:;=[\]{}<>.]/g;
const QUOTED_OR_WORD = new RegExp(`"((?:[^"\\\\\\n]|\\\\.)*)"|${WORD.source}`, 'g');
const ORDINARY_WORD = /^[A-Z]?[a-z_]+$/;
/** A reference, a Terraform file or one of the tools. */
const NAME_IN_CODE = /^[a-z][a-z\d_]*(\.[a-z_][a-z\d_-]*)+$|\.(tf|tofu|tfvars|hcl)(\.json)?$|^OpenTofu$/;
/** In quotes, but for the name of a function's parameter; a provisioner's command; scp's path; a provider's "got …". */
const REPEATED_VALUE =
  /"(?:\w+" parameter|((?:[^"\\]|\\.)*)")|running command '([\s\S]*)':|\bscp: (.*):|\bgot:? ([^"\n].*)/g;

export type Mask = (text: string) => string;

/**
 * The one place that masks. It finds each secret as it is written, escaped, wrapped over lines or in base64. It also
 * finds a part of one that stands alone, in any letter case, if that is in quotes or is unlike an ordinary word.
 * Text that also appears in `publicText` is not masked.
 */
export function createMasker(secrets: readonly string[], publicText = '', shortestPart = SHORTEST_SECRET): Mask {
  const hideValues: Mask = (text) =>
    text.replace(QUOTED_VALUES, (_, head: string, lines: string) => head + lines.replace(/:.*/g, `: ${MASK}`));
  if (secrets.length === 0) return hideValues;
  const { findForms, holdsPart } = remember(INDEXES, secrets, () => indexSecrets(secrets));
  const answers = new Map<string, boolean>();
  const isPrivate = (text: string): boolean => remember(answers, text, () => !publicText.includes(text));
  const isPart = (text: string, shortest: number): boolean =>
    text.length >= Math.max(shortest, shortestPart) && holdsPart(text.toLowerCase()) && isPrivate(text);
  const maskWord: Mask = (word) => (!ORDINARY_WORD.test(word) && isPart(word, SHORTEST_BARE_PART) ? MASK : word);
  const maskParts: Mask = (text) =>
    text.replace(QUOTED_OR_WORD, (found, quoted: string | undefined) => {
      if (quoted === undefined) return maskWord(found);
      return isPart(quoted, SHORTEST_SECRET) ? `"${MASK}"` : found.replace(WORD, maskWord);
    });
  return (given) => {
    const text = hideValues(given);
    const pieces: string[] = [];
    let copied = 0;
    for (const { start, end, phrase } of findForms(text)) {
      if (!isPrivate(phrase)) continue;
      // Secrets that overlap get one mask.
      if (start >= copied) pieces.push(text.slice(copied, start));
      copied = Math.max(copied, end);
    }
    return [...pieces, text.slice(copied)].map(maskParts).join(MASK);
  };
}

/** A long token holds short words by chance, and masking those would make a report depend on the token. */
export function createTokenMasker(tokens: readonly string[]): Mask {
  return createMasker(tokens, '', SHORTEST_TOKEN_PART);
}

interface SecretIndex {
  readonly findForms: (text: string) => Match[];
  readonly holdsPart: (lowerCase: string) => boolean;
}

/** A state has tens of thousands of values, and each side of an upgrade masks them. */
const INDEXES = new WeakMap<readonly string[], SecretIndex>();

function indexSecrets(secrets: readonly string[]): SecretIndex {
  const forms = [...new Set(secrets.flatMap(formsOf))];
  const embedded = secrets.flatMap((secret) => (secret.length >= SHORTEST_BARE_PART ? embeddedFormsOf(secret) : []));
  return {
    findForms: createPhraseFinder([...forms, ...embedded]),
    holdsPart: createSubstringTest(forms.join('\0').toLowerCase()),
  };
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

/** Base64 encodes three bytes at a time, so inside a longer text a secret has one of three spellings. */
function embeddedFormsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  return [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString('base64')
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
}

/** The parts of an error message that may repeat a value: what is in quotes, and the words that are not ordinary ones. */
export function findRepeatedValues(message: string): string[] {
  const quoted = [...message.matchAll(REPEATED_VALUE)].flatMap((match) => match.slice(1).filter(Boolean));
  const words = (message.match(WORD) ?? []).filter(
    (word) => word.length >= SHORTEST_BARE_PART && !ORDINARY_WORD.test(word) && !NAME_IN_CODE.test(word),
  );
  return [...quoted, ...words].filter((text) => text.length >= SHORTEST_SECRET && !text.includes(MASK));
}

/** Where no schema tells, a name may be all there is to go by. */
export function namesSecret(name: string): boolean {
  return /^sensitive_|(^|[^a-z])(password|passphrase|secret|token|(private|api)[_-]?key)s?($|[^a-z])/.test(
    name.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase(),
  );
}

/** Whether a name stands for a secret itself, and not for something about one, as `secret_arn` does. */
export function endsInSecret(name: string): boolean {
  return namesSecret(name) && /(password|passphrase|secret|token|key)$/i.test(name);
}
