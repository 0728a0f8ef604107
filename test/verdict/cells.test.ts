import { describe, expect, test } from 'vitest';
import { matchFailure, recordFailure } from '../../src/verdict/reproduction.js';
import { turnsRunRed } from '../../src/verdict/status.js';
import { parseSelector } from '../../src/versions/selector.js';
import { errorKinds, lastCommand, replay, TIMEOUT, timeOut, verdicts } from '../helpers/replay.js';

const UNAVAILABLE = { code: 'provider-unavailable', message: 'No source has it' };

describe('the status of a cell', () => {
  test('a pass costs no other run, and its plan is kept for comparing', () => {
    const result = replay('plain-pass');
    expect([verdicts(result), result.jobs.length, result.report.exitCode]).toEqual([['pass', 'pass', 'pass'], 3, 0]);
    expect(result.report.cells[0]).toMatchObject({ resources: 1, coverage: { planned: 1, declared: 1 } });
    expect(Object.keys(result.observations.plans)).toEqual(result.report.cells.map(({ id }) => id));
  });

  test('a release that no source has is untested, which --allow-missing excuses', () => {
    const result = replay('unavailable-release');
    expect([verdicts(result), result.report.exitCode]).toEqual([['pass', 'untested: unavailable'], 3]);
    expect(replay('unavailable-release', { settings: { allowMissing: true } }).report.exitCode).toBe(0);
  });

  test('a command that was killed is untested, which --allow-missing does not excuse', () => {
    const edit = (record) => record.job.version === '1.5.7' && timeOut(record);
    const result = replay('plain-pass', { edit, settings: { allowMissing: true } });
    expect([verdicts(result), result.report.exitCode]).toEqual([['untested: timeout', 'pass', 'pass'], 3]);
  });

  test('a panic is a crash', () =>
    expect(verdicts(replay('crash-at-apply'))).toEqual(['fail at apply', 'crash at apply']));

  test('versions that share no plugin protocol do not apply, and change no exit code', () => {
    const result = replay('no-shared-protocol');
    expect([verdicts(result), result.report.exitCode]).toEqual([['not-applicable: protocol', 'pass'], 0]);
  });

  test('provider pins that no version meets fail at init', () => {
    const result = replay('provider-pins-clash');
    expect([verdicts(result), errorKinds(result)[0]]).toEqual([['fail at init'], 'empty-pin']);
  });

  test.each([
    [UNAVAILABLE, 'untested: provider-unavailable'],
    [{ code: 'protocol', message: '' }, 'not-applicable: protocol'],
  ])('steps that succeed without one of their providers are no pass: %j', (unavailable, verdict) => {
    const edit = ({ phases }) => Object.assign(phases[0].providers[0], { unavailable });
    expect(verdicts(replay('minimum-passes', { edit, probes: false }))).toEqual([verdict, verdict]);
  });

  test.each([
    [{ reason: { code: 'module-unavailable', message: '' } }, 'untested: module-unavailable'],
    [{ error: { severity: 'error', summary: 'No such module', detail: '', file: 'main.tf', line: 1 } }, 'fail at init'],
  ])('a remote module that cannot be installed: %j', (missingModule, verdict) => {
    const edit = ({ phases }) => Object.assign(phases[0], { commands: [], plan: null, missingModule });
    expect(verdicts(replay('plain-pass', { edit, only: ['1.5.7'], probes: false }))).toEqual([verdict]);
  });

  test('a failure with no error to read is a failure', () => {
    const edit = (record) => Object.assign(lastCommand(record), { exitCode: 1 });
    expect(verdicts(replay('plain-pass', { edit, only: ['1.5.7'], probes: false }))).toEqual(['fail at plan']);
  });
});

describe('who planned', () => {
  const plannerWith = (provider, mock = {}) => {
    const edit = ({ phases }) => Object.assign(Object.assign(phases[0].providers[0], provider).mock, mock);
    const { report } = replay('minimum-passes', { edit, probes: false });
    return { ...report.cells[0].providers.random, notices: report.notices };
  };

  test.each([
    ['the provider', {}, {}, 'real'],
    ['a real provider', { mode: 'real' }, {}, 'real'],
    ['a provider with no profile', { hasProfile: false }, { real: [] }, 'faked'],
    ['one that planned with empty settings', { hasProfile: false }, {}, 'real'],
    ['the provider, with a mocked data source', {}, { faked: ['data.random_a'] }, 'real'],
    ['the provider for one type, and we for another', {}, { faked: ['random_id'] }, 'mixed'],
    ['we alone', {}, { real: [], fallbacks: [{ type: null, why: 'no' }] }, 'faked'],
  ])('%s', (_, provider, mock, plan) => expect(plannerWith(provider, mock).plan).toBe(plan));

  test.each([
    [null, /random 3\.\S+ cannot be configured offline.*no network/],
    ['provider', /did not check the module's provider block: no network/],
    ['random_bytes', /^random_bytes .*no network/],
  ])('a fallback for %s gets a notice', (type, notice) =>
    expect(plannerWith({}, { fallbacks: [{ type, why: 'no network' }] }).notices[0]).toMatch(notice),
  );
});

describe("a module's own tests", () => {
  const testsOf = ({ report }) => report.cells.map(({ tests }) => tests?.map(({ status }) => status));

  test('pass, and a release with no test command says so', () => {
    const result = replay('tests-pass');
    expect([verdicts(result), testsOf(result)]).toEqual([
      ['pass', 'pass'],
      [undefined, ['pass']],
    ]);
    expect(result.report.cells.map(({ testsSkipped }) => testsSkipped)).toEqual(['has no test command', undefined]);
  });

  test('fail the cell, and a release that runs none is no cure', () => {
    const result = replay('tests-fail');
    expect([verdicts(result), testsOf(result)[1]]).toEqual([['pass', 'fail at test'], ['fail']]);
    expect([result.report.cells[1].blame, errorKinds(result)]).toEqual([[], ['broken']]);
  });

  test('are untested where they leave a required variable unset', () => {
    const result = replay('test-lacks-variable');
    expect([verdicts(result), testsOf(result)]).toEqual([['untested: needs-input'], [['untested']]]);
  });

  test.each([
    ['tests-pass', { exitCode: 1 }, 'fail at plan'],
    ['tests-pass', { exitCode: null, trouble: TIMEOUT }, 'untested: timeout'],
    ['tests-fail', { exitCode: null, trouble: TIMEOUT }, 'fail at test'],
  ])('%s beside a plan that ends with %j: %s', (name, ending, verdict) => {
    const edit = (record) => Object.assign(lastCommand(record), ending);
    expect(verdicts(replay(name, { edit, only: ['1.9.8'], probes: false }))).toEqual([verdict]);
  });
});

describe('expected failures', () => {
  const selectors = (...texts) => texts.map(parseSelector);
  const expecting = (name, ...entries) =>
    replay(name, { probes: false, edit: (record) => Object.assign(record, { expect: entries }) });

  test.each([
    ['any error on the failing release', { terraform: selectors('1.3') }, []],
    ['its error, however it is wrapped', { terraform: selectors('< 1.5'), error: 'Call to\n unknown function' }, []],
    ['another error', { terraform: selectors('1.3'), error: 'Invalid index' }, ['too-loose', 'unmet-expect']],
    ['every release', {}, ['unmet-expect']],
    ['the other tool', { tofu: selectors('1.3') }, ['too-loose']],
    ['a selector that did not choose it', { terraform: selectors('latest') }, ['too-loose']],
    ['a provider that it does not use', { providers: { tls: selectors('4') } }, ['too-loose']],
  ])('an entry for %s', (_, entry, kinds) => {
    const result = expecting('blame-release', entry);
    expect([errorKinds(result), result.report.exitCode]).toEqual([kinds, Math.min(kinds.length, 1)]);
    expect(result.report.cells.some(turnsRunRed)).toBe(kinds.length > 0);
  });

  test('an entry may name the version that the pins chose for a provider', () =>
    expect(expecting('blame-provider', { providers: { tls: selectors('>= 4') } }).report.exitCode).toBe(0));

  test("an error that may be ours is the module's once the user names it, and gets no retry", () => {
    const named = expecting('no-value-cures', { error: 'Invalid index' });
    expect([verdicts(named), named.jobs.length, named.report.exitCode]).toEqual([
      ['fail at plan', 'fail at plan'],
      2,
      0,
    ]);
    const { report } = expecting('no-value-cures', {});
    expect([report.cells[0].status, report.exitCode, report.cells.some(turnsRunRed)]).toEqual(['untested', 3, false]);
  });
});

describe('the failure that a bundle was made of', () => {
  const [failed, passed] = replay('blame-release').report.cells;
  const failure = recordFailure(failed);

  test('is kept without its file and line', () => {
    expect(failure).toMatchObject({ step: 'validate', summary: 'Call to unknown function', block: 'output.o' });
    expect([failure.file, failure.line, recordFailure(passed)]).toEqual([undefined, undefined, undefined]);
  });

  test.each([
    [{}, 'same'],
    [{ detail: undefined }, 'same'],
    [{ detail: 'Another explanation.' }, 'alike'],
    [{ summary: 'Invalid index' }, null],
    [{ block: 'output.other' }, null],
    [{ step: 'apply' }, null],
  ])('with %j is %s', (change, match) => expect(matchFailure(failed, { ...failure, ...change })).toBe(match));

  test('is not that of a pass', () => expect(matchFailure(passed, failure)).toBeNull());
});
