import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { conclude } from '../../src/verdict/conclude.js';
import { cell, folder, observe, observeOne, plan, scenario, untested } from './fixtures.js';

const pass = cell('m', '1.9.8');
const fail = cell('m', '1.10.0', 'fail');
const missing = untested('m', '1.0.11', 'unavailable');
const allowMissing = { settings: { allowMissing: true } };
const outages = [{ subject: 'terraform', selector: 'latest', message: 'unreachable' }];
const propose = (core) => ({ settings: { proposed: { core, providers: {} } } });
const messages = (report) => report.findings.map(({ message }) => message);

describe('exit code', () => {
  test.each([
    ['all pass', 0, '>= 1.0', [pass]],
    ['an admitted failure', 1, '>= 1.0', [pass, fail]],
    ['an admitted crash', 1, null, [pass, { ...fail, status: 'crash' }]],
    ['an excluded failure', 0, '< 1.10', [pass, fail]],
    ['an expected failure', 0, '>= 1.0', [pass, { ...fail, expected: true }]],
    ['an unmet expect', 1, '>= 1.0', [{ ...pass, unmetExpect: '' }]],
    ['an unmet expect that did not run', 3, '>= 1.0', [pass, { ...missing, unmetExpect: '' }]],
    ['a failure before an untested cell', 1, '>= 1.0', [fail, missing]],
    ['an excused missing release', 0, '>= 1.0', [pass, missing], allowMissing],
    ['a failed download', 3, '>= 1.0', [pass, untested('m', '1.0.11', 'download')], allowMissing],
    ['nothing ran', 3, '>= 1.0', [missing], allowMissing],
    ['a not-applicable cell', 0, '>= 1.0', [pass, cell('m', '0.11.14', 'not-applicable')]],
    ['only not-applicable cells', 3, '>= 1.0', [cell('m', '0.11.14', 'not-applicable')]],
    ['an outage', 3, '>= 1.0', [pass], { outages }],
    ['an excused outage', 0, '>= 1.0', [pass], { outages, ...allowMissing }],
    ['an interruption', 130, '>= 1.0', [fail], { interrupted: true }],
    ['a malformed pin', 1, '~= 1.0', [fail]],
    ['a malformed pin with nothing run', 1, '~= 1.0', []],
    ['a prerelease pin that only old releases read', 0, '>= 0.12.0-beta1', [cell('m', '0.13.7')]],
    ['a prerelease pin on a newer release', 1, '>= 0.12.0-beta1', [fail]],
    ['a pin between releases', 1, '>= 0.16, < 1.0', [pass]],
    ['a pin newer than the list', 0, '>= 9.0', [pass]],
    ['a patch newer than the list', 0, '= 1.14.99', [pass]],
    ['a pin older than the list', 0, '~> 0.10.0', [pass]],
    ['a pin that fits no OpenTofu', 0, '~> 0.13.0', [cell('m', 'tofu@1.9.1')]],
    ['a proposal in place of an empty pin', 0, '> 2, < 1', [pass], propose('>= 1.0')],
  ])('%s gives %i', (_, code, pin, cells, more = {}) => {
    expect(conclude(observeOne(pin, cells, more)).exitCode).toBe(code);
  });

  test('differences fail a run only on request', () => {
    const plans = { [pass.id]: plan({ 'output.a': 1 }), [fail.id]: plan({ 'output.a': 2 }) };
    const codeWith = (failOn) =>
      conclude(observeOne(null, [pass, cell('m', '1.10.0')], { plans, settings: { failOn } })).exitCode;
    expect([codeWith([]), codeWith(['hazards']), codeWith(['differences'])]).toEqual([0, 0, 1]);
  });
});

describe('findings', () => {
  test('cells that fail alike are one finding, at the error', () => {
    const report = conclude(observeOne('>= 0.12', [pass, fail, cell('m', '1.10.1', 'fail')]));
    expect(report.findings).toMatchObject([
      {
        kind: 'too-loose',
        message: '">= 0.12" allows 1.10.0 and 1.10.1, which fail at plan.',
        file: 'main.tf',
        line: 3,
      },
    ]);
  });

  test("another version's pass alone does not make a failure of an error that a generated input reaches", () => {
    const report = conclude(observe([scenario('m')], [pass, untested('m', '1.10.0', 'needs-input')]));
    expect([report.cells[1].status, messages(report), report.exitCode]).toEqual(['untested', [], 3]);
  });

  test('a proposal that shuts out every pass says what it means', () => {
    const cells = [cell('m', '0.11.14'), cell('m', '0.12.31', 'fail')];
    const report = conclude(observeOne(null, cells, propose('<= 0.11')));
    expect(report.exitCode).toBe(1);
    expect(messages(report)[0]).toMatch(/passes: 0\.11\.14\..* up to 0\.11\.0\..* excludes 0\.11\.14\..* "< 0\.12"/);
    expect(conclude(observeOne(null, cells, propose('< 0.12'))).exitCode).toBe(0);
  });

  test('a clash across folders names only its lines, once for all scenarios', () => {
    const shared = [folder('m', ['>= 1.0'], ['m/a', 'm/b']), folder('m/a', ['>= 0.12']), folder('m/b', ['~> 0.13.0'])];
    const scenarios = ['x', 'y'].map((name) => scenario(name, [folder(name, [], ['m']), ...shared]));
    expect(messages(conclude(observe(scenarios, [cell('x', '1.9.8'), cell('y', '1.9.8')])))).toEqual([
      'No release meets ">= 1.0" (m/versions.tf:2) and "~> 0.13.0" (m/b/versions.tf:2) together.',
    ]);
  });

  test('an empty provider pin is found without a provider axis', () => {
    const report = conclude(observeOne({ name: 'kubernetes', constraint: '~> 1.10.0, ~> 1.11.1' }, [pass]));
    expect(report.findings).toMatchObject([{ kind: 'empty-pin', file: 'm/versions.tf', line: 2 }]);
    expect(messages(report)[0]).toContain('a comma means AND');
  });

  test('an empty plan and a mocked provider axis are warnings', () => {
    const providers = { aws: { version: '5.1.0', mode: 'mock', listed: true } };
    const info = scenario('m', undefined, { declaresResources: true });
    const report = conclude(observe([info], [{ ...pass, resources: 0, providers }]));
    expect(report.findings.map(({ kind }) => kind)).toEqual(['no-resources', 'provider-not-exercised']);
    expect(messages(report)[1]).toContain('--provider-mode aws=real');
    expect(report.exitCode).toBe(0);
  });
});

test('the report is the same for any order of cells, and when concluded again', () => {
  const cells = [
    pass,
    fail,
    missing,
    cell('m', '1.3.9'),
    cell('m', 'tofu@1.9.1'),
    untested('m', '0.12.31', 'needs-input'),
  ];
  const plans = Object.fromEntries(cells.map(({ id }, index) => [id, plan({ 'output.a': index % 2 })]));
  const options = { baseline: conclude(observeOne('>= 0.12', [pass, fail])), onlyNew: true };
  const report = conclude(observeOne('>= 0.12', cells, { plans }), options);
  expect(report.differences).toHaveLength(1);
  expect(report.plans).toEqual({});
  expect(conclude(JSON.parse(JSON.stringify(report)), options)).toEqual(report);
  fc.assert(
    fc.property(fc.shuffledSubarray(cells, { minLength: cells.length }), (shuffled) => {
      expect(conclude(observeOne('>= 0.12', shuffled, { plans }), options)).toEqual(report);
    }),
    { seed: 1, numRuns: 20 },
  );
});
