import type { Cell } from '../../model/cell.js';
import type { Diagnostic } from '../../model/diagnostic.js';
import type { Side, Upgrade } from '../../model/upgrade.js';
import { isTool, parseVersion, type Release, TOOLS } from '../../versions/version.js';
import { findDeprecationFix, fixFromDeprecation, owns } from './deprecation.js';
import { type Boundary, findChanges, measureBoundary } from './find-change.js';
import { describeFailingRange } from './ranges.js';

export { fixFromDeprecation } from './deprecation.js';
export { explainingLine } from './explaining-line.js';

/** What a report can add to an error. It is never part of a verdict. */
export interface Explanation {
  /** One sentence, and a second where the error came from our SSH server. */
  readonly why: string | null;
  /** An imperative, with no full stop. */
  readonly fix: string | null;
  readonly source: string | null;
}

const NOTHING: Explanation = { why: null, fix: null, source: null };

/** The errors of a file or remote-exec provisioner that the machine at the other end caused. */
const FROM_HOST =
  /^(?:[\w-]+ provisioner error: |\S+: )?(?:Upload failed|Failed to upload script|error executing "[^"]*"): .*(?:\bscp: |Process exited with status)/;

/** `runs`: all cells and probes of the failure's scenario. */
export function explainError(error: Diagnostic, failure: Cell, runs: readonly Cell[]): Explanation | null {
  return explain(error, measureBoundary(error, failure, runs), findDeprecationFix(error, failure, runs));
}

/** The same for an error of an upgrade's new side. `oldWarnings` are those that its old side printed. */
export function explainUpgradeError(
  error: Diagnostic,
  upgrade: Upgrade,
  oldWarnings: readonly Diagnostic[] = [],
): Explanation | null {
  const { from, to, via, status, stateWrittenBy, planOnly, log } = upgrade;
  if (status !== 'fail' || via.length > 0) return explain(error, null, null);
  const moved = Object.keys({ ...from, ...to }).filter((name) => from[name] !== to[name]);
  const before = releaseOf(from);
  const failing = releaseOf(to);
  // With a given state, or a plan alone, the old side was not seen to pass.
  const boundary =
    before && failing && moved.every(isTool) && !stateWrittenBy && !planOnly
      ? { failing, log, withError: [], withoutError: [before], passing: [before] }
      : null;
  const subject = moved.find((name) => owns(name, error));
  const version = subject && from[subject];
  return explain(error, boundary, version ? fixFromDeprecation(error, oldWarnings, { subject, version }) : null);
}

function releaseOf(side: Side): Release | undefined {
  return TOOLS.map((tool) => ({ tool, version: side[tool] ?? '' })).find(({ version }) => parseVersion(version));
}

function explain(error: Diagnostic, boundary: Boundary | null, providerFix: string | null): Explanation | null {
  const { why, fix, source } = boundary ? explainChange(error, boundary) : NOTHING;
  const host = FROM_HOST.test(`${error.summary}: ${error.detail}`)
    ? `The host was tfmatrix's stand-in SSH server${why ? '' : ', not your machine'}.`
    : null;
  const explanation = { why: [why, host].filter(Boolean).join(' ') || null, fix: fix ?? providerFix, source };
  return explanation.why || explanation.fix ? explanation : null;
}

function explainChange(error: Diagnostic, boundary: Boundary): Explanation {
  const { failing } = boundary;
  const [change, ...rivals] = findChanges(error, boundary);
  if (!change) return NOTHING;
  // Where the releases that ran cannot tell two changes apart, naming either would be a guess.
  if (rivals.length > 0) return { ...NOTHING, fix: rivals.every(({ fix }) => fix === change.fix) ? change.fix : null };
  return {
    why: `${describeFailingRange(change, failing)}, ${change.what}.`,
    fix: change.fix,
    source: (failing.tool === 'tofu' && change.tofuSource) || change.source,
  };
}
