import { type Candidates, generateAs, type Hint, shaped, sized } from './hint.js';
import { matching } from './matching.js';

/** By the words of an error: the name of a generated value that may suit it. */
const FORMATS: readonly (readonly [RegExp, string])[] = [
  [/\bARN\b/i, 'role_arn'],
  [/\bCIDR\b/i, 'cidr_block'],
  [/\bIP(v4)?\b/, 'ip_address'],
  [/\b[UG]UID\b/i, 'uuid'],
  [/\bUR[LI]\b/i, 'url'],
  [/\b(JSON|YAML)\b/i, 'json'],
  [/\bbase64\b/i, 'base64'],
  [/\be-?mail\b/i, 'email'],
  [/\bRFC ?3339\b/, 'timestamp'],
  [/\bPEM\b/, 'certificate'],
  [/\bssh\b/i, 'ssh_public_key'],
  [/\b(domain|DNS|hostname)\b/i, 'domain_name'],
];
const SHAPES: readonly (readonly [RegExp, string])[] = [
  [/string (is )?required|string template/, 'string'],
  [/number (is )?required/, 'number'],
  [/bool (is )?required|of type bool/, 'bool'],
  [/(map|object)( of .*)? (is )?required|(must be|requires) a map|have map or object/, 'map'],
  [/(list|set|tuple)( of .*)? (is )?required|non-iterable|iterable collection|must be a (list|set)/, 'list'],
];
const AZURE_ID = '/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/mock/providers/Microsoft.Mock';
const CHOICES =
  /(?:one of(?! \S+ (?:must|can) be)|(?:valid|allowed|possible|supported|accepted) (?:values|options|types)(?: are)?)[:\s]+(?:the following[\w\s]*:\s*)?(\[[^\]]*\]|[^\n]*)/i;
const BOUND =
  /(?:range|between|at least|at most|no more than|(?:less|greater|longer|shorter|more) than|minimum|maximum|exceed)\D{0,20}?(-?\d+(?:\.\d+)?)(?:\)?\s*(?:-|and|to)\s*\(?(\d+))?/gi;
const PATTERN = /(?:regular expression|regexp?|pattern|must match)[:\s(]*(?:"((?:[^"\\]|\\.)+)"|'?(\^\S+\$))/i;

/** What a provider's validator, a rule's message or a variable's description says of a value. */
export async function readMessage(message: string): Promise<Hint[]> {
  const found: Candidates[] = [];
  const choices = CHOICES.exec(message)?.[1]
    ?.replace(/,? (got|but|received)\b.*/, '')
    .match(/(?<=["'`])[^\s"'`,][^"'`]*(?=["'`])|(?<!["'`\w])\w[\w./:*-]*(?<!\.)/g);
  if (choices) found.push(() => choices.slice(0, 4));
  const azureId = /^\s*>?\s*(\/(?:subscriptions|providers)\/\S+)/m.exec(message.replace(/matched[^>]*>/, '\n'))?.[1];
  if (azureId) found.push(() => [azureId]);
  // No host is contacted, and the ranges that are kept for examples count as reserved.
  if (/RFC ?(5735|1918)|public IP/i.test(message)) found.push(() => ['15.0.0.1']);
  if (/\bduration\b/i.test(message)) found.push(() => [/ISO ?8601/.test(message) ? 'PT10M' : '10m']);
  if (/JSON (array|list)/i.test(message)) found.push(() => ['[]']);
  const element = /ID was missing the [`']?(\w+)/.exec(message)?.[1];
  if (element) found.push(({ value }) => [`${value}/${element}/mock`]);
  else if (/parsing Azure ID/.test(message)) found.push(() => [AZURE_ID]);
  const [, quoted, bare] = PATTERN.exec(message) ?? [];
  if (quoted ?? bare) found.push(() => matching(quoted?.replaceAll('\\\\', '\\') ?? bare ?? ''));
  const bounds = [...message.matchAll(BOUND)].flatMap(([, least, most]) =>
    most ? [Number(least), Number(most)] : [0, 1, -1].map((step) => Number(least) + step),
  );
  const isLength = /length|characters|long|items|elements/i.test(message);
  found.push((slot) =>
    isLength && typeof slot.value !== 'number' ? bounds.flatMap((length) => sized(length)(slot)) : bounds,
  );
  for (const [pattern, shape] of SHAPES) if (pattern.test(message)) found.push(shaped(shape));
  for (const [pattern, name] of FORMATS)
    if (pattern.test(message)) found.push((slot) => [generateAs(name, 'string', slot)]);
  return found.map((values) => ({ values }));
}

/** The values that a text gives as examples. */
export function readExamples(text: string): Hint {
  const examples = [...text.matchAll(/(["'`])([^\s"'`]+)\1|\b(?:e\.g\.|such as|example:)[,:\s]+([\w./:-]*\w)/gi)];
  return {
    values: ({ value }) =>
      (value !== null && typeof value === 'object' ? [] : examples)
        .slice(0, 3)
        .map(([, , quoted, bare]) => quoted ?? bare ?? ''),
  };
}
