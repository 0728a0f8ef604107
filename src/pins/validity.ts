import { remember } from '../support/collections.js';
import { pinRulesOf } from '../terraform/capabilities.js';
import { type Dialect, findAllowedVersion } from '../versions/provider-constraint.js';
import { isTool, lineOf, type Release } from '../versions/version.js';
import { checkConstraints } from './allows.js';
import { createAllowsTest } from './bounds.js';

/** How many of the newest minor lines may have gained a patch that the release list lacks. */
const LIVE_LINES = 2;

export function isMalformed(constraint: string, subject: string, reader: Release): boolean {
  return checkConstraints([constraint], subject, reader.version, reader) === 'malformed';
}

type Releases = Readonly<Record<string, readonly string[]>>;

/** Most scenarios ask about the same few constraints. */
const answers = new WeakMap<Releases, Map<string, boolean>>();

/** Whether well-formed constraints contradict each other, or allow only numbers that will never be released. */
export function allowsNothing(
  constraints: readonly string[],
  subject: string,
  reader: Release,
  releases: Releases,
): boolean {
  const dialect = isTool(subject) ? 'classic' : pinRulesOf(reader).providerDialect;
  const known = remember(answers, releases, () => new Map());
  return remember(known, `${subject} ${dialect} ${constraints}`, () =>
    isEmpty(constraints, subject, dialect, releases),
  );
}

function isEmpty(constraints: readonly string[], subject: string, dialect: Dialect, releases: Releases): boolean {
  const allowsSome = (...more: string[]): boolean =>
    findAllowedVersion([...constraints, ...more], dialect) !== undefined;
  if (!allowsSome()) return true;
  // Only Terraform's list is known to be whole, and a pin that fits Terraform need not fit OpenTofu.
  const { terraform = [], tofu = [] } = releases;
  const newest = terraform.at(-1);
  if (subject !== 'terraform' || newest === undefined) return false;
  const allows = createAllowsTest(constraints, subject, dialect);
  if (terraform.findLast(allows) || tofu.some(allows) || allowsSome(`< ${terraform[0]}`)) return false;
  return !allowsSome(`>= ${[...new Set(terraform.map(lineOf))].slice(-LIVE_LINES)[0]}`);
}
