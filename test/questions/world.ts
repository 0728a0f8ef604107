import { createCellJob } from '../../src/matrix/cell-job.js';
import { checkMatrix } from '../../src/questions/matrix.js';
import { ScenarioRuns } from '../../src/questions/scenario-runs.js';
import { conclude } from '../../src/verdict/conclude.js';
import { observe as observeRuns } from '../../src/verdict/observe.js';
import { answer } from '../helpers/questions.js';
import { folder, observe, scenario } from '../verdict/fixtures.js';

// A made-up module with the providers a and b, for properties that need more versions than a recording can hold.

export const RELEASES = ['0.12.31', '0.13.7', '1.3.9', '1.5.7', '1.9.8', '1.15.5'];
export const VERSIONS = ['1.0.0', '1.1.0', '2.0.0', '2.1.0', '2.2.0', '3.0.0', '3.1.0', '4.0.0'];
const NO_PINS = { core: null, providers: {} };

/** A provider that is not listed is the newest. */
function recordOf(job, info, passes, { versions: all, pin, names = () => ['a', 'b'] }) {
  const providers = ['a', 'b'].map((name) => ({
    name,
    address: { host: 'registry.terraform.io', namespace: 'hashicorp', type: name },
    version: job.providers[name] ?? all.at(-1),
    mode: 'real',
    listed: name in job.providers,
    source: 'official',
    sha256: 'x',
    pins: [{ constraint: pin, isLocal: true }],
  }));
  const versions = {
    terraform: job.version,
    ...Object.fromEntries(providers.map(({ name, version }) => [name, version])),
  };
  const steps = job.steps ?? info.steps;
  const failed = steps.findIndex((step) => step !== 'init' && !passes(versions, job, step));
  const trace = { dirs: ['m'], providers: names(versions), raisedBy: 'terraform', reachedBy: [] };
  const error = { severity: 'error', summary: 'Unsupported argument', detail: '', file: null, line: null, trace };
  const commands = steps.slice(0, failed < 0 ? undefined : failed + 1).map((step, index) => ({
    step,
    uses: { providers: true },
    exitCode: Number(index === failed),
    diagnostics: index === failed ? [error] : [],
    trouble: null,
  }));
  const phase = {
    release: { tool: job.tool, version: job.version },
    binary: { source: 'official', sha256: 'x' },
    providers,
    commands,
    ...{ assumptions: [], undeclaredVariables: [], skippedProvisioners: [], misfits: [] },
    ...{ plan: null, log: '', durationMs: 1 },
  };
  const rest = { trouble: null, runs: 1, expect: [], modes: {}, unknownFunctions: [], repro: null };
  return { job, scenario: info, phases: [phase], ...rest };
}

/**
 * Runs the module on some releases, with every probe. Gives the report, with the extra `jobs` that had a step.
 * - `passes(versions, job, step)` says what works
 * - `names(versions)` gives the providers that an error leads to
 * - `unknown(version)` counts the names that a cached schema lacks
 * - `pin` is that of both providers
 */
export function settle(
  releases,
  passes,
  { steps = ['init', 'validate'], versions = VERSIONS, unknown, names, pin = '>= 1.0' } = {},
) {
  const pins = ['>= 0.12', ...['a', 'b'].map((name) => ({ name, constraint: pin }))];
  const info = scenario('m', [folder('m', pins)], { steps });
  const runs = new ScenarioRuns('m', { proposed: NO_PINS, triesValues: true });
  const cells = releases.map((version) =>
    createCellJob('m', { tool: 'terraform', version, providers: {}, selectors: {} }),
  );
  const jobs = [];
  answer(checkMatrix([runs], cells, { probes: true }), (request) => {
    if (request.kind === 'schemas')
      return Object.fromEntries(
        request.versions.map((version) => [version, unknown?.(version)]).filter(([, count]) => count !== undefined),
      );
    if (request.kind === 'run') {
      jobs.push(...request.jobs.filter((job) => job.probe && job.steps?.length !== 0));
      return request.jobs.map((job) => recordOf(job, info, passes, { versions, pin, names }));
    }
    const listed = request.of === 'terraform' ? RELEASES : versions;
    return { released: listed, obtainable: listed, official: 'answered', protocols: {} };
  });
  const known = { terraform: RELEASES, a: versions, b: versions };
  return { ...conclude({ ...observe([info], [], { releases: known }), ...observeRuns([runs], NO_PINS) }), jobs };
}
