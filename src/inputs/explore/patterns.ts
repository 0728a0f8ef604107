import { type Matcher, RE2JS } from 're2js';
import type { Budget } from './budget.js';
import { UNKNOWN, type Value } from './value.js';

const LONGEST_PATTERN = 500;
/** In instructions, of which `a{1000}` has a thousand. */
const LARGEST_PROGRAM = 10_000;
const MOST_REMEMBERED = 200;
/** So many instructions, each on one character, take as long as one step of a prediction. */
const MATCHED_IN_A_STEP = 8;

const programs = new Map<string, RE2JS | undefined>();

/**
 * What `regexall` gives, up to `most` matches. Undefined for a pattern that is not valid. JavaScript's own engine has
 * another syntax than Go's, and some patterns would keep it busy for years.
 */
export function findMatches(
  pattern: string,
  text: string,
  most: number,
  budget: Budget,
): Value[] | typeof UNKNOWN | undefined {
  // Ignoring case in a wide range of characters is slow to compile.
  if (pattern.length > LONGEST_PATTERN || /\\x\{|\P{ASCII}/u.test(pattern)) return UNKNOWN;
  const program = compile(pattern);
  if (!program) return undefined;
  const size = program.programSize();
  if (!budget.spend(size > LARGEST_PROGRAM ? size * 10 : size) || size > LARGEST_PROGRAM) return UNKNOWN;
  const matcher = program.matcher(text);
  const found: Value[] = [];
  while (found.length < most) {
    if (!budget.spend((size * text.length) / MATCHED_IN_A_STEP)) return UNKNOWN;
    if (!matcher.find()) break;
    // Go leaves out an empty match that follows another directly.
    if (found.length > 0 && matcher.group() === '') return UNKNOWN;
    found.push(capturesOf(program, matcher));
  }
  return found;
}

function compile(pattern: string): RE2JS | undefined {
  if (programs.has(pattern)) return programs.get(pattern);
  if (programs.size >= MOST_REMEMBERED) programs.clear();
  try {
    const program = RE2JS.compile(pattern);
    if (program.programSize() <= LARGEST_PROGRAM) programs.set(pattern, program);
    return program;
  } catch {
    programs.set(pattern, undefined);
    return undefined;
  }
}

/** The whole match, or else its groups: by name where they have names. */
function capturesOf(program: RE2JS, matcher: Matcher): Value {
  const count = program.groupCount();
  if (count === 0) return matcher.group();
  const names = Object.keys(program.namedGroups());
  if (names.length === 0) return Array.from({ length: count }, (_, index) => matcher.group(index + 1));
  return names.length === count ? Object.fromEntries(names.map((name) => [name, matcher.group(name)])) : UNKNOWN;
}
