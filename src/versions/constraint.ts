import { remember } from '../support/collections.js';
import { compareParsed, compareSegments, parseVersion, toVersion, type Version } from './version.js';

export type Operator = '=' | '!=' | '>' | '>=' | '<' | '<=' | '~>';

export interface Term {
  readonly operator: Operator;
  readonly version: Version;
  /** The term as written, trimmed. */
  readonly text: string;
}

const TERM = /^(~>|>=|<=|!=|=|>|<)?[ \t\n\f\r]*(\S+)$/;

/**
 * Reads a constraint in the classic dialect (hashicorp/go-version), which Terraform uses for `required_version`,
 * for module versions, and for providers up to 0.12. Gives undefined when it is malformed.
 */
export function parseConstraint(text: string): readonly Term[] | undefined {
  return remember(parsed, text, () => parseTerms(text));
}

const parsed = new Map<string, readonly Term[] | undefined>();

function parseTerms(text: string): Term[] | undefined {
  const terms: Term[] = [];
  for (const part of text.split(',')) {
    const match = TERM.exec(part.trim());
    const version = match?.[2] === undefined ? undefined : parseVersion(match[2]);
    if (!match || !version) return undefined;
    terms.push({ operator: (match[1] as Operator | undefined) ?? '=', version, text: part.trim() });
  }
  return terms;
}

export function satisfiesTerms(terms: readonly Term[], version: Version): boolean {
  return terms.every((term) => satisfiesTerm(term, version));
}

/** Whether a classic constraint allows a version. A malformed one allows nothing. */
export function satisfies(constraint: string, version: string): boolean {
  const terms = parseConstraint(constraint);
  return terms !== undefined && satisfiesTerms(terms, toVersion(version));
}

function satisfiesTerm({ operator, version: bound }: Term, version: Version): boolean {
  const order = compareParsed(version, bound);
  if (operator === '=') return order === 0;
  if (operator === '!=') return order !== 0;
  // A range allows a prerelease only when it names a prerelease of the same numbers.
  if (version.prerelease && !(bound.prerelease && compareSegments(version, bound) === 0)) return false;
  if (operator !== '~>') return isOrdered(operator, order);
  if ((bound.prerelease && !version.prerelease) || bound.segments.length > version.segments.length) return false;
  return order >= 0 && sharesSegments(version, bound, bound.written - 1);
}

export function isOrdered(operator: '>' | '>=' | '<' | '<=', order: number): boolean {
  return order === 0 ? operator.endsWith('=') : order > 0 === operator.startsWith('>');
}

export function sharesSegments(a: Version, b: Version, count: number): boolean {
  return a.segments.slice(0, count).every((segment, index) => segment === b.segments[index]);
}

export type PinVerdict = 'allows' | 'excludes' | 'malformed';
