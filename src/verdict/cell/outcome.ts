import type { JobFacts, StepFacts } from '../../execution/facts.js';
import type { Phase } from '../../execution/job.js';
import { attributeOf } from '../../hcl/query.js';
import type { CellJob } from '../../matrix/cell-job.js';
import { findMissingModule, type ModuleTree } from '../../module/tree.js';
import type { Diagnostic } from '../../terraform/diagnostics.js';
import { type Placed, placeDiagnostics } from '../../terraform/place-diagnostics.js';
import { endingOf } from '../../terraform/steps/ending.js';
import { FIRST_STEP } from '../../terraform/steps/step.js';
import { type Cell, isFailure } from './cell.js';
import type { DoubtContext } from './doubts.js';
import { answeringFolders, judgeFailure, judgeRuns } from './failure.js';
import { answeringOf } from './faked.js';

/** What one job shows, apart from pins, expectations and other jobs. */
export type Outcome = Pick<
  Cell,
  'status' | 'step' | 'reason' | 'diagnostics' | 'suspects' | 'errorDirs' | 'unchecked' | 'tests'
>;

const MOST_DIAGNOSTICS = 50;
const NOTHING: Outcome = { status: 'untested', step: null, reason: null, diagnostics: [], suspects: [], errorDirs: [] };

/** A cell fails if its steps or its tests do, and passes only if both do. */
export function judgeOutcome(facts: JobFacts<CellJob>): Outcome {
  const { job, trouble } = facts;
  if (trouble?.code === 'protocol') return { ...NOTHING, status: 'not-applicable', reason: trouble };
  if (job.phases.length === 0 || (trouble && facts.phases.length === 0))
    return { ...NOTHING, reason: trouble ?? job.missing ?? null };
  const own = judgePhase(facts, 0);
  if (job.phases.length === 1 || facts.phases.length === 0) return own;

  const ofTests = judgePhase(facts, 1);
  const tests = ofTests.tests && { tests: ofTests.tests };
  if (isFailure(own) || (own.status !== 'pass' && !isFailure(ofTests))) return { ...own, ...tests };
  const isOwnFolder = (dir: string): boolean => job.prepared.info.folders.some((folder) => folder.dir === dir);
  const [warnings, errors] = [own, ofTests].map(({ diagnostics }, index) =>
    diagnostics.filter(({ severity }) => severity === (index === 0 ? 'warning' : 'error')),
  );
  return {
    ...own,
    ...ofTests,
    diagnostics: [...(errors ?? []), ...(warnings ?? [])],
    errorDirs: [...new Set(ofTests.errorDirs.map((dir) => (isOwnFolder(dir) ? dir : job.prepared.info.dir)))],
  };
}

/** The diagnostics of a phase, and what is needed to tell where they come from. Undefined where no step ran. */
export function readPhase(
  { job, supplied, phases }: JobFacts,
  index: number,
): { placed: Placed[]; context: DoubtContext; first: StepFacts; last: StepFacts } | undefined {
  const { prepared, release } = job.phases[index] as Phase;
  const { steps = [], mocks } = phases[index] ?? {};
  const [view, last] = [prepared.viewFor(release), steps.at(-1)];
  if (!last) return undefined;
  // A step runs twice where a placeholder default may be all that is wrong. If so, its errors are warnings.
  const first = steps.find((step) => endingOf(step) !== 'succeeded') ?? last;
  const printed = steps.slice(0, steps.indexOf(first) + 1).flatMap(({ diagnostics }) => diagnostics);
  const placed = placeDiagnostics(
    endingOf(last) === 'succeeded'
      ? printed.map((some) => (some.severity === 'error' ? { ...some, severity: 'warning', incidental: true } : some))
      : printed,
    view.tree,
  );
  return {
    placed,
    first,
    last,
    context: { ...prepared, view, providers: answeringOf(supplied[index]?.providers, mocks), ...last },
  };
}

/** Terraform's exit code decides, unless there was trouble or the errors may come from something that we made up. */
export function judgePhase(facts: JobFacts, index: number): Outcome {
  const { prepared, release } = facts.job.phases[index] as Phase;
  const read = readPhase(facts, index);
  if (!read) return judgeMissingModule(prepared.viewFor(release).tree);
  const { placed, context, first, last } = read;
  const [{ view, providers }, unchecked] = [context, facts.phases[index]?.unchecked];
  const diagnostics = placed.slice(0, MOST_DIAGNOSTICS).map(({ diagnostic }) => diagnostic);
  const outcome = {
    ...NOTHING,
    step: last.step,
    diagnostics,
    ...(unchecked && { unchecked }),
    ...(last.tests && { tests: judgeRuns(last.tests, []) }),
  };
  if (last.trouble) return { ...outcome, reason: last.trouble };

  const reasons = providers.flatMap(({ obstacle }) => (obstacle && 'reason' in obstacle ? obstacle.reason : []));
  const unpaired = reasons.find(({ code }) => code === 'protocol');
  const [refusal] = providers.flatMap(({ obstacle }) => (obstacle && 'refusal' in obstacle ? [obstacle.refusal] : []));
  if (refusal && !unpaired) {
    // Pins clash only where they meet, so no one module answers for it. One pin alone belongs to its folder.
    const errorDirs =
      refusal[0] && refusal.length === 1 ? answeringFolders(view.tree, refusal[0]) : [view.tree.root.label];
    return { ...outcome, status: 'fail', diagnostics: [...refusal, ...diagnostics], errorDirs };
  }
  if (endingOf(last) !== 'succeeded') {
    return { ...outcome, ...judgeFailure(endingOf(first) === 'failed' ? 'fail' : 'crash', placed, context) };
  }
  if (unpaired) return { ...outcome, status: 'not-applicable', reason: unpaired };
  return reasons[0] ? { ...outcome, reason: reasons[0] } : { ...outcome, status: 'pass' };
}

/** The outcome of every job on a tree that lacks a remote module. */
export function judgeMissingModule(tree: ModuleTree): Outcome {
  const { name, target, blocks: [site] = [] } = findMissingModule(tree) ?? {};
  if (target?.kind === 'unavailable')
    return { ...NOTHING, reason: { code: target.trouble.code, message: target.trouble.message } };
  if (target?.kind !== 'refused' || !site) return NOTHING;
  const diagnostic: Diagnostic = {
    severity: 'error',
    summary: `Module "${name}" cannot be installed`,
    detail: target.message,
    file: site.file.path,
    line: attributeOf(site.block, 'source')?.line ?? site.block.line,
  };
  return {
    ...NOTHING,
    status: 'fail',
    step: FIRST_STEP,
    diagnostics: [diagnostic],
    errorDirs: answeringFolders(tree, diagnostic),
  };
}
