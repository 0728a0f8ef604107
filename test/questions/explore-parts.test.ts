import { describe, expect, test } from 'vitest';
import { FIRST_VALUES } from '../../src/matrix/cell-job.js';
import { varsOf } from '../../src/model/values.js';
import { findDifferences, isCoveredBy } from '../../src/questions/explore/differences.js';
import { makeWork } from '../../src/questions/explore/make-work.js';
import { shrinkSet } from '../../src/questions/explore/shrink.js';
import { runJob } from '../../src/questions/question.js';
import { answer } from '../helpers/questions.js';

const setOf = (explored) => ({ ...FIRST_VALUES, explored });
const errorAt = (line, trace = {}, more = {}) => ({
  ...{ severity: 'error', summary: 'Invalid value', detail: '', file: 'main.tf', line, block: 'a.b', ...more },
  trace: { raisedBy: 'terraform', reachedBy: [], ...trace },
});
/** Without errors it passes. With an empty list it fails and says nothing. */
const recordOf = (errors, { version = '1.9.8', providers = {}, values } = {}) => ({
  job: { tool: 'terraform', version, providers, values },
  phases: [
    {
      providers: [],
      plannedBlocks: errors ? undefined : [],
      commands: [{ step: 'plan', exitCode: errors ? 1 : 0, diagnostics: errors ?? [], trouble: null }],
    },
  ],
});

describe('making a set work', () => {
  const EFFORT = { roundsToCure: 3, curesEach: 2, roundsToTrim: 5, rounds: 6 };
  const change = (name, value, more) => ({
    assumption: `var.${name}`,
    path: ['vars', name],
    base: null,
    value,
    ...more,
  });
  const uses = (name) => ({ reachedBy: [{ name: `var.${name}`, isUsed: true }] });

  /** A retreat takes out the variable `a`. */
  function attempt(first, errorsFor, curesFor, effort = EFFORT) {
    const tried = [];
    const serve = (request) => {
      if (request.kind === 'suggest') return curesFor(request.error);
      if (request.kind === 'retreat') {
        const { a: _, ...vars } = request.vars;
        return { vars, lost: 'a' in request.vars ? [['block']] : [] };
      }
      const [{ values }] = request.jobs;
      tried.push(varsOf(values));
      return [recordOf(errorsFor(varsOf(values)), { values })];
    };
    const question = makeWork(setOf(first), {}, effort, (values) => runJob({ values }));
    return { ...answer(question, serve), tried };
  }
  const failsWith = (error) => (vars) => ('a' in vars && vars.a !== 'good' ? [error] : undefined);

  test('an error gets each change once, and then the set loses that part', () => {
    const error = errorAt(1, uses('a'));
    const cures = () => ['x', 'y', 'good'].map((value) => change('a', value));
    const { tried, record, refused, lost } = attempt({ a: '', b: 1 }, failsWith(error), cures);
    expect(tried).toEqual([{ a: '', b: 1 }, { a: 'x', b: 1 }, { a: 'y', b: 1 }, { b: 1 }]);
    expect([record, refused].map(({ job }) => varsOf(job.values))).toEqual([{ b: 1 }, { a: 'y', b: 1 }]);
    expect([...lost]).toEqual([['block', error]]);
  });

  test('no change is tried after the rounds for those', () => {
    const cures = () => ['x', 'good'].map((value) => change('a', value));
    const { tried } = attempt({ a: '', b: 1 }, failsWith(errorAt(1)), cures, { ...EFFORT, roundsToCure: 1 });
    expect(tried.map(({ a }) => a)).toEqual(['', 'x', undefined]);
  });

  test('a set that nothing changes is given up at once', () => {
    const { tried, record } = attempt(
      { b: 1 },
      () => [errorAt(1)],
      () => [],
    );
    expect([tried, record]).toEqual([[{ b: 1 }], undefined]);
  });

  test.each([
    ['another shape', true, uses('a'), { changesShape: true }],
    ['another value of a switch', true, { reachedBy: [{ name: 'var.a', isUsed: false }] }, {}],
    ['other characters', false, uses('a'), {}],
    ['another shape, for a provider,', false, { ...uses('a'), raisedBy: 'provider' }, { changesShape: true }],
  ])('an error that %s cures is kept for the other versions: %s', (_, isKept, trace, kind) => {
    const { record, avoided } = attempt({ a: '' }, failsWith(errorAt(1, trace)), () => [change('a', 'good', kind)]);
    expect([varsOf(record.job.values), avoided !== undefined]).toEqual([{ a: 'good' }, isKept]);
  });

  test('a guess is left out beside an exact change, and so is a file that belongs in the repository', () => {
    const cures = () => [
      change('a', 'guess'),
      { ...change('a', ''), path: ['files', 'f'], overrides: { kind: 'missing-file', belongsInRepository: true } },
      change('a', 'good', { isExact: true, overrides: { kind: 'default', isSetByExample: false } }),
    ];
    expect(attempt({ a: '' }, failsWith(errorAt(1)), cures).tried).toEqual([{ a: '' }, { a: 'good' }]);
  });

  test.each([
    ['Conflicting configuration arguments', { a: 'good', b: '' }],
    ['Invalid value', { a: 'good', b: 'good' }],
  ])('two errors "%s" in one block are cured by %j', (summary, cured) => {
    const errors = [1, 2].map((line) => errorAt(line, {}, { summary }));
    const cures = ({ line }) => [change(line === 1 ? 'a' : 'b', 'good')];
    expect(attempt({ a: '', b: '' }, ({ a }) => (a ? undefined : errors), cures).tried.at(-1)).toEqual(cured);
  });
});

describe('a difference between two runs of a set', () => {
  const runs = { judge: ({ phases }) => ({ status: phases[0].plannedBlocks ? 'pass' : 'fail' }) };
  const between = (...records) => findDifferences(runs, records);
  const linesIn = (...records) => between(...records).map(({ error }) => error?.line);
  const NEWER = { version: '1.15.5' };
  const byProvider = [errorAt(1, { raisedBy: 'provider' })];

  test('is each error that the other run lacks, even if that one fails too', () => {
    expect(linesIn(recordOf([errorAt(3), errorAt(2), errorAt(1)]), recordOf([errorAt(2)], NEWER))).toEqual([1, 3]);
  });

  test('comes first if the other run passes', () => {
    const found = between(recordOf([errorAt(1)]), recordOf([errorAt(2)], NEWER), recordOf(undefined));
    expect(found.map(({ passesElsewhere }) => passesElsewhere)).toEqual([true, true, false, false]);
  });

  test('is a failure with no error only beside a pass', () => {
    expect(linesIn(recordOf([]), recordOf(undefined, NEWER))).toEqual([undefined]);
    expect(linesIn(recordOf([]), recordOf([], NEWER))).toEqual([]);
  });

  test('is not an error that a mocked answer reaches', () => {
    const mocked = errorAt(1, { reachedBy: [{ kind: 'mock-answer', name: 'a' }] });
    expect(linesIn(recordOf([mocked]), recordOf(undefined, NEWER))).toEqual([]);
  });

  test.each([
    [{ p: '1.0.0' }, [1]],
    [{ p: '3.0.0' }, []],
    [{ p: '3.0.0', other: '1.0.0' }, []],
    [{ p: '3.0.0', q: '1.0.0' }, [1]],
  ])("is a provider's error on %j, beside a pass on 2.0.0: %j", (providers, lines) => {
    const pass = recordOf(undefined, { providers: { p: '2.0.0', q: '2.0.0' } });
    expect(linesIn(recordOf(byProvider, { providers }), pass)).toEqual(lines);
  });

  test("is not a provider's error where the other run fails too", () => {
    expect(linesIn(recordOf(byProvider), recordOf([], NEWER))).toEqual([]);
  });

  test('is looked into once for each error and version, and again once it has a pass beside it', () => {
    const of = (errors, versions, other) => between(recordOf(errors, versions), recordOf(other, NEWER))[0];
    const known = of([errorAt(1)]);
    const withoutPass = of([errorAt(1)], {}, []);
    const covered = [of([errorAt(1)]), withoutPass].map((some) => isCoveredBy(some, known));
    expect([...covered, isCoveredBy(of([]), of([]))]).toEqual([true, true, true]);
    const others = [
      of([errorAt(2)]),
      of([]),
      of([errorAt(1)], { version: '1.5.7' }),
      of([errorAt(1)], { providers: { p: '1.0.0' } }),
    ];
    expect([...others.map((some) => isCoveredBy(some, known)), isCoveredBy(known, withoutPass)]).not.toContain(true);
  });
});

describe('shrinking a set', () => {
  function shrink(vars, places, suspected, shows) {
    let tries = 0;
    const stillShows = function* (values) {
      tries++;
      return yield varsOf(values);
    };
    const serve = (request) => (request.kind === 'removable' ? places : shows(request));
    return { left: varsOf(answer(shrinkSet({}, setOf(vars), suspected, stillShows), serve)), tries };
  }

  test('leaves only what the error needs, and tries no part of what is gone', () => {
    const vars = { a: { x: 1, y: 1 }, b: { x: 1 }, c: 1 };
    const places = [['a'], ['b'], ['c'], ['a', 'x'], ['a', 'y'], ['b', 'x']];
    expect(shrink(vars, places, ['a'], ({ a }) => a?.y === 1)).toEqual({ left: { a: { y: 1 } }, tries: 5 });
    expect(shrink(vars, [['b'], ['b', 'x']], [], () => true).tries).toBe(1);
  });

  test('ends after 24 tries', () => {
    const vars = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [`v${index}`, 1]));
    const places = Object.keys(vars).map((name) => [name]);
    expect(shrink(vars, places, [], () => false)).toEqual({ left: vars, tries: 24 });
  });
});
