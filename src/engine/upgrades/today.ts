import { relative } from 'node:path';
import type { PreparedScenario } from '../../execution/job.js';
import type { UpgradeJob } from '../../model/job.js';
import type { PinToChange } from '../../model/upgrade.js';
import { providerNamesOf } from '../../module/requirements.js';
import { findMissingModule } from '../../module/tree.js';
import { checkConstraints, effectivePins } from '../../pins/allows.js';
import { boundsOf, termsOf } from '../../pins/bounds.js';
import { compareVersions, isTool, parseVersion, TOOLS } from '../../versions/version.js';
import { describeStage, type Stage } from './prepared-job.js';
import { findLockedVersion } from './side-providers.js';

/** The version of a tool or provider that is to move, where no file of the folder says which one is in use. */
export interface Guess {
  readonly subject: string;
  readonly version: string;
  /** What would have said so. */
  readonly lacking: string;
  /** It is not older than the target, so an upgrade from it would show nothing of what is deployed. */
  readonly isUseless: boolean;
}

/** Whether an upgrade starts from the versions that the folder uses today. */
export function startsFromToday({ from, state }: UpgradeJob): boolean {
  return Object.keys(from).length === 0 && !state;
}

/** Whether it only moves providers that the scenario does not use. Then nothing needs to be downloaded. */
export function movesNothingUsed(job: UpgradeJob, { whole: { tree } }: PreparedScenario): boolean {
  if (!startsFromToday(job) || job.via.length > 0 || findMissingModule(tree)) return false;
  const used = ['ref', ...TOOLS, ...providerNamesOf(tree)];
  return Object.keys(job.to).every((key) => !used.includes(key));
}

export function findGuesses(job: UpgradeJob, old: Stage | undefined, target: Stage): Guess[] {
  if (!old || !startsFromToday(job)) return [];
  const before = describeStage(old);
  const after = describeStage(target);
  return subjectsOf(job).flatMap((named) => {
    const subject = isTool(named) ? old.release.tool : named;
    const version = before[subject];
    if (version === undefined || isWrittenDown(subject, version, old)) return [];
    const next = after[subject];
    const isUseless = job.via.length === 0 && next !== undefined && compareVersions(version, next) >= 0;
    return { subject, version, lacking: isTool(subject) ? 'version file' : 'lock file', isUseless };
  });
}

function isWrittenDown(subject: string, version: string, old: Stage): boolean {
  const { minimum } = boundsOf(termsOf(pinsOn(subject, old).map(({ constraint }) => constraint)), 'classic');
  if (minimum && compareVersions(minimum.version, version) >= 0) return true;
  if (isTool(subject)) return old.versionRequests.some(({ tool }) => tool === subject);
  const configured = old.prepared.scenario.providers[subject]?.locked;
  return (old.listed[subject] ?? configured ?? findLockedVersion(old, subject)) !== undefined;
}

/** The pins, lock files and version files that keep a folder from the versions that the user named. */
export function findPinsToChange(job: UpgradeJob, target: Stage): PinToChange[] {
  if (!startsFromToday(job) || target.ref !== null) return [];
  const versions = describeStage(target);
  return subjectsOf(job).flatMap((subject): PinToChange[] => {
    const version = versions[subject];
    if (version === undefined) return [];
    const pins = pinsOn(subject, target)
      .filter(({ constraint }) => checkConstraints([constraint], subject, version, target.release) === 'excludes')
      .map(({ constraint, file, line }) => ({ kind: 'pin', subject, value: constraint, file, line }) as const);
    return [...pins, ...findChoosingFile(subject, target).filter(({ value }) => value !== version)];
  });
}

function findChoosingFile(subject: string, stage: Stage): PinToChange[] {
  if (!isTool(subject)) {
    const locked = findLockedVersion(stage, subject);
    return locked ? [{ kind: 'lock-file', subject, value: locked.version, file: locked.file, line: locked.line }] : [];
  }
  const request = stage.versionRequests.find(({ tool }) => tool === subject);
  // A keyword such as latest may need no change.
  if (!request?.isInProject || typeof request.wanted !== 'string' || !parseVersion(request.wanted)) return [];
  const file = relative(stage.prepared.baseDir, request.path);
  return [{ kind: 'version-file', subject, value: request.wanted, file, line: null }];
}

function subjectsOf({ to }: UpgradeJob): string[] {
  return Object.keys(to).filter((key) => key !== 'ref');
}

function pinsOn(subject: string, { prepared: { info }, release }: Stage): ReturnType<typeof effectivePins> {
  return effectivePins(info.folders, info.dir, subject, release);
}
