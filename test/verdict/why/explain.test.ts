import { describe, expect, test } from 'vitest';
import { CHANGES } from '../../../src/verdict/why/changes/table.js';
import { explainError, explainUpgradeError, fixFromDeprecation } from '../../../src/verdict/why/explain.js';
import { describeFailingRange } from '../../../src/verdict/why/ranges.js';
import { release } from '../../helpers/releases.js';
import { cell, untested } from '../fixtures.js';

const errorOf = (summary, detail = '', more = {}) => ({
  severity: 'error',
  summary,
  detail,
  file: 'main.tf',
  line: 3,
  ...more,
});
const NULL_OPERAND = errorOf('Operation failed', 'Error during operation: argument must not be null.');
const ELSEWHERE = errorOf('Broken', '', { line: 9 });
const SHORT_CIRCUIT = 'Before Terraform 1.12, || and && evaluate both sides.';

const pass = (at, more) => cell('m', at, 'pass', more);
const fail = (at, error = NULL_OPERAND, more = {}) => cell('m', at, 'fail', { diagnostics: [error], ...more });
const explain = (failure, ...others) => explainError(failure.diagnostics[0], failure, [failure, ...others]);
const quoting = (code) => ({
  log: `Error: Operation failed\n\n  on main.tf line 3, in output "a":\n   3: ${code}\n\n`,
});

describe('a change is named', () => {
  const explored = { asks: 'explore', vars: { a: null } };

  test.each([
    ['with a pass on the other side', fail('1.9.8'), [pass('1.13.5')]],
    ['with a pass of OpenTofu', fail('1.9.8'), [pass('tofu@1.11.5')]],
    ['where the other side has another error', fail('1.9.8'), [fail('1.13.5', ELSEWHERE)]],
    [
      'where an older release stops earlier',
      fail('1.9.8'),
      [fail('0.11.14', ELSEWHERE, { step: 'init' }), pass('1.13.5')],
    ],
    ['outside the pin', fail('1.9.8', NULL_OPERAND, { pin: 'excludes' }), [pass('1.13.5')]],
    ['on a prerelease', fail('1.11.0-rc1'), [pass('1.12.0-rc1')]],
    ['with explored inputs', fail('1.9.8', NULL_OPERAND, explored), [pass('1.9.8'), pass('1.13.5', explored)]],
    ['with the operator quoted', fail('1.9.8', NULL_OPERAND, quoting('value = a || b')), [pass('1.13.5')]],
  ])('%s', (_, failure, others) => {
    expect(explain(failure, ...others)).toMatchObject({ why: SHORT_CIRCUIT, fix: 'Write the condition with ? :' });
  });

  test.each([
    ['with nothing on the other side', fail('1.9.8'), [fail('1.11.2')]],
    ['where the other side is untested', fail('1.9.8'), [untested('m', '1.13.5', 'unavailable', { step: null })]],
    ['where the other side stops earlier', fail('1.9.8'), [fail('1.13.5', ELSEWHERE, { step: 'init' })]],
    ['where the other side fails on that line too', fail('1.9.8'), [fail('1.13.5', errorOf('Reworded'))]],
    ['where the failing side passes', fail('1.9.8'), [pass('1.11.2'), pass('1.13.5')]],
    ['where the other side has the error too', fail('1.9.8'), [fail('1.13.5'), pass('1.15.5')]],
    ['for a failure on the other side', fail('1.13.5'), [pass('1.15.5')]],
    ['where the pass had other inputs', fail('1.9.8', NULL_OPERAND, explored), [pass('1.13.5')]],
    ['where a provider is to blame', fail('1.9.8', NULL_OPERAND, { blame: ['aws'] }), [pass('1.13.5')]],
    [
      'where a repeat passes',
      fail('1.9.8'),
      [pass('1.9.8', { asks: 'repeat', of: 'm/terraform@1.9.8' }), pass('1.13.5')],
    ],
    ['for code with no operator', fail('1.9.8', NULL_OPERAND, quoting('value = a > 0')), [pass('1.13.5')]],
    [
      "for a module's own message",
      fail('1.9.8', errorOf('Invalid value for variable', NULL_OPERAND.detail)),
      [pass('1.13.5')],
    ],
    ['for another error', fail('1.9.8', ELSEWHERE), [pass('1.13.5')]],
  ])('but not %s', (_, failure, others) => {
    expect(explain(failure, ...others)).toBeNull();
  });
});

test("OpenTofu's own change has its release and its source", () => {
  expect(explain(fail('tofu@1.9.1'), pass('tofu@1.11.5'))).toMatchObject({
    why: 'Before OpenTofu 1.10, || and && evaluate both sides.',
    source: expect.stringContaining('/opentofu/opentofu/'),
  });
});

test('where two changes fit, only the fix that they share is given', () => {
  const failure = fail('1.15.5', errorOf('Output refers to sensitive values'));
  expect(explain(failure, pass('1.9.8'))).toEqual({
    why: null,
    fix: 'Add sensitive = true to the output',
    source: null,
  });
  expect(explain(failure, pass('1.9.8'), pass('1.11.2')).why).toMatch(/^From Terraform 1\.13, a child module's/);
  expect(explain(failure, pass('0.13.7')).why).toMatch(/^From Terraform 0\.15, /);
});

test.each([
  ['provisioner-remote-path', '1.3.9', 'From Terraform 1.1'],
  ['provisioner-remote-path', 'tofu@1.11.5', 'From Terraform 1.1 and in OpenTofu'],
  ['output-type', 'tofu@1.11.5', 'In OpenTofu and before Terraform 1.15'],
  ['splat-on-sensitive-value', '1.8.5', 'In Terraform 1.6 to 1.9'],
  ['templatefile-unknown-map', '1.10.0', 'In Terraform 1.10.0'],
  ['sensitive-child-output', '1.5.7', 'In Terraform 0.15 to 1.7'],
  ['sensitive-child-output', 'tofu@1.9.1', 'In OpenTofu'],
  ['provider-for-each', '1.15.5', 'In Terraform'],
])('%s on %s starts with "%s"', (id, at, words) => {
  const change = CHANGES.find((some) => some.id === id);
  expect(describeFailingRange(change, release(at))).toBe(words);
});

test('every entry is short, and has a link', () => {
  expect(new Set(CHANGES.map(({ id }) => id)).size).toBe(CHANGES.length);
  for (const { what, fix, source } of CHANGES) {
    expect(what).toMatch(/^.{9,79}[^.]$/);
    if (fix) expect(fix).toMatch(/^[A-Z].{8,88}[^.]$/);
    expect(source).toMatch(/^https:\/\/github\.com\/\S+$/);
  }
});

test.each([
  ['file provisioner error', 'Upload failed: scp: ambiguous target', true],
  ['Upload failed: scp: ambiguous target', '', true],
  ['null_resource.a: Upload failed: Process exited with status 2', '', true],
  ['remote-exec provisioner error', 'error executing "s.sh": Process exited with status 127', true],
  ['file provisioner error', 'stat a.txt: no such file or directory', false],
  ['Resource precondition failed', 'Upload failed: scp: ambiguous target', false],
])('%s: %s came from our SSH server: %s', (summary, detail, isOurs) => {
  const why = "The host was tfmatrix's stand-in SSH server, not your machine.";
  expect(explain(fail('1.9.8', errorOf(summary, detail)))).toEqual(isOurs ? { why, fix: null, source: null } : null);
});

const AT_VPC = { block: 'aws_eip.a', argument: 'vpc' };
const NO_VPC = errorOf('Unsupported argument', 'An argument named "vpc" is not expected here.', AT_VPC);
const warningOf = (detail, more) => ({
  ...errorOf('Argument is deprecated', detail, { ...AT_VPC, ...more }),
  severity: 'warning',
});
const USE_DOMAIN = warningOf('vpc is deprecated. Use domain instead.');
const fromAws = (advice, version = '5.100.0') => `${advice} (aws ${version}'s deprecation warning)`;

describe("a provider's deprecation warning", () => {
  test.each([
    ['on the same line', USE_DOMAIN, 'Use domain instead'],
    [
      'on another block of the type',
      warningOf('use domain instead', { block: 'aws_eip.b', line: 9 }),
      'Use domain instead',
    ],
    [
      'on the block, naming the argument',
      warningOf('vpc is deprecated. Use domain.', { argument: undefined }),
      'Use domain',
    ],
    ['in one sentence', warningOf('vpc is deprecated in favor of domain'), 'vpc is deprecated in favor of domain'],
    ['on the block, about something else', warningOf('Use aws_other.', { argument: undefined }), null],
    ['on another argument', warningOf('Use b.', { argument: 'a' }), null],
    ['on another type', warningOf('Use b.', { block: 'aws_other.a', line: 9 }), null],
    ['with no advice', warningOf('vpc is deprecated. Refer to the provider documentation for details.'), null],
    [
      "that is Terraform's own",
      warningOf('Remove it.', { summary: 'Interpolation-only expressions are deprecated' }),
      null,
    ],
  ])('%s', (_, warning, advice) => {
    expect(fixFromDeprecation(NO_VPC, [warning], { subject: 'aws', version: '5.100.0' })).toBe(
      advice && fromAws(advice),
    );
  });

  test('comes from the newest older version that passes, where the provider is to blame', () => {
    const passes = ['5.0.0', '5.100.0', '7.0.0'].map((at) => pass(`1.15.5 aws@${at}`, { diagnostics: [USE_DOMAIN] }));
    const blaming = (blame) => explain(fail('1.15.5 aws@6.46.0', NO_VPC, { blame }), ...passes);
    expect(blaming(['aws'])).toEqual({ why: null, fix: fromAws('Use domain instead'), source: null });
    expect(blaming(['terraform'])).toBeNull();
  });
});

describe('an upgrade', () => {
  const upgrade = (from, to, more) => ({ from, to, via: [], status: 'fail', log: '', ...more });
  const GONE = errorOf('Invalid ignore_changes wildcard');
  const OLD = { terraform: '0.13.7' };
  const NEW = { terraform: '1.3.9' };

  test('of the release alone names the change', () => {
    expect(explainUpgradeError(GONE, upgrade(OLD, NEW)).why).toBe('From Terraform 0.15, ignore_changes refuses ["*"].');
  });

  test.each([
    ['of the code too', upgrade({ ...OLD, ref: 'v1' }, NEW)],
    ['within the failing side', upgrade({ terraform: '1.2.9' }, NEW)],
    ['from a given state', upgrade(OLD, NEW, { stateWrittenBy: OLD })],
    ['whose old side fails', upgrade(OLD, NEW, { status: 'untested' })],
  ])('%s names none', (_, some) => {
    expect(explainUpgradeError(GONE, some)).toBeNull();
  });

  test("of a provider gives the old side's advice", () => {
    const some = upgrade({ ...NEW, aws: '5.100.0' }, { ...NEW, aws: '6.46.0' });
    expect(explainUpgradeError(NO_VPC, some, [USE_DOMAIN]).fix).toBe(fromAws('Use domain instead'));
  });
});
