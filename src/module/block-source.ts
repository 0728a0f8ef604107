import { allAttributes } from '../hcl/query.js';
import type { Attribute, Expression } from '../hcl/syntax.js';
import { MASK, type Mask, namesSecret } from '../support/secrets.js';
import type { BlockSite } from './tree.js';

const MOST_LINES = 60;
const MOST_CHARACTERS = 4000;
/** What decides whether the block is planned, which is what a reader has come to see. */
const SWITCHES = ['count', 'for_each'];

/**
 * The start of a block's text, fit for a report. `mask` knows the scenario's secrets, but not which arguments a schema
 * marks sensitive. So a text is also hidden wherever the name of its argument or of the resource type suggests a secret.
 */
export function quoteBlock({ file, block }: BlockSite, mask: Mask): string {
  const isSecretType = /sensitive/.test(block.labels[0] ?? '') || namesSecret(block.labels[0] ?? '');
  const hidden = allAttributes(block)
    .filter(({ name }) => !SWITCHES.includes(name))
    .flatMap((attribute) => findSecretValues(attribute, isSecretType))
    .sort((a, b) => a.start - b.start);
  let text = '';
  let copied = block.start;
  for (const { start, end } of hidden) {
    // The line breaks stay, so that the lines after it keep their numbers.
    text += file.text.slice(copied, start) + MASK + file.text.slice(start, end).replace(/[^\n]/g, '');
    copied = end;
  }
  const masked = mask(text + file.text.slice(copied, block.end));
  return masked.split(/\r?\n/, MOST_LINES).join('\n').slice(0, MOST_CHARACTERS);
}

function findSecretValues({ name, value }: Attribute, isSecret: boolean): Expression[] {
  return findIn(value, isSecret || namesSecret(name));
}

function findIn(value: Expression, isSecret: boolean): Expression[] {
  if (value.kind === 'object') return value.items.flatMap((item) => findSecretValues(item, isSecret));
  if (value.kind === 'tuple' || value.kind === 'call') return value.items.flatMap((item) => findIn(item, isSecret));
  // A conditional or a `for` is not taken apart, so a secret's name anywhere in it counts.
  const mayBeSecret = isSecret || (value.kind !== 'literal' && /=/.test(value.text) && setsSecret(value.text));
  const holdsText = value.kind === 'other' ? /"|<</.test(value.text) : typeof value.value === 'string';
  return mayBeSecret && holdsText ? [value] : [];
}

function setsSecret(text: string): boolean {
  return [...text.matchAll(/(?<![\w-])([\w-]+)"?\s*=(?!=)/g)].some(([, name = '']) => namesSecret(name));
}
