import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nextMajor } from '../../src/pins/bounds.js';
import { suggestConstraint } from '../../src/pins/suggest.js';
import { satisfies } from '../../src/versions/constraint.js';
import { compareVersions, sortVersions } from '../../src/versions/version.js';
import { RECORDED, RELEASED } from '../helpers/recorded.js';
import { TERRAFORM, TOFU } from '../verdict/fixtures.js';

/** Results are written `1.9.8 !1.10.0`, where `!` marks a failure. */
function suggest(results, declared = [], more = {}) {
  const words = results.split(' ');
  const failures = words.filter((word) => word.startsWith('!')).map((word) => word.slice(1));
  const passes = words.filter((word) => !word.startsWith('!'));
  return suggestConstraint({ releases: TERRAFORM, passes, failures, declared, ...more });
}

test.each([
  ['!0.11.15 0.12.31 1.9.8 !1.10.0 1.10.2', ['>= 0.12'], '>= 0.12.31, != 1.10.0, != 1.10.1'],
  ['1.3.9 1.9.8 !1.10.0 1.10.2', ['>= 1.0, < 2.0'], '>= 1.0.0, < 2.0.0, != 1.10.0, != 1.10.1'],
  ['!1.9.8 1.10.0 1.15.5', [], '>= 1.10.0'],
  ['0.11.14 !0.12.31', [], '= 0.11.14'],
  ['0.11.14 0.11.15 !0.12.0', [], '>= 0.11.14, < 0.12.0'],
  ['0.15.5 !1.0.0', [], '>= 0.15.5, < 1.0.0'],
  ['0.13.7', [], '>= 0.13.7, < 1.0.0'],
  ['!0.12.31 0.13.7 1.15.5', ['~> 0.13.0'], '>= 0.13.0, <= 1.15.5'],
  ['!0.12.31 0.13.7 1.15.5', ['>= 0.13', '>= 0.13'], '>= 0.13'],
  ['0.11.14 0.12.31 !0.13.7', ['< 0.12'], '< 0.13.0'],
  ['1.3.9 1.15.5 !1.15.9', ['>= 1.5, != 1.15.9'], '>= 1.3.9, != 1.15.9'],
  ['1.3.9 1.15.5 1.16.0-rc1', [], '>= 1.3.9'],
  ['1.9.8 !1.10.0-rc1 1.10.0', [], '>= 1.9.8'],
  ['1.3.9 1.15.5 !1.16.0-rc1', ['>= 1.3'], '>= 1.3.0, < 1.16.0'],
  ['!1.15.9 1.16.0-rc1', [], '>= 1.16.0'],
  ['!1.3.9 !1.15.5', ['>= 1.0'], null],
])('%s with %j gives %s', (results, declared, constraint) => {
  expect(suggest(results, declared).constraint).toBe(constraint);
});

test('a long hole leaves the newest range, or the one with a sound pin, and names the other', () => {
  const results = '0.13.0 0.13.7 !1.3.9 1.9.8';
  expect(suggest(results)).toMatchObject({ constraint: '>= 1.9.8', alternatives: ['>= 0.13.0, < 0.14.0'] });
  expect(suggest(results, ['~> 0.13.0'])).toMatchObject({
    constraint: '~> 0.13.0',
    alternatives: ['>= 1.9.8, < 1.10.0'],
  });
});

test("a provider's suggestion stops at a major that was not run", () => {
  const more = { subject: 'kubernetes', releases: ['1.10.0', '1.11.0', '1.11.1', '1.13.3', '2.0.1'] };
  expect(suggest('!1.11.0 1.11.1', ['~> 1.10'], more)).toMatchObject({
    constraint: '>= 1.11.1, < 2.0.0',
    notRun: ['1.13.3'],
  });
  expect(suggest('1.10.0 !1.11.0 1.11.1', ['~> 1.10.0'], more).constraint).toBe('>= 1.10.0, <= 1.11.1, != 1.11.0');
});

test.each([
  ['2.99.0 !3.0.1', ['>= 2.0'], true, '>= 2.0.0, < 3.0.0'],
  ['2.99.0 !3.0.1', ['>= 2.0'], false, '>= 2.0.0, <= 2.99.0'],
  ['2.98.1 !2.99.0', ['>= 2.0'], true, '>= 2.0.0, < 2.99.0'],
  ['2.98.1 !2.99.0', ['>= 2.0'], false, '>= 2.0.0, <= 2.98.1'],
  ['2.98.0 !2.98.1', ['>= 2.0'], true, '>= 2.0.0, <= 2.98.0'],
  ['2.98.0 2.99.0', ['~> 2.98.0'], true, '>= 2.98.0, < 3.0.0'],
  ['2.98.0 2.99.0', ['~> 2.98.0'], false, '>= 2.98.0, <= 2.99.0'],
  ['3.0.1 !5.0.0', ['>= 3.0.1'], true, '= 3.0.1'],
])('a provider with %s and %j, fully listed: %s, gets %s', (results, declared, fullyListed, constraint) => {
  const more = { subject: 'azurerm', releases: ['2.98.0', '2.98.1', '2.99.0', '3.0.1'], fullyListed };
  expect(suggest(results, declared, more).constraint).toBe(constraint);
});

test.each([
  ['2.99.0 !3.0.1', ['>= 2.0'], '>= 2.0.0, < 3.0.0'],
  ['2.99.0 !4.1.0', ['>= 2.0'], '>= 2.0.0, < 3.0.0'],
  ['!2.98.1 2.99.0 !3.0.1', ['>= 2.0'], '>= 2.99.0, < 3.0.0'],
  ['2.98.0 2.99.0', ['~> 2.98.0'], '>= 2.98.0, < 3.0.0'],
  ['2.98.1 !3.0.1', ['>= 2.0'], '>= 2.0.0, <= 2.98.1'],
  ['2.99.0 !2.99.1', ['>= 2.0'], '>= 2.0.0, <= 2.99.0'],
  ['2.99.0 2.99.1 !3.0.1', ['>= 2.0'], '>= 2.0.0, <= 2.99.1'],
  ['!2.98.0 2.98.1 2.99.0', ['>= 2.0, <= 2.99.0'], '>= 2.98.1, <= 2.99.0'],
])('where 2.99.0 ends its major and the list is partial, %s with %j gets %s', (results, declared, constraint) => {
  const more = { subject: 'azurerm', releases: ['2.98.0', '2.98.1', '2.99.0'], lastReleases: ['2.99.0'] };
  expect(suggest(results, declared, more).constraint).toBe(constraint);
});

test('a rounded maximum allows the same known releases, and none that a partial list lacks', () => {
  const version = fc.tuple(fc.integer({ min: 1, max: 4 }), fc.nat(3), fc.nat(2)).map((parts) => parts.join('.'));
  const pattern = fc.record({
    released: fc.uniqueArray(version, { minLength: 2, maxLength: 20 }).map(sortVersions),
    unlisted: fc.uniqueArray(version, { maxLength: 30 }),
    breaksAt: fc.nat(),
    declared: fc.constantFrom([], ['>= 1.0'], ['~> 1.0.0'], ['>= 1.0, < 9.0']),
  });
  let rounded = 0;
  const property = fc.property(pattern, ({ released, unlisted, breaksAt, declared }) => {
    const firstBroken = 1 + (breaksAt % (released.length - 1));
    const passes = released.slice(0, firstBroken);
    const failures = released.slice(firstBroken);
    const suggestFor = (fullyListed) =>
      suggestConstraint({ subject: 'aws', releases: released, passes, failures, declared, fullyListed }).constraint;
    const full = suggestFor(true);
    const partial = suggestFor(false);
    if (full !== partial) rounded++;
    for (const pin of [full, partial]) expect(released.filter((one) => satisfies(pin, one))).toEqual(passes);
    const wasAllowed = (one) => declared[0] === '~> 1.0.0' && satisfies(declared[0], one);
    const untested = unlisted.filter((one) => compareVersions(one, passes.at(-1)) > 0 && !wasAllowed(one));
    expect(untested.filter((one) => satisfies(partial, one))).toEqual([]);
    const major = nextMajor(passes.at(-1));
    if (compareVersions(major, failures[0]) <= 0 && declared[0] !== '~> 1.0.0') expect(full).toContain(`< ${major}`);
  });
  fc.assert(property, { seed: 27, numRuns: 1000 });
  expect(rounded).toBeGreaterThan(500);
});

/** The suggestion for each case and tool, none of which may admit a failing release. */
function checkedSuggestions(cases) {
  const suggestions = {};
  for (const [name, results] of Object.entries(cases)) {
    for (const [tool, releases] of Object.entries({ terraform: TERRAFORM, tofu: TOFU })) {
      const where = (passed) =>
        Object.keys(results)
          .filter((key) => key.startsWith(tool) && (results[key].result === 'pass') === passed)
          .map((key) => key.split('@')[1]);
      const { constraint } = suggestConstraint({
        releases,
        passes: where(true),
        failures: where(false),
        subject: tool,
      });
      expect(constraint === null).toBe(where(true).length === 0);
      expect(where(false).filter((version) => satisfies(constraint ?? '', version))).toEqual([]);
      suggestions[`${name} ${tool}`] = constraint;
    }
  }
  return suggestions;
}

test('the results of 0.14 to 1.2 put a bound where the feature came or went', () => {
  expect(checkedSuggestions(RECORDED)).toMatchObject({
    'moved-block terraform': '>= 1.1.0',
    'list-and-map-functions terraform': expect.stringMatching(/, < 0\.15\.0$/),
  });
});

test('on what real binaries did with each case, no failing release is admitted', () => {
  const suggestions = checkedSuggestions(RELEASED);
  expect(suggestions['templatefile-unknown-map terraform']).toMatch(/^>= [\d.]+, != 1\.10\.0, != 1\.10\.1$/);
  expect(suggestions['splat-on-sensitive-value terraform']).toBe('>= 1.10.0');
  expect(suggestions['list-and-map-functions terraform']).toMatch(/, < /);
});

test('the rules hold on random patterns over the real release list', () => {
  const release = fc.constantFrom(...TERRAFORM);
  const term = fc
    .tuple(fc.constantFrom('>=', '>=', '>', '<', '<=', '~>', '!=', '='), release, fc.boolean())
    .map(([operator, version, short]) => `${operator} ${short ? version.replace(/\.\d+$/, '') : version}`);
  const pattern = fc.record({
    flips: fc.array(fc.nat(TERRAFORM.length), { maxLength: 6 }),
    blips: fc.array(release, { maxLength: 3 }),
    ran: fc.oneof(fc.constant(TERRAFORM), fc.subarray(TERRAFORM), fc.subarray(TERRAFORM, { maxLength: 8 })),
    declared: fc.array(term, { maxLength: 3 }),
  });
  const probes = ['0.10.8', ...TERRAFORM, '1.16.0', '1.99.0', '2.0.0', '7.0.0'];
  const property = fc.property(pattern, ({ flips, blips, ran, declared }) => {
    const fails = (version) =>
      blips.includes(version) || flips.filter((at) => at <= TERRAFORM.indexOf(version)).length % 2 === 1;
    const [passes, failures] = [ran.filter((version) => !fails(version)), ran.filter(fails)];
    const { constraint, notRun, alternatives } = suggestConstraint({ releases: TERRAFORM, passes, failures, declared });
    if (passes.length === 0) return void expect(constraint).toBeNull();
    const offered = [constraint, ...alternatives];
    const admitted = TERRAFORM.filter((version) => satisfies(constraint, version));
    expect(failures.filter((version) => offered.some((one) => satisfies(one, version)))).toEqual([]);
    expect(passes.filter((version) => !offered.some((one) => satisfies(one, version)))).toEqual([]);
    expect(notRun).toEqual(admitted.filter((version) => !ran.includes(version)));

    const before = declared.length > 0 ? probes.filter((version) => satisfies(declared.join(), version)) : [];
    if (before.length > 0 && !before.some((version) => failures.includes(version))) {
      expect(before.filter((version) => !satisfies(constraint, version))).toEqual([]);
    } else if (before.length > 0 || declared.length === 0) {
      expect(admitted).toContain(passes.at(-1));
      const touchesFailure = (version) => {
        const next = ran.findIndex((other) => TERRAFORM.indexOf(other) > TERRAFORM.indexOf(version));
        return (next < 0 ? [ran.at(-1)] : [ran[next - 1], ran[next]]).some((other) => failures.includes(other));
      };
      expect(notRun.filter(touchesFailure)).toEqual([]);
    }
  });
  fc.assert(property, { seed: 4, numRuns: 1000 });
});
