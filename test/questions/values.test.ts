import { describe, expect, test } from 'vitest';
import { askAll } from '../../src/questions/question.js';
import { ScenarioRuns } from '../../src/questions/scenario-runs.js';
import { withWorkingValues } from '../../src/questions/values/working-values.js';
import { answer } from '../helpers/questions.js';
import { errorsOf, lastCommand, replay, verdictOf, verdicts } from '../helpers/replay.js';

const FIRST_VALUES = { vars: {}, mocks: {}, files: {} };
const NEEDS_INPUT = 'untested: needs-input';

const retriesOn = ({ jobs }, release) => jobs.filter(({ version, probe }) => version === release && probe?.changed);
const setName = (value, more) => ({
  assumption: 'var.name',
  path: ['vars', 'name'],
  base: 'first',
  value,
  changesShape: false,
  ...more,
});
/** Every job gets the record of the first run, so that `edit` alone decides what a value does. */
const asFirstRun = () => ({ values: FIRST_VALUES, steps: undefined });
const pass = (record) => Object.assign(lastCommand(record), { exitCode: 0, diagnostics: [] });

describe('the search for a cure', () => {
  test('makes one change for each error at a time, and keeps those whose error is then gone', () => {
    const result = replay('two-variables-cured');
    expect(retriesOn(result, '1.9.8')[0].probe.changed).toEqual(['var.a', 'var.b', 'var.c']);
    expect([verdicts(result), Object.keys(result.runs.values.vars)]).toEqual([[NEEDS_INPUT], ['a', 'b']]);
    expect(result.report.cells[0].suspects.map(({ name }) => name)).toEqual(['var.c']);
  });

  test('gives up after twelve tries', () => {
    const lookUp = () => Array.from({ length: 20 }, (_, index) => setName(`value ${index}`));
    const result = replay('no-value-cures', { only: ['1.9.8'], instead: asFirstRun, lookUp });
    expect([verdicts(result), retriesOn(result, '1.9.8').length]).toEqual([[NEEDS_INPUT], 12]);
  });

  test('does not take a value of the wrong type for a cure, although it hides the error', () => {
    const edit = (record) => {
      const { name } = record.job.values.vars;
      if (name === 'right') pass(record);
      if (name === 'wrong') Object.assign(errorsOf(record)[0], { summary: 'Wrong type', block: 'var.name', line: 1 });
    };
    const lookUp = () => [setName('wrong'), setName('right')];
    const result = replay('no-value-cures', { only: ['1.9.8'], instead: asFirstRun, lookUp, edit });
    expect([verdicts(result), result.runs.values.vars]).toEqual([['pass'], { name: 'right' }]);
    expect(result.jobs.filter(({ probe }) => !probe)).toHaveLength(2);
  });

  test('goes on to the error that a cure uncovers, and takes no change that brings the first one back', () => {
    const edit = (record) => {
      const { name } = record.job.values.vars;
      if (name === 'cures both') pass(record);
      if (name === 'cures the first') Object.assign(errorsOf(record)[0], { summary: 'Second', line: 9 });
    };
    const lookUp = ({ error }) =>
      error.line === 9 ? [setName('cures the second'), setName('cures both')] : [setName('cures the first')];
    const result = replay('no-value-cures', { only: ['1.9.8'], instead: asFirstRun, lookUp, edit });
    expect([verdicts(result), result.runs.values.vars]).toEqual([['pass'], { name: 'cures both' }]);
  });

  test('keeps no value that was found only behind one that may not be kept', () => {
    const edit = (record) => {
      const { vars, files } = record.job.values;
      if (files.a && vars.name) pass(record);
      else if (files.a) Object.assign(errorsOf(record)[0], { summary: 'Second', line: 9 });
    };
    const overrides = { kind: 'missing-file', belongsInRepository: true };
    const lookUp = ({ error }) => [error.line === 9 ? setName('b') : setName('a', { path: ['files', 'a'], overrides })];
    const result = replay('no-value-cures', { only: ['1.9.8'], instead: asFirstRun, lookUp, edit });
    expect(result.report.probes.map(verdictOf)).toEqual([NEEDS_INPUT, 'pass']);
    expect([verdicts(result), result.runs.values]).toEqual([[NEEDS_INPUT], FIRST_VALUES]);
  });

  test('sets one of two defaults at a time, as they may exclude each other', () =>
    expect(retriesOn(replay('default-demanded-by-rule'), '1.9.8').map(({ probe }) => probe.changed)).toEqual([
      ['var.size'],
    ]));

  test('stops at the plan, unless the failure came later', () => {
    expect(retriesOn(replay('file-ignored'), '1.9.8')[0].steps).toEqual(['init', 'validate', 'plan']);
    expect(retriesOn(replay('mocked-at-apply'), '1.9.8')[0].steps).toBeUndefined();
  });
});

describe('cells that fail in one way', () => {
  test('share the search of the newest', () => {
    const result = replay('no-value-cures');
    expect(retriesOn(result, '1.9.8').length).toBeGreaterThan(1);
    expect(retriesOn(result, '1.5.7')).toEqual([]);
  });

  test('each get one run with the values that it found and may not keep', () => {
    const result = replay('default-refused');
    const [follower, ...more] = retriesOn(result, '1.5.7');
    expect([follower.values, more]).toEqual([retriesOn(result, '1.9.8')[0].values, []]);
  });
});

describe('starting again with better values', () => {
  test('ends where two versions want different values, and blames neither', () => {
    const wanted = { '1.5.7': 'old', '1.9.8': 'new' };
    const edit = (record) => record.job.values.vars.name === wanted[record.job.version] && pass(record);
    const lookUp = ({ purpose }) => (purpose === 'cure' ? [setName('new'), setName('old')] : [setName('other')]);
    const result = replay('no-value-cures', { instead: asFirstRun, lookUp, edit });
    expect(verdicts(result).sort()).toEqual(['pass', NEEDS_INPUT]);
    expect(result.report.exitCode).toBe(3);
  });

  test('happens at most five times', () => {
    const runs = new ScenarioRuns('m', { proposed: { core: null, providers: {} }, triesValues: true });
    let starts = 0;
    const question = withWorkingValues([runs], function* () {
      starts++;
      if (runs.keepsValues && starts < 20) runs.values = { ...FIRST_VALUES, seed: starts };
      yield* askAll([]);
      return runs.values.seed;
    });
    expect([answer(question), starts]).toEqual([5, 6]);
  });
});

describe('a shard', () => {
  test("runs the other shards' cells out of sight, and so gives the verdict of a whole run", () => {
    const result = replay('another-version-passes', { only: ['1.9.8'], reserve: ['1.15.5'], probes: false });
    expect(verdicts(result)).toEqual(['fail at plan']);
    expect(result.jobs.filter(({ hidden }) => hidden)).toMatchObject([{ version: '1.15.5' }]);
  });

  test('whose cells all pass runs nothing more', () =>
    expect(replay('mocked-value-cured', { only: ['1.15.5'], reserve: ['1.5.7'], probes: false }).jobs).toHaveLength(1));
});

describe('one job for a person to watch', () => {
  test('gets its values out of sight first', () => {
    const { found, jobs } = replay('mocked-value-cured', { ask: 'repro' });
    expect([found.status, jobs[0].hidden]).toEqual(['pass', true]);
  });

  test('is not applied out of sight, and keeps its values when it fails', () => {
    const { found, jobs, runs } = replay('mocked-at-apply', { ask: 'repro' });
    expect([verdictOf(found), jobs[0].steps, runs.values]).toEqual([
      NEEDS_INPUT,
      ['init', 'validate', 'plan'],
      FIRST_VALUES,
    ]);
  });

  test('is judged as in a matrix, once another cell of that passes', () => {
    const judge = (others) => verdictOf(replay('another-version-passes', { ask: 'repro', others }).found);
    expect([judge([]), judge(['1.15.5'])]).toEqual([NEEDS_INPUT, 'fail at plan']);
  });
});
