import { describeCell } from '../../matrix/cell-job.js';
import type { Cell, CellProvider, Probe } from '../../model/cell.js';
import type { CellRecord, JobRecord, ProviderRecord } from '../../model/record.js';
import type { ProposedPins } from '../../model/scenario.js';
import { varsOf } from '../../model/values.js';
import { mapValues } from '../../support/collections.js';
import { capabilitiesOf } from '../../terraform/capabilities.js';
import { parseVersion } from '../../versions/version.js';
import { findEvidence } from '../fault/evidence.js';
import { explainMockedPass, profileErrorOf } from '../mocked-plans.js';
import type { Outcome } from '../phase.js';
import { judgePhase, NOT_RUN } from '../phase.js';
import { judgePins } from '../pins/allowed.js';
import { errorsIn, isFailure } from '../status.js';
import { judgeExpectations } from './expectations.js';

/**
 * The verdict on a cell or a probe: what its phases show, and what the pins and the expectations make of that.
 * `others` are the records of its scenario, which may settle whether an error is the module's.
 */
export function judgeCell(record: CellRecord, proposed: ProposedPins, others: readonly JobRecord[] = []): Cell | Probe {
  const { job, phases, scenario } = record;
  const [phase] = phases;
  const providers = describeProviders(record);
  const judged = judgePhases(record, others);
  const doubt = judged.status === 'pass' ? explainMockedPass(record, others) : undefined;
  const outcome: Outcome = doubt ? { ...judged, status: 'untested', reason: doubt } : judged;
  // A literal that starts with a spread would give each cell a shape of its own, which slows all that reads them.
  const cell: Cell = Object.assign(describeCell(job), {
    source: phase?.binary?.source ?? null,
    sha256: phase?.binary?.sha256 ?? null,
    providers,
    ...outcome,
    ...judgeExpectations(record, providers, outcome),
    ...judgePins({ ...job, providers, errorDirs: outcome.errorDirs }, scenario, proposed),
    ...(record.unknownFunctions.length > 0 && { unknownFunctions: record.unknownFunctions }),
    ...(record.wantsTests &&
      phase &&
      !capabilitiesOf(phase.release).readsTests && { testsSkipped: 'has no test command' }),
    resources: phase?.plan ? Object.keys(phase.plan.resources).length : null,
    coverage: phase?.coverage ?? null,
    latest: Object.keys(job.selectors).filter((subject) => job.selectors[subject]?.includes('latest')),
    ...(phase?.sandboxed !== undefined && { sandboxed: phase.sandboxed }),
    cached: record.runs === 0,
    durationMs: phases.reduce((sum, { durationMs }) => sum + durationMs, 0),
    log: phases.map(({ log }) => log).join(''),
    repro: record.repro,
  });
  if (!job.probe) return cell;
  const { asks, of, standsInFor = {} } = job.probe;
  const isPartial = job.steps !== undefined && job.steps.length < scenario.steps.length;
  return {
    ...cell,
    asks,
    of,
    standsInFor,
    ...(isPartial && { partial: true as const }),
    ...(job.values.explored && { vars: varsOf(job.values) }),
  };
}

/** A cell fails if its steps or its tests do, and passes only if both do. */
function judgePhases(record: CellRecord, others: readonly JobRecord[]): Outcome {
  const { job, phases, trouble, scenario } = record;
  if (trouble?.code === 'protocol') return { ...NOT_RUN, status: 'not-applicable', reason: trouble };
  const [own, ofTests] = phases.map((phase, index) => judgePhase(phase, findEvidence(record, index, others)));
  const hasStarted = phases.some(({ commands }) => commands.length > 0);
  if (!own || (trouble && !hasStarted)) return { ...NOT_RUN, reason: trouble ?? job.missing ?? null };
  if (!ofTests || !hasStarted) return own;
  if (isFailure(own) || (own.status !== 'pass' && !isFailure(ofTests)))
    return { ...own, ...(ofTests.tests && { tests: ofTests.tests }) };

  // A module that only the tests call has no pin of the scenario's.
  const toOwnFolder = (dir: string): string =>
    scenario.folders.some((folder) => folder.dir === dir) ? dir : scenario.dir;
  return {
    ...own,
    ...ofTests,
    diagnostics: [...errorsIn(ofTests), ...own.diagnostics.filter(({ severity }) => severity === 'warning')],
    errorDirs: [...new Set(ofTests.errorDirs.map(toOwnFolder))],
  };
}

/** A provider that the job lists is there even if nothing could be resolved. */
function describeProviders({ job, modes, phases: [phase] }: CellRecord): Cell['providers'] {
  const listed = mapValues(
    job.providers,
    (text, name): CellProvider => ({
      version: parseVersion(text)?.written === 3 ? text : null,
      mode: modes[name] ?? 'mock',
      listed: true,
      source: null,
      sha256: null,
    }),
  );
  const hasPlanned = phase?.commands.some(({ uses }) => uses.data);
  const resolved = (phase?.providers ?? []).map((provider): [string, CellProvider] => {
    const { name, version, mode, source, sha256 } = provider;
    return [
      name,
      { version, mode, listed: provider.listed, source, sha256, ...(hasPlanned && describePlanner(provider)) },
    ];
  });
  return { ...listed, ...Object.fromEntries(resolved) };
}

/** Who planned a provider's resources, and what was mocked in spite of its profile. */
function describePlanner(provider: ProviderRecord): Pick<CellProvider, 'plan' | 'faked' | 'profileError'> {
  const { mode, hasProfile, mock } = provider;
  if (mode === 'real') return { plan: 'real' };
  const isResource = (label: string): boolean => !label.includes('.');
  // With no profile, it may still have planned with empty settings.
  if (!mock || !(hasProfile || mock.real.some(isResource))) return { plan: 'faked' };
  const hasMockedPlans = mock.faked.some(isResource) || mock.fallbacks.some(({ type }) => type === null);
  const plan = !hasMockedPlans ? 'real' : mock.real.some(isResource) ? 'mixed' : 'faked';
  const profileError = profileErrorOf(provider);
  return { plan, ...(mock.faked.length > 0 && { faked: mock.faked }), ...(profileError && { profileError }) };
}
