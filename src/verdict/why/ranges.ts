import { boundsOf, numbersOf, termsOf } from '../../pins/bounds.js';
import { FORK_POINT } from '../../terraform/capabilities.js';
import { satisfies } from '../../versions/constraint.js';
import { type Release, toVersion } from '../../versions/version.js';
import type { Change } from './change.js';

/** The range of a change's failing releases that holds this release, if one does. */
export function failingRangeOf(change: Change, { tool, version }: Release): string | undefined {
  const own = change[tool];
  return (own ?? change.terraform).find((range) => satisfies(range, own ? numbersOf(version) : FORK_POINT.version));
}

/** "Before Terraform 1.12", "From Terraform 1.1" or "In Terraform 1.6 to 1.9", for a release that fails. */
export function describeFailingRange(change: Change, release: Release): string {
  const range = failingRangeOf(change, release) ?? '';
  if (release.tool === 'terraform') return describeRange('Terraform', range);
  return change.tofu ? describeRange('OpenTofu', range) : describeInherited(range);
}

function describeRange(name: string, range: string): string {
  const { minimum, maximum } = boundsOf(termsOf([range]), 'classic');
  const first = minimum?.version === '0.0.0' ? undefined : minimum?.version;
  if (!maximum) return first ? `From ${name} ${shortNumber(first)}` : `In ${name}`;
  if (!first) return `Before ${name} ${shortNumber(maximum.version)}`;
  const from = maximum.inclusive ? first : shortNumber(first);
  const to = maximum.inclusive ? maximum.version : seriesBefore(maximum.version);
  return from === to ? `In ${name} ${from}` : `In ${name} ${from} to ${to}`;
}

/** No OpenTofu release lies on the other side, so only Terraform's number says where the change is. */
function describeInherited(range: string): string {
  const { minimum, maximum } = boundsOf(termsOf([range]), 'classic');
  if (minimum && maximum) return 'In OpenTofu';
  return minimum
    ? `${describeRange('Terraform', range)} and in OpenTofu`
    : `In OpenTofu and before Terraform ${shortNumber(maximum?.version ?? '')}`;
}

function shortNumber(version: string): string {
  return version.replace(/\.0$/, '');
}

function seriesBefore(version: string): string {
  const [major, minor = 0] = toVersion(version).segments;
  return `${major}.${minor - 1}`;
}
