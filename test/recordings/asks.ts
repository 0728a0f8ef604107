import { bisectVersions } from '../../src/questions/bisect.js';
import { areNamedFilesEnough } from '../../src/questions/bundle-trial.js';
import { downloadForCells } from '../../src/questions/downloads.js';
import { checkMatrix } from '../../src/questions/matrix.js';
import { findValuesFor, settleAlone } from '../../src/questions/one-job.js';
import { findPassingRun, searchPins } from '../../src/questions/pin-search.js';
import { runJob } from '../../src/questions/question.js';
import { ScenarioRuns } from '../../src/questions/scenario-runs.js';
import { checkUpgrades } from '../../src/questions/upgrades/upgrade.js';

const openRuns = ({ scenario, settings }, { triesValues = true, values, explores = false, earlierSets } = {}) =>
  Object.assign(new ScenarioRuns(scenario.name, { proposed: settings.proposed, triesValues, values }), {
    explores,
    earlierSets,
  });

const jobsOn = ({ jobs }, releases) => jobs.filter(({ version }) => releases?.includes(version) ?? true);

const planOf = ({ scenario }, { subject = 'terraform', releases = [], ...more }) => ({
  subject,
  choices: [{ scenario: scenario.name, providers: {}, selectors: {} }],
  releases,
  ...more,
});

/**
 * The questions, put as the commands put them, for both recording and replay. Each takes what a session made of a case
 * (its one scenario, its settings and its jobs) and some arguments. `only` keeps the cells of some releases.
 */
export const ASKS = {
  *matrix(given, { only, reserve = [], probes = false, ...options }) {
    const runs = openRuns(given, options);
    runs.reserveJobs = jobsOn(given, reserve).map((job) => ({ ...job, hidden: true }));
    yield* checkMatrix([runs], jobsOn(given, only), { probes });
    return { runs };
  },
  *pinSearch(given, { reach = 'every-minor', probes = false, explores, ...plan }) {
    const runs = openRuns(given, { explores });
    return { runs, found: yield* searchPins([runs], [planOf(given, { ...plan, reach })], { probes }) };
  },
  *passingRun(given, { only, probes = true }) {
    const runs = openRuns(given);
    return { runs, found: yield* findPassingRun([runs], jobsOn(given, only), probes) };
  },
  *bisect(given, plan) {
    const runs = openRuns(given);
    return { runs, found: yield* bisectVersions(runs, planOf(given, plan)) };
  },
  *upgrades(given, { probes = true, ...options }) {
    const runs = openRuns(given, options);
    return { runs, upgrades: yield* checkUpgrades(runs, given.upgrades, probes) };
  },
  *downloads({ jobs, settings }, { probes = true }) {
    return { found: yield* downloadForCells(jobs, settings.proposed, probes) };
  },
  *bundleTrial({ jobs }) {
    return { found: yield* areNamedFilesEnough(yield* runJob(jobs[0])) };
  },
  /** As `repro` does, on the first cell. */
  *repro(given, { others = [] }) {
    const runs = openRuns(given);
    yield* findValuesFor(runs, given.jobs[0], given.scenario.steps);
    const record = yield* runJob({ ...given.jobs[0], values: runs.values });
    yield* settleAlone(runs, record, jobsOn(given, others));
    return { runs, found: runs.judge(record) };
  },
};
