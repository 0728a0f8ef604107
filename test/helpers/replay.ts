import { bundledReleases } from '../../src/install/bundled-releases.js';
import { conclude } from '../../src/verdict/conclude.js';
import { observe } from '../../src/verdict/observe.js';
import { ASKS } from '../recordings/asks.js';
import { keyOfJob, keyOfLookup, readRecording } from '../recordings/format.js';
import { observe as observationsOf } from '../verdict/fixtures.js';
import { answer } from './questions.js';

/**
 * Puts a question to a recording of test/recordings: the first that its case asks, or the first named by `ask`. Other
 * keys replace its arguments, and `settings` the run's. For what no real binary gives on demand:
 * - `instead(job)` gives fields of another job, whose record then answers for this one
 * - `edit(record)` changes a record before the question gets it
 * - `lookUp(request, recorded)` answers any other request than `run`, where `recorded()` is the real answer
 */
export function replay(name, { settings, instead, edit, lookUp = (_, recorded) => recorded(), ...chosen } = {}) {
  const { given, asks, records, lookups } = readRecording(name);
  Object.assign(given.settings, settings);
  const { ask, ...args } = { ...asks.find((some) => some.ask === (chosen.ask ?? some.ask)), ...chosen };
  const find = (entries, keyOf, key) => {
    const found = entries.find((entry) => keyOf(entry) === key);
    if (!found) throw new Error(`"${name}" has no answer to ${key}.\nIf that is rightly asked: npm run record`);
    return structuredClone(found);
  };

  const jobs = [];
  const run = (job) => {
    const record = { ...find(records, (some) => keyOfJob(some.job), keyOfJob({ ...job, ...instead?.(job) })), job };
    jobs.push(job);
    edit?.(record);
    return record;
  };
  const answered = answer(ASKS[ask](given, args), (request) =>
    request.kind === 'run'
      ? request.jobs.map(run)
      : lookUp(request, () => find(lookups, (some) => keyOfLookup(some.request), keyOfLookup(request)).answer),
  );

  const { runs, upgrades } = answered;
  const ofProviders = lookups.filter(({ request }) => request.of?.type);
  const observations = runs && {
    ...observationsOf([given.scenario], [], { settings: given.settings }),
    ...observe([runs], given.settings.proposed),
    ...(upgrades && { upgrades }),
    releases: {
      terraform: bundledReleases('terraform'),
      tofu: bundledReleases('tofu'),
      ...Object.fromEntries(ofProviders.map((some) => [some.request.of.type, some.answer.released])),
    },
  };
  return { ...answered, jobs, observations, report: observations && conclude(observations) };
}

/** A run or an upgrade in a few words: `pass`, `fail at plan` or `untested: needs-input`. */
export const verdictOf = ({ status, step, reason }) =>
  reason ? `${status}: ${reason.code}` : status === 'fail' || status === 'crash' ? `${status} at ${step}` : status;

export const verdicts = ({ report }) => report.cells.map(verdictOf);

export const pinOf = ({ report }, name) => report.pins.find(({ subject }) => subject === name);

export const errorKinds = ({ report }) =>
  report.findings.filter(({ severity }) => severity === 'error').map(({ kind }) => kind);

/** The last command of a record's first phase, and its errors. */
export const lastCommand = ({ phases }) => phases[0].commands.at(-1);
export const errorsOf = (record) => lastCommand(record)?.diagnostics.filter(({ trace }) => trace) ?? [];

export const TIMEOUT = { code: 'timeout', message: 'it took too long' };

/** Makes a record's last command one that was killed. */
export const timeOut = (record) => Object.assign(lastCommand(record), { exitCode: null, trouble: TIMEOUT });
