import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { judgeCell } from '../../src/verdict/cell/judge-cell.js';
import { toSuspects } from '../../src/verdict/fault/suspects.js';
import { errorKinds, errorsOf, lastCommand, pinOf, replay, timeOut, verdicts } from '../helpers/replay.js';

// The two tables of docs/inputs.md, on recorded runs.

const NEEDS_INPUT = 'untested: needs-input';
const FIRST_VALUES = { vars: {}, mocks: {}, files: {} };

/** No cure is suggested, and the one run with all our values changed gets the record of the first, for a test to edit. */
const ONLY_CONTROL = { probes: false, lookUp: () => [], instead: () => ({ values: FIRST_VALUES, steps: undefined }) };

const isRetry = ({ job }) => job.probe?.changed !== undefined;
const retriesOf = ({ runs }) => runs.records.filter(isRetry);
const blockToPaste = ({ report }) => parse(report.cells[0].suspects[0].yaml);
const editErrors = (change) => (record) => {
  for (const error of errorsOf(record)) change(error, record);
};

describe('whose fault a failure is', () => {
  test("one that no assumption reaches is the module's, with no retry", () => {
    const result = replay('blame-none', { probes: false });
    expect([verdicts(result), result.jobs.length, result.report.exitCode]).toEqual([['fail at plan'], 1, 1]);
  });

  test('one that another mocked value cures is ours, and every version runs again with that value', () => {
    const result = replay('mocked-value-cured');
    expect([verdicts(result), result.report.exitCode]).toEqual([['pass', 'pass'], 0]);
    const { stale } = result.runs.values.mocks['data.external'].result;
    expect(stale).toMatch(/^(true|false)$/);
    expect(result.runs.cells.map(({ job }) => job.values)).toEqual([result.runs.values, result.runs.values]);
    expect(pinOf(result, 'terraform').suggested).toBe('>= 1.5.7');
  });

  test('one that a longer generated value cures is ours, although the other tool passes', () => {
    const result = replay('variable-cured');
    expect([verdicts(result), result.runs.values.vars.state_phrase.length]).toEqual([['pass', 'pass'], 16]);
  });

  test.each(['mocked-value-cured', 'another-version-passes'])("%s: another version's pass is not enough", (name) => {
    const result = replay(name, { triesValues: false, probes: false });
    expect([verdicts(result), result.jobs.length, result.report.exitCode]).toEqual([[NEEDS_INPUT, 'pass'], 2, 3]);
  });

  test("one whose expression does not use our values, and that stays when they change, is the module's", () => {
    const result = replay('value-not-used', { probes: false });
    const [first, control] = result.jobs;
    expect([verdicts(result), result.jobs.length]).toEqual([['fail at plan'], 2]);
    expect([control.version, Object.keys(control.values.vars)]).toEqual([first.version, ['name']]);
    expect(result.runs.values).toEqual(FIRST_VALUES);
  });

  test('a probe that repeats such an error needs no retry of its own', () => {
    const result = replay('value-not-used');
    expect(result.report.probes.filter(({ asks }) => asks === 'blame')).toMatchObject([{ status: 'fail' }]);
    expect(retriesOf(result)).toHaveLength(1);
  });

  test("one whose expression uses our values is the module's only if another version passes with them", () => {
    const result = replay('another-version-passes');
    expect([verdicts(result), result.report.cells[0].blame]).toEqual([['fail at plan', 'pass'], ['terraform']]);
    expect(verdicts(replay('another-version-passes', { only: ['1.9.8'], probes: false }))).toEqual([NEEDS_INPUT]);
  });

  test.each([
    ['other code', (phase) => Object.assign(phase, { digest: 'other' })],
    ['no such variable', (phase) => Object.assign(phase, { assumptions: [] })],
  ])('a pass that had %s is no evidence', (_, change) => {
    const edit = ({ job, phases }) => job.version === '1.15.5' && change(phases[0]);
    expect(verdicts(replay('another-version-passes', { edit, probes: false }))).toEqual([NEEDS_INPUT, 'pass']);
  });

  test.each([
    ['has the same error', () => {}, 'fail at plan'],
    ['explains it in other words', (record) => Object.assign(errorsOf(record)[0], { detail: 'Other.' }), NEEDS_INPUT],
    ['has trouble', timeOut, NEEDS_INPUT],
  ])('where the run with other values %s, the cell is judged by that', (_, change, verdict) => {
    const edit = (record) => isRetry(record) && change(record);
    const result = replay('another-version-passes', { ...ONLY_CONTROL, edit });
    expect([verdicts(result), retriesOf(result).length]).toEqual([[verdict, 'pass'], 1]);
  });

  test.each([
    ['as they ran', (job) => job, 'fail'],
    [
      'where the pass had other values',
      (job) => (job.version === '1.15.5' ? { ...job, values: { ...FIRST_VALUES, seed: 1 } } : job),
      'untested',
    ],
    [
      'where the retries were of another cell',
      (job) => (job.probe ? { ...job, probe: { ...job.probe, of: 'other' } } : job),
      'untested',
    ],
  ])('the same records, %s', (_, change, status) => {
    const { runs } = replay('another-version-passes', { probes: false });
    const others = runs.records.map((record) => ({ ...record, job: change(record.job) }));
    expect(judgeCell(runs.cells[0], runs.proposed, others).status).toBe(status);
  });

  test('one that quotes a name of ours is untested, although another version passes', () => {
    const result = replay('quoted-value');
    expect([verdicts(result), errorKinds(result), result.report.exitCode]).toEqual([[NEEDS_INPUT, 'pass'], [], 3]);
  });

  test('one that no value cures is untested, and names the variable', () => {
    const result = replay('no-value-cures');
    expect([verdicts(result), result.runs.values]).toEqual([[NEEDS_INPUT, NEEDS_INPUT], FIRST_VALUES]);
    expect(result.report.cells[0].reason.message).toContain('var.name');
    expect(blockToPaste(result)).toEqual({ vars: { name: expect.any(String) } });
  });

  test('one that the workspace reaches is untested, and asks for the real ones', () => {
    const result = replay('workspace');
    expect([verdicts(result), blockToPaste(result)]).toEqual([[NEEDS_INPUT], { workspaces: ['default'] }]);
  });

  test('one that an inferred schema reaches is untested, and no value is tried', () => {
    const result = replay('inferred-schema');
    expect([verdicts(result), result.jobs.length]).toEqual([['untested: inference'], 1]);
  });

  test.each([
    ['mock-answer', 'untested: mock-fault', 2],
    ['state', 'untested: faked-state', 1],
    ['provider-list', 'untested: provider-unavailable', 1],
  ])('one that a %s reaches is %s, after %i runs', (kind, verdict, runs) => {
    const edit = editErrors(({ trace }) => Object.assign(trace.reachedBy[0], { kind }));
    const result = replay('inferred-schema', { edit, instead: () => ({ fresh: false }) });
    expect([verdicts(result), result.jobs.length]).toEqual([[verdict], runs]);
  });

  test("a cell fails if one of its errors is the module's, and shows only that one", () => {
    const result = replay('own-error-beside-ours');
    expect(errorsOf(result.runs.cells[0])).toHaveLength(2);
    expect(result.report.cells).toMatchObject([{ status: 'fail', diagnostics: [{ block: 'output.size' }] }]);
  });

  test("the words of a module's own error_message decide nothing", () => {
    expect(verdicts(replay('own-message'))).toEqual([NEEDS_INPUT]);
    // This message quotes our value, and so is another one in each retry.
    const edit = editErrors((error, { job }) => {
      error.trace.raisedBy = 'rule';
      error.detail = `${error.trace.reachedBy[0].value} is wrong${job.probe ? ' again' : ''}.`;
    });
    expect(verdicts(replay('value-not-used', { ...ONLY_CONTROL, edit }))).toEqual(['fail at plan']);
  });
});

describe('a shape is evidence', () => {
  test.each([
    ['shape-is-evidence', ['1.9.8', '1.15.5']],
    ['shape-is-evidence', ['1.9.8']],
    ['default-passes-elsewhere', ['1.9.8', '1.15.5']],
    ['default-passes-elsewhere', ['1.9.8']],
    ['only-a-shape', ['1.9.8', '1.15.5']],
  ])('%s on %j fails, as another release takes that shape', (name, only) => {
    const result = replay(name, { only });
    expect([verdicts(result)[0], result.runs.values, result.report.exitCode]).toEqual([
      'fail at plan',
      FIRST_VALUES,
      1,
    ]);
  });

  test('with no search for the version to blame, the finding names the release that took it', () => {
    const { findings } = replay('shape-is-evidence', { only: ['1.9.8'] }).report;
    expect(findings.find(({ kind }) => kind === 'broken').message).toContain('and passes on 1.15.5.');
  });

  test('where no other release takes it, another shape is used', () => {
    // The other releases fail as this one does, and the cell passes as its retry did.
    const instead = ({ values }) => ({ version: '1.9.8', steps: values.vars.cache && ['init', 'validate', 'plan'] });
    const result = replay('shape-is-evidence', { only: ['1.9.8'], instead });
    expect([verdicts(result), result.runs.values.vars.cache.size]).toEqual([['pass'], expect.any(Number)]);
  });
});

describe('what a pass may rest on', () => {
  test('a default of a root is not changed', () => {
    const result = replay('default-of-root');
    expect([verdicts(result), result.jobs.length]).toEqual([['fail at plan'], 1]);
  });

  test('a root whose variable file sets an undeclared variable is untested, naming both', () => {
    const result = replay('renamed-variable');
    expect([verdicts(result), result.report.exitCode]).toEqual([[NEEDS_INPUT], 3]);
    expect(result.report.cells[0].reason.message).toMatch(/"size" \(env\/prod\.tfvars\).*var\.instance_size/);
  });

  test('an undeclared variable alone is no reason for doubt', () => {
    const edit = ({ phases }) => Object.assign(phases[0], { assumptions: [] });
    expect(verdicts(replay('renamed-variable', { edit }))).toEqual(['pass']);
  });

  test('a null default that nothing asks to be set leaves the cell untested, with the value that worked', () => {
    const result = replay('default-refused');
    expect([verdicts(result), result.runs.values]).toEqual([[NEEDS_INPUT, NEEDS_INPUT], FIRST_VALUES]);
    expect(blockToPaste(result)).toEqual({ vars: retriesOf(result)[0].job.values.vars });
  });

  test.each([
    ['default-set-by-example', { suffix: 'x' }],
    ['default-demanded-by-rule', { size: expect.any(Number) }],
    ['default-demanded-by-provider', { size: expect.any(Number) }],
  ])('%s may be set', (name, vars) => {
    const result = replay(name);
    expect([verdicts(result), result.runs.values.vars, result.runs.hasOverrides]).toEqual([['pass'], vars, true]);
  });

  test("with no retry, a default that the module's own rule refuses is untested", () =>
    expect(verdicts(replay('default-demanded-by-rule', { triesValues: false }))).toEqual([NEEDS_INPUT]));

  test('a missing file is supplied if git ignores it', () => {
    const result = replay('file-ignored');
    expect([verdicts(result), Object.keys(result.runs.values.files)]).toEqual([['pass'], ['build/fn.zip']]);
  });

  test('a missing file that belongs in the repository leaves the cell untested', () => {
    const result = replay('file-missing');
    expect([verdicts(result), result.runs.values]).toEqual([[NEEDS_INPUT], FIRST_VALUES]);
    expect(blockToPaste(result)).toEqual({ files: { 'fn.zip': expect.any(String) } });
  });

  test('an error that stays with a stand-in is untested, as that may be in the wrong place', () => {
    const instead = () => ({ values: FIRST_VALUES, steps: undefined });
    expect(verdicts(replay('file-missing', { instead }))).toEqual([NEEDS_INPUT]);
  });

  test('a value that a mocked apply gave is not changed, and the one that worked is shown', () => {
    const result = replay('mocked-at-apply');
    expect([verdicts(result), result.runs.values]).toEqual([[NEEDS_INPUT], FIRST_VALUES]);
    expect(blockToPaste(result)).toEqual({ mocks: { random_pet: { id: expect.stringMatching(/^[\d.]+\/\d+$/) } } });
  });

  test('on 0.11, an error at validate that comes only from a generated variable is a warning', () => {
    const { report, runs } = replay('placeholder-on-0-11');
    expect(report.cells).toMatchObject([{ status: 'pass', diagnostics: [{ severity: 'warning', incidental: true }] }]);
    expect(lastCommand(runs.cells[0]).exitCode).toBe(0);
  });
});

test('an assumption with no block to paste gets a comment, and one that a user cannot replace gets nothing', () => {
  const assumptions = [
    { kind: 'stand-in', name: '/etc/key' },
    { kind: 'mock', name: 'data.a.b' },
    { kind: 'schema', name: 'acme' },
    { kind: 'missing-file', name: 'a b', supply: { files: { 'a: b': '...' } } },
  ];
  expect(toSuspects(assumptions, undefined).map(({ name, yaml }) => [name, parse(yaml)])).toEqual([
    ['/etc/key', null],
    ['data.a.b', null],
    ['a b', { files: { 'a: b': '...' } }],
  ]);
});
