import { describe, expect, test } from 'vitest';
import { Trouble, UsageError } from '../../src/support/errors.js';
import { errorsOf, lastCommand, pinOf, replay, timeOut } from '../helpers/replay.js';

const versionsRun = ({ report }) => report.cells.map(({ version }) => version);
const on = (release, change) => (record) => record.job.version === release && change(record);

describe('the pin search', () => {
  const search = (name, more) => replay(name, { settings: { searched: true }, ...more });

  test('runs the ends of each minor, and suggests the oldest release that passed', () => {
    const result = search('pin-search');
    expect(versionsRun(result)).toEqual(['1.5.7', '1.7.5', '1.8.5', '1.9.1', '1.9.8']);
    expect(pinOf(result, 'terraform')).toMatchObject({ standing: 'too-loose', suggested: '>= 1.8.5' });
  });

  test('takes the next patch in, where an end cannot be tested', () =>
    expect(versionsRun(search('pin-search', { edit: on('1.9.1', timeOut) }))).toContain('1.9.2'));

  test('runs every release with --all-patches', () => {
    const versions = ['1.9.1', '1.9.2', '1.9.8'];
    expect(versionsRun(search('pin-search', { versions, reach: 'every-patch', probes: false }))).toEqual(versions);
  });

  test('of a provider holds the release still', () => {
    const result = search('provider-search');
    expect(result.report.cells.map(({ version, providers }) => `${version} ${providers.random.version}`)).toEqual([
      '1.9.8 3.5.1',
      '1.9.8 3.6.0',
      '1.9.8 3.6.3',
    ]);
    expect(pinOf(result, 'random')).toMatchObject({ standing: 'too-loose', suggested: '>= 3.6.0' });
  });

  test('starts from a cell that passes, or else from the probe that cured one', () => {
    const startOf = (name, more) => replay(name, { ask: 'passingRun', ...more }).found?.id;
    expect(startOf('plain-pass')).toBe('module/terraform@1.5.7');
    expect(startOf('blame-provider')).toBe('module/terraform@1.5.7/tls@3.1.0');
    expect(startOf('blame-provider', { probes: false })).toBeUndefined();
    expect(startOf('blame-release')).toBe('module/terraform@1.15.5');
  });
});

describe('bisect', () => {
  test('follows the error of the bad release, and steps round those that fail in another way', () =>
    expect(replay('bisect-error').found).toEqual({
      change: 'broke',
      from: '1.7.5',
      to: '1.9.2',
      skipped: ['1.8.5', '1.9.1'],
      error: 'Self-referential block',
      output: null,
    }));

  test('follows a given text', () =>
    expect(replay('bisect-error', { error: 'Self-ref' }).found).toMatchObject({ to: '1.9.2', error: 'Self-ref' }));

  test('finds a fix', () => {
    const ends = { bad: '1.5.7', good: '1.9.8', released: ['1.7.5', '1.8.0-rc1', '1.8.5', '1.9.1'] };
    const { found } = replay('pin-search', { ask: 'bisect', ...ends });
    expect(found).toMatchObject({ change: 'fixed', from: '1.7.5', to: '1.8.5', skipped: [] });
  });

  test.each([[{}], [{ good: '1.15.5', bad: '1.5.7' }]])('follows the value of an output, from either end: %j', (ends) =>
    expect(replay('bisect-output', ends).found).toEqual({
      change: 'changed',
      from: '1.9.8',
      to: '1.10.0',
      skipped: [],
      error: null,
      output: { name: 'quota', from: 25000, to: '25_000' },
    }),
  );

  test('steps round a release that has no plan', () => {
    const edit = on('1.9.8', (record) => timeOut(record) && Object.assign(record.phases[0], { plan: null }));
    expect(replay('bisect-output', { edit }).found).toMatchObject({ from: '1.5.7', to: '1.10.0', skipped: ['1.9.8'] });
  });

  const choices = [{}, {}].map(() => ({ scenario: 'module', providers: {}, selectors: {} }));
  const interrupt = (record) =>
    Object.assign(lastCommand(record), { trouble: { code: 'interrupted', message: 'Stop' } });
  test.each([
    ['--good must pass, but', UsageError, 'bisect-error', { good: '1.9.2' }],
    ['--bad must fail', UsageError, 'bisect-output', { output: undefined }],
    ['--good must pass its tests', UsageError, 'tests-fail', { ask: 'bisect' }],
    ['fails, but not with "Cycle"', UsageError, 'bisect-error', { error: 'Cycle' }],
    ['has no known output "other"', UsageError, 'bisect-output', { output: 'other' }],
    ['output "quota" is the same', UsageError, 'bisect-output', { bad: '1.9.8' }],
    ['one thing at a time', UsageError, 'bisect-error', { choices }],
    ['1.9.8 cannot be tested', Trouble, 'bisect-error', { edit: on('1.9.8', timeOut) }],
    ['Stop', Trouble, 'bisect-error', { edit: on('1.9.2', interrupt) }],
  ])('refuses: %s', (message, type, name, args) => {
    expect(() => replay(name, args)).toThrow(message);
    expect(() => replay(name, args)).toThrow(type);
  });
});

describe("a bundle's trial", () => {
  const isEnough = (name, change) =>
    replay(name, {
      ask: 'bundleTrial',
      instead: () => (name === 'plain-pass' ? {} : { namedFilesOnly: undefined }),
      edit: (record) => record.job.namedFilesOnly && change?.(record),
    }).found;

  test('says that the named files are enough if they give the same plan or the same error', () =>
    expect([isEnough('plain-pass'), isEnough('blame-release')]).toEqual([true, true]));

  test.each([
    ['another plan', 'plain-pass', ({ phases }) => Object.assign(phases[0].plan, { resources: {} })],
    ['a failure', 'plain-pass', (record) => Object.assign(lastCommand(record), { exitCode: 1 })],
    ['no run', 'plain-pass', (record) => Object.assign(record, { phases: [] })],
    ['another error', 'blame-release', (record) => Object.assign(errorsOf(record)[0], { detail: 'No file.' })],
  ])('says that they are not if they give %s', (_, name, change) => expect(isEnough(name, change)).toBe(false));
});

describe('downloads', () => {
  const download = (more) => replay('minimum-passes', { ask: 'downloads', ...more });

  test('get each cell and the minimum versions, and run no step', () => {
    const { found, jobs } = download();
    expect([found.cells.length, found.minimums]).toMatchObject([2, [{ name: 'random', version: '3.6.0' }]]);
    expect(jobs.filter(({ steps, hidden }) => steps.length > 0 || !hidden)).toEqual([]);
  });

  test('get no minimum version without probes', () => expect(download({ probes: false }).found.minimums).toEqual([]));

  test('go on to the next version, where the release cannot speak to the oldest', () => {
    const instead = ({ providers }) => providers.random && { providers: { random: '3.6.0' } };
    const edit = ({ job, phases: [{ providers }] }) => {
      providers[0].version = job.providers.random ?? providers[0].version;
      if (job.providers.random === '3.6.0') providers[0].unavailable = { code: 'protocol', message: '' };
    };
    expect(download({ instead, edit }).found.minimums).toMatchObject([{ version: '3.6.1' }]);
  });
});
