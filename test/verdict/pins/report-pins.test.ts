import { describe, expect, test } from 'vitest';
import { conclude } from '../../../src/verdict/conclude.js';
import { cell, folder, observe, observeOne, scenario } from '../fixtures.js';

const pinsOf = (observations) =>
  Object.fromEntries(conclude(observations).pins.map((pin) => [`${pin.dir} ${pin.subject}`, pin]));
/** After a search, a gap below the oldest pass is as narrow as it gets. */
const SEARCHED = { settings: { searched: true } };
const fails = (name, at, dir, more = {}) => cell(name, at, 'fail', { errorDirs: [dir], ...more });

test.each([
  ['backed', '>= 1.9', [cell('m', '1.9.8'), cell('m', '1.3.9', 'fail')]],
  ['could-loosen', '>= 1.9', [cell('m', '1.9.8'), cell('m', '1.3.9')]],
  ['too-loose', '>= 1.0', [cell('m', '1.9.8'), cell('m', '1.3.9', 'fail', { expected: true })]],
  ['no-pin', null, [cell('m', '1.9.8')]],
  ['invalid', '~= 1.0', [cell('m', '1.9.8', 'fail')]],
  ['no-evidence', '>= 1.0', [cell('m', '1.9.8', 'untested')]],
])('a pin is %s', (standing, pin, cells) => {
  expect(pinsOf(observeOne(pin, cells))['m terraform'].standing).toBe(standing);
});

describe('a module with examples', () => {
  const module = [folder('mod', ['>= 1.0'], ['mod/inner']), folder('mod/inner')];
  const scenarios = ['a', 'b'].map((name) => scenario(name, [folder(name, ['>= 1.5'], ['mod']), ...module]));
  const passes = ['a', 'b'].map((name) => cell(name, '1.9.8'));

  test("an example's own failure does not raise the module's floor", () => {
    const pins = pinsOf(observe(scenarios, [...passes, fails('a', '1.3.9', 'a')]));
    expect(Object.keys(pins)).toEqual(['a terraform', 'mod terraform', 'b terraform']);
    expect(pins['mod terraform']).toMatchObject({ suggested: '>= 1.0', standing: 'partly-backed' });
    expect(pins['mod terraform'].notes.join()).toContain('on 1.3.9');
  });

  test("nor does it when the module's pin has to change for another reason", () => {
    const own = ['0.13.7', '1.10.0'].map((at) => fails('a', at, 'mod'));
    const pin = pinsOf(observe(scenarios, [...passes, ...own, fails('a', '1.3.9', 'a'), cell('a', '1.10.1')]))[
      'mod terraform'
    ];
    expect(pin.suggested).toBe('>= 1.0.0, != 1.10.0');
    expect(pin.notRun).toContain('1.3.9');
  });

  test('a failure in a callee counts, whatever another scenario shows', () => {
    const pins = pinsOf(observe(scenarios, [...passes, fails('a', '1.3.9', 'mod/inner'), cell('b', '1.3.9')]));
    expect(pins['mod terraform']).toMatchObject({ gap: { above: '1.3.9', upTo: '1.9.8' }, standing: 'too-loose' });
    expect(pins['mod/inner terraform'].standing).toBe('no-pin');
    expect(pins['a terraform'].standing).toBe('partly-backed');
  });
});

test('the sub-module that narrows a pin is named', () => {
  const folders = [folder('m', ['>= 0.13'], ['m/a', 'm/b']), folder('m/a', ['>= 0.12']), folder('m/b', ['~> 0.13.0'])];
  const pin = pinsOf(observe([scenario('m', folders)], [cell('m', '0.13.7'), cell('m', '1.9.8')]))['m terraform'];
  expect(pin).toMatchObject({ standing: 'could-loosen', suggested: '>= 0.13.0, < 1.10.0', declared: { length: 3 } });
  expect(pin.notes.filter((note) => note.includes('narrows'))).toEqual([
    'A called module narrows this pin: "~> 0.13.0" (m/b/versions.tf:2).',
  ]);
});

test('a refusal by a pin that was kept says nothing of the code', () => {
  const cells = [cell('m', '1.3.9', 'fail'), cell('m', '1.15.5', 'fail')];
  const { notes } = pinsOf(observeOne('>= 1.5', cells, { settings: { keepPins: true } }))['m terraform'];
  expect(notes).toEqual(['No pin is suggested: it is not known which version causes the failure on 1.15.5.']);
});

describe('a provider axis', () => {
  const grid = (broken) =>
    ['0.12.31', '1.15.5'].flatMap((release) =>
      ['1.11.0', '1.11.1'].map((k8s) => cell('m', `${release} k8s@${k8s}`, broken(release, k8s) ? 'fail' : 'pass')),
    );
  const suggested = (broken) =>
    Object.values(pinsOf(observeOne(null, grid(broken), SEARCHED))).map((pin) => pin.suggested);

  test('the failure goes to the version that never passes', () => {
    expect(suggested((_, k8s) => k8s === '1.11.0')).toEqual(['>= 0.12.31', '>= 1.11.1']);
    expect(suggested((release) => release === '0.12.31')).toEqual(['>= 1.15.5', '>= 1.11.0']);
    expect(suggested((release, k8s) => release === '0.12.31' || k8s === '1.11.0')).toEqual(['>= 1.15.5', '>= 1.11.1']);
  });

  test('a release that ran only with a broken provider is not blamed', () => {
    const cells = grid((_, k8s) => k8s === '1.11.0').filter(({ id }) => id !== 'm/terraform@0.12.31/k8s@1.11.1');
    expect(pinsOf(observeOne('>= 0.12', cells))['m terraform']).toMatchObject({
      standing: 'partly-backed',
      suggested: '>= 0.12',
    });
  });

  test('a failing combination is blamed on neither, and is not called backed', () => {
    const pin = pinsOf(
      observeOne(
        '>= 0.12',
        grid((release, k8s) => release === '0.12.31' && k8s === '1.11.1'),
      ),
    )['m terraform'];
    expect(pin).toMatchObject({ standing: 'too-loose', suggested: '>= 0.12' });
    expect(pin.notes.join()).toContain('0.12.31 with k8s 1.11.1');
  });
});

describe('OpenTofu', () => {
  test("needs no pin of its own when Terraform's fits", () => {
    const pins = pinsOf(observeOne('~> 0.13.0', [cell('m', '0.13.7'), cell('m', '1.9.8'), cell('m', 'tofu@1.9.1')]));
    expect(pins['m tofu']).toMatchObject({ suggested: null, standing: 'could-loosen' });
    expect(pins['m tofu'].notes[0]).toContain('excludes OpenTofu 1.9.1');
  });

  test('never moves the .tf pin', () => {
    const pins = pinsOf(
      observeOne('>= 1.3', [cell('m', '1.9.8'), cell('m', 'tofu@1.9.1', 'fail'), cell('m', 'tofu@1.11.5')], SEARCHED),
    );
    expect([pins['m terraform'].suggested, pins['m tofu'].suggested]).toEqual(['>= 1.3', '>= 1.11.5']);
    expect(pins['m tofu'].notes.join()).toContain('.tofu file');
  });

  test('from 1.12 is not held back by a .tf pin', () => {
    const pin = pinsOf(observeOne('< 1.12', [cell('m', 'tofu@1.11.14'), cell('m', 'tofu@1.12.0', 'fail')]))['m tofu'];
    expect(pin).toMatchObject({ standing: 'too-loose', suggested: '>= 1.11.14, < 1.12.0' });
  });
});
