import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { renderTerminal } from '../../src/report/terminal.js';
import { conclude } from '../../src/verdict/conclude.js';
import { settle } from './world.js';

const APPLY = ['init', 'validate', 'plan', 'apply', 'replan', 'destroy'];
const versionsOf = (count) =>
  Array.from({ length: count }, (_, index) => `${1 + Math.floor(index / 50)}.${index % 50}.0`);
const versions = versionsOf(128);
const options = { steps: APPLY, versions, names: () => ['b'] };
/** Each step passes from the version of b at its index. */
const passingFrom =
  (indexes, all = versions) =>
  ({ b }, _job, step) =>
    all.indexOf(b) >= (indexes[step] ?? 0);
const suggestions = ({ pins }) => pins.map(({ suggested }) => suggested);

describe('a false minimum version', () => {
  test.each([12, 28, 64, 128])('among %i releases takes at most their logarithm and 3 more runs', (count) => {
    const all = versionsOf(count);
    for (let validate = 1; validate < count; validate++) {
      const report = settle(['1.9.8'], passingFrom({ validate }, all), { ...options, versions: all });
      expect(suggestions(report)).toEqual(['>= 0.12', '>= 1.0', `>= ${all[validate]}`]);
      expect(report.jobs.length).toBeLessThanOrEqual(Math.ceil(Math.log2(count)) + 3);
    }
  });

  test('is searched with the steps up to the one that failed, once one version has passed them all', () => {
    const { jobs } = settle(['1.9.8'], passingFrom({ validate: 40 }), options);
    const whole = jobs.filter(({ steps }) => !steps).map(({ providers }) => providers);
    expect(whole.map(({ b }) => b)).toEqual([versions[0], undefined, versions[64], versions[40]]);
    expect(new Set(jobs.flatMap(({ steps }) => steps ?? []))).toEqual(new Set(['init', 'validate']));
  });

  test('takes no more runs where the middle version gets past that step and fails at a later one', () => {
    for (let plan = 65; plan < versions.length; plan++) {
      const report = settle(['1.9.8'], passingFrom({ validate: 40, plan }), options);
      expect(suggestions(report).at(-1)).toBe(`>= ${versions[plan]}`);
      expect(report.jobs.length).toBeLessThanOrEqual(Math.log2(versions.length) + 3);
    }
  });

  test('moves only to a version that passes every step', () => {
    const index = fc.integer({ min: 0, max: versions.length - 1 });
    const property = fc.property(fc.record({ validate: index, plan: index, destroy: index }), (indexes) => {
      const lowest = Math.max(...Object.values(indexes));
      fc.pre(lowest > 0);
      const report = settle(['1.9.8'], passingFrom(indexes), options);
      expect(suggestions(report)).toEqual(['>= 0.12', '>= 1.0', `>= ${versions[lowest]}`]);
      const named = [
        ...renderTerminal(report, { columns: 120, color: false }).matchAll(/passes\s+on\s+b\s+([\d.]+\d)/g),
      ].map((match) => match[1]);
      expect(new Set(named)).toEqual(new Set([versions[lowest]]));
    });
    fc.assert(property, { seed: 29, numRuns: 60 });
  });

  test('is found for each of two providers, although the errors name only one', () => {
    const passes = ({ a, b }, _job, step) =>
      step === 'validate' ? versions.indexOf(b) >= 70 : versions.indexOf(a) >= 20;
    expect(suggestions(settle(['1.9.8'], passes, options))).toEqual([
      '>= 0.12',
      `>= ${versions[20]}`,
      `>= ${versions[70]}`,
    ]);
  });

  test('is found although the errors name another provider', () => {
    const report = settle(['1.9.8'], passingFrom({ validate: 70 }), { ...options, names: () => ['a'] });
    expect(suggestions(report)).toEqual(['>= 0.12', '>= 1.0', `>= ${versions[70]}`]);
  });
});

test('a provider with no lower bound gets none from the oldest version that a search happened to run', () => {
  const passes = ({ b }) => versions.indexOf(b) < 115;
  const { pins } = settle(['1.9.8'], passes, { ...options, steps: ['init', 'validate'], pin: '< 9.0' });
  expect(pins.at(-1).suggested).toBe(`<= ${versions[114]}`);
});

describe('cached schemas', () => {
  const lackingBefore = (index) => (version) => (versions.indexOf(version) < index ? 5 : 4);

  test('lead straight to the two versions between which a name was added', () => {
    const { jobs } = settle(['1.9.8'], passingFrom({ validate: 40 }), { ...options, unknown: lackingBefore(40) });
    expect(jobs.slice(2).map(({ providers }) => versions.indexOf(providers.b))).toEqual([40, 39]);
  });

  test('make nothing new under --only-new, while a minimum that has risen is', () => {
    const run = (validate, unknown) => settle(['1.9.8'], passingFrom({ validate }), { ...options, unknown });
    const since = (baseline, report) => conclude(report, { baseline, onlyNew: true }).changes.newlyFailingProbes;
    expect(since(run(40, lackingBefore(40)), run(40))).toBeUndefined();
    expect(since(run(40), run(41))).toEqual([`m/terraform@1.9.8/a@1.0.0/b@${versions[40]}`]);
  });

  test.each([1, 20, 90, 127])('that point to the wrong version (%i) change no result', (index) => {
    const report = settle(['1.9.8'], passingFrom({ validate: 40 }), { ...options, unknown: lackingBefore(index) });
    expect(suggestions(report).at(-1)).toBe(`>= ${versions[40]}`);
  });
});

test.each([
  ['validate', 0],
  ['plan', 2],
  ['apply', 4],
  ['destroy', 8],
])('a failure at %s is repeated %i times', (step, count) => {
  const { jobs } = settle(['1.9.8'], passingFrom({ [step]: 3 }), options);
  expect(jobs.filter(({ repeat }) => repeat)).toHaveLength(count);
});
