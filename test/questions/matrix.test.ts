import { describe, expect, test } from 'vitest';
import { UsageError } from '../../src/support/errors.js';
import { conclude } from '../../src/verdict/conclude.js';
import { errorKinds, lastCommand, pinOf, replay, timeOut, verdictOf, verdicts } from '../helpers/replay.js';

const probesOf = ({ report }, question) => report.probes.filter(({ asks }) => asks === question);
const describeProbes = (result, question) =>
  probesOf(result, question).map((probe) => `${probe.id.replace(/^.*?@/, '')}: ${verdictOf(probe)}`);
const isProviderList = ({ kind, of }) => kind === 'list' && typeof of !== 'string';
const editLists = (change) => (request, recorded) => (isProviderList(request) ? change(recorded()) : recorded());

describe('minimum versions', () => {
  test('are tried once, on the oldest release that passes', () => {
    const result = replay('minimum-passes');
    expect(describeProbes(result, 'floor')).toEqual(['1.5.7/random@3.6.0: pass']);
    expect([pinOf(result, 'random').standing, result.report.exitCode]).toEqual(['backed', 0]);
  });

  test('that fail are traced to one provider, and to its oldest version that passes', () => {
    const result = replay('minimum-fails');
    expect([verdicts(result), errorKinds(result), result.report.exitCode]).toEqual([['pass'], ['too-loose'], 1]);
    expect(pinOf(result, 'random')).toMatchObject({ standing: 'too-loose', suggested: '>= 3.6.0' });
    expect(pinOf(result, 'null')).toMatchObject({ standing: 'backed', suggested: '>= 3.2.0' });
    expect(describeProbes(result, 'floor')).toEqual(
      expect.arrayContaining([
        '1.5.7/null@3.2.0/random@3.5.1: fail at validate',
        '1.5.7/null@3.2.0/random@3.6.0: pass',
      ]),
    );
  });

  test('get no suggestion where a version below the oldest pass could not be tested', () => {
    const instead = ({ providers, steps }) =>
      providers.random === '3.6.1' && !steps && { providers: { ...providers, random: '3.6.0' } };
    const edit = (record) => {
      const { random } = record.job.providers;
      if (random === '3.6.1') record.phases[0].providers.find(({ name }) => name === 'random').version = random;
      if (random === '3.6.0') timeOut(record);
    };
    const pin = pinOf(replay('minimum-fails', { instead, edit }), 'random');
    expect(pin).toMatchObject({ standing: 'too-loose', suggested: null, gap: { above: '3.5.1', upTo: '3.6.1' } });
  });

  test('are those of a proposed pin, where there is one', () => {
    const result = replay('minimum-proposed');
    expect([describeProbes(result, 'floor'), result.report.exitCode]).toEqual([['1.9.8/random@3.6.0: pass'], 0]);
  });

  test('that no source has are named, with the version that was used instead', () => {
    const result = replay('minimum-used-instead');
    expect(probesOf(result, 'floor')).toMatchObject([
      { status: 'pass', providers: { null: { version: '3.2.0' } }, standsInFor: { null: '3.1.99' } },
    ]);
    expect(pinOf(result, 'null').standing).toBe('backed');
  });

  test("are the first allowed release of the registry's list, and not the bound itself, where there is that list", () => {
    const lookUp = editLists((list) => ({ ...list, official: 'answered' }));
    expect(probesOf(replay('minimum-used-instead', { lookUp }), 'floor')[0].standsInFor).toEqual({});
  });

  test('with nothing older available are listed as not tested, and change no exit code', () => {
    const result = replay('minimum-unavailable');
    expect(describeProbes(result, 'floor')).toEqual(['1.5.7/null@3.1.99: untested: provider-unavailable']);
    expect(result.report.exitCode).toBe(0);
  });

  test('are not tried without a list of versions', () => {
    const result = replay('minimum-fails', { lookUp: () => null });
    expect([result.jobs.length, result.report.exitCode]).toEqual([1, 0]);
  });

  test('are not tried for a bundle', () => {
    const edit = ({ scenario }) => Object.assign(scenario, { reproduces: { step: 'plan', summary: 'Broken' } });
    expect(replay('minimum-fails', { edit }).jobs).toHaveLength(1);
  });

  test('are validated for a cell that is untested at plan, which backs no pin', () => {
    const result = replay('minimum-only-validated');
    expect(probesOf(result, 'floor')).toMatchObject([{ status: 'pass', step: 'validate', partial: true }]);
    expect([pinOf(result, 'random').standing, result.report.exitCode]).toEqual(['no-evidence', 3]);
  });

  test('that do not validate fail the run, although the cell is untested', () => {
    const result = replay('minimum-fails-validation');
    expect([verdicts(result), pinOf(result, 'random').standing, result.report.exitCode]).toEqual([
      ['untested: needs-input'],
      'too-loose',
      1,
    ]);
  });
});

describe('blame', () => {
  const blameOf = (result) => [result.report.cells[0].blame, errorKinds(result), result.report.exitCode];

  test('falls on the release, with no probe where the matrix has a pass', () => {
    const result = replay('blame-release');
    expect([blameOf(result), probesOf(result, 'blame')]).toEqual([[['terraform'], ['too-loose'], 1], []]);
    expect(probesOf(result, 'repeat')).toEqual([]);
  });

  test('is sought only once a crash has been repeated, even at validate', () => {
    const edit = (record) => record.job.version === '1.3.9' && Object.assign(lastCommand(record), { exitCode: 11 });
    const result = replay('blame-release', { edit, instead: () => ({ repeat: undefined }) });
    expect(describeProbes(result, 'repeat')).toEqual(['1.3.9#1: crash at validate', '1.3.9#2: crash at validate']);
  });

  test('falls on the release once a probe of the newest passes, and no minimum is guessed', () => {
    const result = replay('blame-release', { only: ['1.3.9'] });
    expect([blameOf(result), describeProbes(result, 'blame')]).toEqual([
      [['terraform'], ['too-loose'], 1],
      ['1.15.5: pass'],
    ]);
    expect(pinOf(result, 'terraform')).toMatchObject({ suggested: null, gap: { above: '1.3.9', upTo: '1.15.5' } });
  });

  test('falls on a provider, whose change is narrowed down', () => {
    const result = replay('blame-provider');
    expect(blameOf(result)).toEqual([['tls'], ['too-loose'], 1]);
    expect(describeProbes(result, 'blame')).toContain('1.5.7/tls@4.0.4: fail at validate');
    expect(pinOf(result, 'tls').suggested).toBe('= 3.1.0');
    const fullyListed = conclude({ ...result.report, fullyListed: ['tls'] });
    expect(pinOf({ report: fullyListed }, 'tls').suggested).toBe('>= 3.1.0, < 4.0.0');
    expect(pinOf(result, 'terraform').standing).toBe('backed');
  });

  test('gives no lower bound to a provider that had none', () =>
    expect(pinOf(replay('blame-provider-without-minimum'), 'tls').suggested).toBe('<= 3.1.0'));

  test('falls on both, where each fails in good company', () => {
    const result = replay('blame-both');
    expect(blameOf(result)).toEqual([['terraform', 'tls'], ['too-loose'], 1]);
    expect(result.report.pins.map(({ standing }) => standing)).toEqual(['too-loose', 'too-loose']);
  });

  test('falls on none, where nothing passes', () => {
    const result = replay('blame-none');
    expect(blameOf(result)).toEqual([[], ['broken'], 1]);
    expect(describeProbes(result, 'blame')).toEqual(['1.5.7: fail at plan', '1.15.5: fail at plan']);
    expect(pinOf(result, 'terraform')).toMatchObject({ standing: 'no-evidence', suggested: null });
  });

  test('falls on none, where no other release can be listed', () => {
    const result = replay('blame-release', { only: ['1.3.9'], lookUp: () => null });
    expect([blameOf(result), probesOf(result, 'blame')]).toEqual([[[], ['broken'], 1], []]);
  });

  test('falls on none, where the pass differs in the release and in a provider', () => {
    const result = replay('release-or-provider');
    expect([verdicts(result), result.report.cells[1].blame, errorKinds(result)]).toEqual([
      ['pass', 'fail at validate'],
      [],
      ['unsettled'],
    ]);
  });

  test('falls on none for a failure that passes when repeated, which is run four more times', () => {
    const instead = ({ repeat }) => repeat && (repeat === 2 ? { version: '1.15.5', repeat: undefined } : { repeat: 1 });
    const result = replay('another-version-passes', { instead });
    expect([blameOf(result), probesOf(result, 'blame')]).toEqual([[[], ['flaky'], 1], []]);
    expect(result.report.findings[0].message).toContain('in 4 of 5 runs');
  });

  test('is not sought for a failure that the pins exclude', () => {
    const result = replay('blame-release', { settings: { proposed: { core: '>= 1.5', providers: {} } } });
    expect([result.jobs.length, result.report.exitCode]).toEqual([2, 0]);
  });
});

describe('a mock that does not fit a version', () => {
  test('is left out there with a notice, if the newest version has a place for it', () => {
    const result = replay('mock-fits-newer');
    expect([verdicts(result), probesOf(result, 'mocks').length]).toEqual([['pass'], 1]);
    expect(result.report.notices).toEqual([expect.stringContaining('"bcrypt_hash" does not fit random 3.1.0')]);
  });

  test('is a slip of the user, if no version has', () => {
    expect(() => replay('mock-fits-none')).toThrow(UsageError);
    expect(() => replay('mock-fits-none')).toThrow('random_password has no attribute "bcrypt_hsah"');
  });
});

test.each([
  ['no-value-cures', 0],
  ['inferred-schema', 0],
  ['file-missing', 1],
])('of the cached, untested cells of %s, %i run again', (name, count) => {
  const result = replay(name, {
    edit: (record) => Object.assign(record, { runs: 0 }),
    instead: () => ({ fresh: false }),
  });
  expect(verdicts(result)[0]).toMatch(/^untested/);
  expect(result.jobs.filter(({ fresh }) => fresh)).toHaveLength(count);
});

test('a cell with trouble is not taken from the cache', () => {
  const edit = (record) => {
    if (record.job.fresh) return;
    record.runs = 0;
    if (record.job.version === '1.5.7') timeOut(record);
  };
  const result = replay('plain-pass', { edit, instead: () => ({ fresh: false }) });
  expect([verdicts(result), result.report.cells.map(({ cached }) => cached)]).toEqual([
    ['pass', 'pass', 'pass'],
    [false, true, true],
  ]);
});
