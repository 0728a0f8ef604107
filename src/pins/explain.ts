import { listOf, quote } from '../support/words.js';
import { satisfiesTerms, type Term } from '../versions/constraint.js';
import { type Dialect, findAllowedVersion } from '../versions/provider-constraint.js';
import { compareVersions, isTool, lineOf, sortVersions, toVersion } from '../versions/version.js';
import { type Bounds, boundsOf, nextMajor, nextMinor, termsOf } from './bounds.js';
import { explainMalformed } from './explain-malformed.js';
import { LONGEST_HOLE } from './suggest.js';

/**
 * What a constraint really allows, or why it is malformed or empty, with the likely intent where it looks like a slip.
 * `subject` is a tool or a provider's name. `releases`, oldest first, supply the examples.
 */
export function explainConstraint(constraint: string, subject = 'terraform', releases: readonly string[] = []): string {
  const malformed = explainMalformed(constraint, subject);
  if (malformed) return malformed;
  const dialect: Dialect = isTool(subject) ? 'classic' : 'modern';
  const terms = termsOf([constraint]);
  if (findAllowedVersion([constraint], dialect) === undefined) {
    if (terms.length === 1) return `${quote(constraint)} allows nothing.`;
    const intent = joinRanges(terms, dialect, releases);
    const hint = intent === undefined ? '' : ` Did you mean ${quote(intent)}?`;
    return `${quote(constraint)} allows nothing: a comma means AND, and no version meets every term.${hint}`;
  }
  const holes = terms.filter(({ operator }) => operator === '!=').map(({ version }) => version.segments.join('.'));
  const range = `${describeRange(boundsOf(terms, dialect))}${holes.length > 0 ? `, except ${listOf(holes)}` : ''}`;
  const traps = terms.flatMap((term) => describeTrap(term, dialect, releases) ?? []);
  return [`${quote(constraint)} allows ${range}.`, ...traps].join(' ');
}

function describeRange({ minimum, maximum }: Bounds): string {
  if (minimum && minimum.version === maximum?.version) return `only ${minimum.version}`;
  if (!maximum) {
    if (!minimum) return 'every version';
    return minimum.inclusive ? `${minimum.version} and everything later` : `everything after ${minimum.version}`;
  }
  const start = minimum ? `${minimum.inclusive ? 'from' : 'after'} ${minimum.version} ` : '';
  return `everything ${start}${maximum.inclusive ? 'up to' : `${minimum ? 'to ' : ''}below`} ${maximum.version}`;
}

/** Where a short version number makes a term mean something else than it seems to. */
function describeTrap({ operator, version }: Term, dialect: Dialect, releases: readonly string[]): string | undefined {
  if (version.written > 2) return undefined;
  const full = version.segments.join('.');
  const short = version.segments.slice(0, version.written).join('.');
  const next = lineOf(version.written === 1 ? nextMajor(full) : nextMinor(full));
  const sibling = releases.findLast((release) => release.startsWith(`${short}.`) && release !== full);
  const others = sibling ?? `every later ${short}.x`;
  const zero = 'A missing number is zero, so';
  switch (operator) {
    case '<=':
      return `${zero} it excludes ${others}. For all of ${short}, write "< ${next}".`;
    case '=':
      return `${zero} it excludes ${others}. For all of ${short}, write "~> ${short}.0".`;
    case '>':
      return `${zero} it allows ${others}. To start after ${short}, write ">= ${next}".`;
    case '!=':
      return `${zero} "!= ${short}" still allows ${others}.`;
    case '~>':
      if (version.written === 1) {
        const when = dialect === 'classic' ? '' : ' on Terraform 0.11 and 0.12';
        return `With one number, ~> has no maximum${when}. For ${short}.x only, write "~> ${short}.0".`;
      }
      // From 1.0, "~> 1.5" is the usual way to ask for later minors too.
      return version.segments[0] === 0 ? `That includes ${next}. For ${short} only, write "~> ${short}.0".` : undefined;
    default:
      return undefined;
  }
}

/** The constraint for someone who read the commas between closed ranges as OR. */
function joinRanges(terms: readonly Term[], dialect: Dialect, releases: readonly string[]): string | undefined {
  const ranges = terms.map((term) => boundsOf([term], dialect));
  const minimums = sortVersions(ranges.flatMap(({ minimum }) => minimum?.version ?? []));
  const maximums = ranges.flatMap(({ maximum }) => maximum ?? []);
  const top = maximums.sort((a, b) => compareVersions(a.version, b.version)).at(-1);
  if (!top || ranges.some(({ minimum, maximum }) => !minimum || !maximum)) return undefined;
  const span = `>= ${minimums[0]}, ${top.inclusive ? '<=' : '<'} ${top.version}`;
  const spanTerms = termsOf([span]);
  const holes = sortVersions([...releases, ...minimums.map((minimum) => `${lineOf(minimum)}.0`)]).filter((release) => {
    const version = toVersion(release);
    return satisfiesTerms(spanTerms, version) && !terms.some((term) => satisfiesTerms([term], version));
  });
  return holes.length > LONGEST_HOLE ? undefined : [span, ...holes.map((hole) => `!= ${hole}`)].join(', ');
}
