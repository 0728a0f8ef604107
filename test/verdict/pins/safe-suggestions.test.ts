import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { suggestConstraint } from '../../../src/pins/suggest.js';
import { conclude } from '../../../src/verdict/conclude.js';
import { satisfies } from '../../../src/versions/constraint.js';
import { forAll } from '../../helpers/property.js';
import { cell, folder, observe, scenario, TERRAFORM, TOFU } from '../fixtures.js';

const hazard = (affects, more = {}) => ({
  ...{ scenario: 'm', id: 'documented', affects, file: 'm/main.tf', line: 1, message: '', source: '' },
  ...more,
});
const LACKS = { unknownFunctions: [{ name: 'f', file: 'm/main.tf', line: 1 }] };

/** In `results`, `!` marks a failure and `?` a pass on a release that lacks a function. */
function judge(pin, results, { hazards = [], core = null, searched = false } = {}) {
  const cells = results
    .split(' ')
    .map((word) =>
      cell('m', word.replace(/^[!?]/, ''), word[0] === '!' ? 'fail' : 'pass', word[0] === '?' ? LACKS : {}),
    );
  const info = scenario('m', [folder('m', pin ? [pin] : [])], { hazards });
  return conclude(observe([info], cells, { settings: { searched, proposed: { core, providers: {} } } }));
}

test.each([
  ['>= 1.5, != 1.10.0', '1.3.9 1.5.7', '>= 1.3.9, != 1.10.0'],
  ['>= 1.5, != 1.10.0', '1.5.7 1.10.0', '>= 1.5.0'],
  ['>= 1.5, != 1.20.0', '1.3.9', '>= 1.3.9, != 1.20.0'],
  ['>= 1.0, != 1.3.0', '1.9.8 !1.10.0 1.10.1', '>= 1.0.0, != 1.3.0, != 1.10.0'],
  ['>= 0.11, < 1.10', '!0.11.15 0.12.0', '>= 0.12.0, < 1.10.0'],
  ['>= 0.11, < 1.10', '!0.11.15 0.12.0 !1.15.0-rc1', '>= 0.12.0, < 1.10.0'],
  ['~> 1.5.0', '1.5.7 1.9.6', '>= 1.5.0, <= 1.9.6'],
  ['>= 1.5', '?0.13.7 ?1.3.9 1.5.7', '>= 1.5'],
  ['>= 1.0', '?1.3.9 1.5.7', '>= 1.0'],
  ['>= 1.5', '?1.3.9 ?1.5.7', null],
  [null, '?1.4.7 1.5.0', '>= 1.5.0'],
  [null, '0.14.11 ?0.15.0 ?1.5.7', '>= 0.14.11, < 0.15.0'],
])('%s with %s gives %s', (pin, results, suggested) => {
  expect(judge(pin, results).pins[0].suggested).toBe(suggested);
});

test('a pass on a release that lacks a function neither backs nor loosens a pin', () => {
  const standings = ['?1.3.9 1.5.7', '?1.5.7'].map((results) => judge('>= 1.5', results).pins[0].standing);
  expect(standings).toEqual(['backed', 'no-evidence']);
});

describe('a hazard', () => {
  test.each([
    ['~> 0.13.0', '0.13.7 1.15.5', '>= 1.1.0', '>= 0.13.0, < 1.1.0'],
    ['~> 0.13.0', '1.15.5', '>= 1.1.0', null],
    [null, '0.13.7 1.15.5', '>= 1.1.0', '>= 0.13.7, < 1.1.0'],
    ['>= 0.13', '0.13.7 1.15.5', '>= 1.1.0', '>= 0.13'],
    ['>= 1.10', '1.9.8 1.10.0', '>= 1.1.0', '>= 1.9.8'],
    ['>= 1.10', '1.8.5 1.10.0', '>= 1.9.0, < 1.9.2', '>= 1.8.5, != 1.9.0, != 1.9.1'],
  ])('with %s and %s, on %s, gives %s', (pin, results, affects, suggested) => {
    expect(judge(pin, results, { hazards: [hazard(affects)] }).pins[0].suggested).toBe(suggested);
  });

  test.each([
    ['~> 0.13.0', '>= 0.13', {}, 1],
    [null, '>= 0.13', {}, 1],
    ['~> 0.13.0', '>= 0.13, < 1.1', {}, 0],
    ['>= 0.13', '>= 0.12', {}, 0],
    ['~> 0.13.0', '>= 0.13', { tool: 'tofu' }, 0],
  ])('from %s to %s, with %j, exits %i', (pin, core, more, exitCode) => {
    const report = judge(pin, '0.13.7 1.15.5', { hazards: [hazard('>= 1.1.0', more)], core });
    expect([report.exitCode, report.pins[0].standing === 'too-loose']).toEqual([exitCode, exitCode === 1]);
  });

  test("of one tool goes by that tool's own numbers", () => {
    const crossed = (tool, results) =>
      judge('< 1.10', results, { hazards: [hazard('>= 1.11', { tool })] }).hazards.length;
    expect([crossed('tofu', 'tofu@1.11.5'), crossed('tofu', '1.11.2 tofu@1.9.1')]).toEqual([1, 0]);
    expect([crossed('terraform', '1.11.2'), crossed('terraform', 'tofu@1.11.5')]).toEqual([1, 0]);
  });

  test('of an unknown function spans only neighbouring passes that lack it', () => {
    const { hazards } = judge(null, '?0.12.31 ?0.13.7 1.3.9 ?1.5.0-rc1 1.5.0 ?1.9.8 tofu@1.9.1');
    expect(hazards.map(({ tool, affects }) => `${tool} ${affects}`)).toEqual([
      'terraform >= 0.12.31, <= 0.13.7',
      'terraform = 1.9.8',
    ]);
  });
});

test('a floor in a gap is not guessed, unless a search left the gap or nothing is shut out', () => {
  expect(judge('>= 1.5', '!1.5.7 1.15.5').pins[0]).toMatchObject({
    suggested: null,
    gap: { above: '1.5.7', upTo: '1.15.5' },
  });
  expect(judge('>= 1.5', '!1.5.7 1.15.5', { searched: true }).pins[0].suggested).toBe('>= 1.15.5');
  expect(judge('>= 1.15', '!1.5.7 1.9.8').pins[0].suggested).toBe('>= 1.9.8');
});

test('a gap is called a minimum only where nothing older passes, and does not explain a newer failure', () => {
  const [hole] = judge('>= 1.3', '1.3.9 !1.5.7 1.15.5').pins;
  expect(hole.gap).toEqual({ above: '1.5.7', upTo: '1.15.5', olderPass: '1.3.9' });
  expect(hole.notes.join()).toMatch(/1\.3\.9 passes, 1\.5\.7 fails and 1\.15\.5 passes again/);
  expect(hole.notes.join()).not.toContain('minimum');
  expect(judge('>= 1.5', '1.3.9 !1.5.7 1.15.5').pins[0].gap).toEqual({ above: '1.5.7', upTo: '1.15.5' });
  expect(judge('>= 1.5', '!1.5.7 1.9.8 !1.15.5').pins[0].notes.join()).toMatch(
    /minimum version lies between 1\.5\.7 and 1\.9\.8.* must also exclude 1\.15\.5/,
  );
});

const AWS = ['4.0.0', '4.1.0', '4.1.1', '4.2.0', '5.0.0', '5.0.1', '5.1.0', '5.2.0', '5.3.0', '5.4.0', '6.0.0'];

test.each([
  ['terraform', TERRAFORM, {}],
  ['tofu', TOFU, {}],
  ['tofu', TOFU, { file: 'm/versions.tofu' }],
  ['aws', AWS, { name: 'aws' }],
])('on random patterns, what is offered for %s is safe (%#)', { timeout: 120_000 }, (subject, releases, site) => {
  const release = fc.constantFrom(...releases);
  const term = (...operators) => fc.tuple(fc.constantFrom(...operators), release).map((parts) => parts.join(' '));
  const outcome = fc.constantFrom('pass', 'pass', 'pass', 'fail', ...(subject === 'aws' ? [] : ['lacks']));
  forAll(
    fc.uniqueArray(fc.tuple(release, outcome), { selector: ([version]) => version, minLength: 1, maxLength: 10 }),
    fc.array(term('>=', '>=', '<', '<=', '~>'), { maxLength: 2 }),
    fc.array(term('!='), { maxLength: 7 }),
    fc.array(term('>=', '<', '~>'), { maxLength: subject === 'aws' ? 0 : 1 }),
    fc.boolean(),
    (results, ends, names, affects, searched) => {
      const declared = [...ends, ...names].join(', ');
      const at = (version) => (subject === 'aws' ? `1.9.8 aws@${version}` : `${subject}@${version}`);
      const cells = results.map(([version, result]) =>
        cell('m', at(version), result === 'fail' ? 'fail' : 'pass', result === 'lacks' ? LACKS : {}),
      );
      const hazards = affects.map((range) => hazard(range, { tool: subject }));
      const info = scenario('m', [folder('m', declared ? [{ constraint: declared, ...site }] : [])], { hazards });
      const { pins } = conclude(observe([info], cells, { settings: { searched }, releases: { [subject]: releases } }));
      const { suggested, alternatives, declared: inForce } = pins.find((pin) => pin.subject === subject);
      const having = (wanted) => results.flatMap(([version, result]) => (result === wanted ? version : []));
      const wasAdmitted = (version) => declared !== '' && satisfies(declared, version);
      const barred = [
        ...having('fail'),
        ...names.map((name) => name.slice(3)).filter((version) => !having('pass').includes(version)),
        ...having('lacks').filter((version) => !wasAdmitted(version)),
        ...affects
          .filter((range) => !having('pass').every((version) => satisfies(range, version)))
          .flatMap((range) => releases.filter((version) => satisfies(range, version) && !wasAdmitted(version))),
      ];
      // Past the newest pass, a ceiling stays. A pin that contradicts itself has none.
      const beyond = [...releases, '99.0.0'].slice(Math.max(...having('pass').map((one) => releases.indexOf(one))) + 1);
      const ceilings = releases.some(wasAdmitted) ? ends.filter((end) => end.startsWith('<')) : [];
      // OpenTofu reads no .tofu file before 1.8, and no .tf pin from 1.12, so such a pin may never have been in force.
      if (inForce.length === 0) barred.splice(0, barred.length, ...having('fail'));
      else barred.push(...beyond.filter((version) => ceilings.some((ceiling) => !satisfies(ceiling, version))));
      for (const offered of [suggested ?? [], alternatives].flat())
        expect([offered, barred.filter((version) => satisfies(offered, version))]).toEqual([offered, []]);
    },
  );
});

test('a `!=` stays where only a prerelease of that number passed', () => {
  const evidence = { releases: TERRAFORM, failures: [], declared: ['>= 1.11, != 1.10.0'] };
  expect(suggestConstraint({ ...evidence, passes: ['1.9.0-rc1', '1.10.0-rc1'] }).constraint).toBe(
    '>= 1.9.0, != 1.10.0',
  );
});
