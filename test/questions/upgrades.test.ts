import { describe, expect, test } from 'vitest';
import { replay, TIMEOUT, verdictOf } from '../helpers/replay.js';

/** Each upgrade in a few words: its status, then its changes. */
const outcomes = ({ upgrades }) =>
  upgrades.map((upgrade) =>
    [
      verdictOf(upgrade),
      ...upgrade.changes.map(({ action, address, attributes }) => [action, address, ...attributes].join(' ')),
    ].join('; '),
  );
const planOf = ({ phases }) => phases.at(-1).commands.at(-1);
const notAlone = () => ({ planOnly: undefined });
const REPLACE = 'replace random_id.suffix keepers';
const UPDATE = 'update random_id.suffix keepers';

describe('the status of an upgrade', () => {
  test('is clean where the old side shows the same against itself, and untested for an unavailable release', () => {
    const result = replay('upgrade-clean');
    expect([outcomes(result), result.upgrades[0].leftOut]).toEqual([['clean', 'untested: unavailable'], 1]);
    expect(result.report.exitCode).toBe(3);
    expect(replay('upgrade-clean', { settings: { allowMissing: true } }).report.exitCode).toBe(0);
  });

  test('is destroys for a replacement, which is exit 1, and changes for an update', () => {
    const result = replay('upgrade-provider');
    expect([outcomes(result), result.report.exitCode]).toEqual([[`destroys; ${REPLACE}`, `changes; ${UPDATE}`], 1]);
    expect(result.upgrades[0]).toMatchObject({ from: { random: '3.1.0' }, to: { random: '3.4.1' } });
  });

  test('changes are exit 1 only with --fail-on changes', () => {
    const exitCode = (failOn) =>
      replay('upgrade-provider', { instead: () => ({ to: { random: '3.4.2' } }), settings: { failOn } }).report
        .exitCode;
    expect([exitCode([]), exitCode(['changes'])]).toEqual([0, 1]);
  });

  test('is untested where the old side fails, and fail where the new one does', () => {
    const old = replay('upgrade-old-side-fails');
    expect([outcomes(old), old.report.exitCode]).toEqual([['untested: old-side'], 3]);
    expect(old.upgrades[0].reason.message).toContain('Call to unknown function');
    const now = replay('upgrade-new-side-fails');
    expect([outcomes(now), now.report.exitCode, now.upgrades[0].stops]).toEqual([['fail at plan'], 1, undefined]);
  });

  test.each([0, 1])('is untested where side %i has trouble', (side) => {
    const edit = ({ phases }) => Object.assign(phases[side].commands.at(-1), { trouble: TIMEOUT });
    expect(outcomes(replay('upgrade-rename', { edit, instead: notAlone, probes: false }))).toEqual([
      'untested: timeout',
    ]);
  });

  test('is untested where a remote module of one side cannot be reached', () => {
    const edit = ({ phases }) => {
      for (const phase of phases) phase.commands = [];
      phases[1].missingModule = { reason: { code: 'module-unavailable', message: '' } };
    };
    expect(outcomes(replay('upgrade-rename', { edit, instead: notAlone, probes: false }))).toEqual([
      'untested: module-unavailable',
    ]);
  });

  test('is never clean where we planned for a provider that moved', () =>
    expect(outcomes(replay('upgrade-mocked-plan'))).toEqual(['untested: faked-plan', 'clean']));

  test('follows the fault rule', () => {
    const cured = replay('upgrade-value-cured');
    expect([outcomes(cured), Object.keys(cured.runs.values.vars)]).toEqual([['clean'], ['name']]);
    // The old side is the other version that passes.
    expect(outcomes(replay('upgrade-another-version-passes'))).toEqual(['fail at plan']);
    expect(outcomes(replay('upgrade-another-version-passes', { triesValues: false }))).toEqual([
      'untested: needs-input',
    ]);
  });
});

describe('a replacement that may come from a value of ours', () => {
  const UNTESTED = 'untested: faked-state; replace terraform_data.a triggers_replace';

  test('is untested, where the sides read different mocked attributes', () => {
    const result = replay('upgrade-doubt');
    expect([outcomes(result), result.report.exitCode]).toEqual([[UNTESTED], 3]);
    expect(result.upgrades[0].changes[0].doubt).toMatch(/network_id.*vpc_id/);
  });

  test('is untested, where they read different outputs of a remote state', () =>
    expect(outcomes(replay('upgrade-remote-state'))).toEqual([UNTESTED]));

  test('is certain, where the same value of ours is on both sides', () => {
    const edit = ({ changeTraces: [, [trace]] }) => Object.assign(trace, { oldSide: trace.newSide });
    expect(replay('upgrade-doubt', { edit }).upgrades[0].status).toBe('destroys');
  });

  const mockOf = (record, side) => record.phases[side].providers[0].mock;
  const mockPlan = (side, type) => (record) =>
    Object.assign(mockOf(record, side), { faked: ['random_id'], fallbacks: [{ type, why: 'no network' }] });
  const mockOldValue = (setByOldSide) => (record) => {
    record.phases[0].release.version = '0.11.14';
    mockOf(record, 1).invented = ['random_id.keepers'];
    Object.assign(record.changeTraces[1][0], { setByOldSide });
  };
  test.each([
    ['we planned the new side', mockPlan(1, 'random_id'), 'untested: faked-plan'],
    [
      'we planned it, and its profile lists what forces one',
      (record) => Object.assign(mockPlan(1, 'random_id')(record), { listsReplacements: ['random_id'] }),
      'destroys',
    ],
    [
      'only the cloud knows what its argument forces',
      (record) => Object.assign(mockOf(record, 1), { mayReplace: ['random_id.keepers'] }),
      'untested: faked-plan',
    ],
    [
      'our empty settings gave the old value',
      (record) => Object.assign(mockOf(record, 0), { fromEmptySettings: ['random_id.keepers'] }),
      'untested: faked-plan',
    ],
    ['we planned the old side', mockPlan(0, null), 'untested: faked-state'],
    ['we mocked the old value on 0.11', mockOldValue([]), 'untested: faked-state'],
    ['the old side set a value that we mock elsewhere', mockOldValue(['keepers']), 'destroys'],
    [
      'the old side cannot plan over its own state',
      (record) => Object.assign(record.selfPlan.commands.at(-1), { exitCode: 1, changed: undefined }),
      'untested: faked-state',
    ],
  ])('where %s', (_, edit, status) =>
    expect(outcomes(replay('upgrade-provider', { edit }))[0]).toBe(`${status}; ${REPLACE}`),
  );

  test('names the attribute, and says how --state settles it', () => {
    const [{ reason, changes }] = replay('upgrade-provider', { edit: mockPlan(0, null) }).upgrades;
    expect(changes[0].doubt).toContain('keepers');
    expect(reason.message).toMatch(/^it may replace random_id\.suffix, .*keepers.*state pull.*--state/);
  });

  test('is what an update becomes, where we planned it', () =>
    expect(outcomes(replay('upgrade-provider', { edit: mockPlan(1, 'random_id') }))[1]).toBe(
      `untested: faked-plan; ${REPLACE}`,
    ));

  const withChange = (change) => (record) =>
    planOf(record).changed.push({ address: 'a.b', type: 'a', attributes: ['c'], isKnown: false, ...change });

  test('makes a may of a replacement that follows from it', () => {
    const [{ status, reason, changes }] = replay('upgrade-doubt', { edit: withChange({ action: 'replace' }) }).upgrades;
    expect([status, changes[0].doubt]).toEqual(['untested', 'if the object that gives its c changes']);
    expect(reason.message).toMatch(/^it may replace terraform_data\.a, .*\(and 1 more\)/);
  });

  test.each([{ action: 'delete' }, { action: 'replace', isKnown: true }])('does not excuse a certain %o', (change) => {
    const [{ status, changes }] = replay('upgrade-doubt', { edit: withChange(change) }).upgrades;
    expect([status, changes.map(({ doubt }) => doubt !== undefined)]).toEqual(['destroys', [false, true]]);
  });
});

describe('where the old side cannot be applied, the new one is planned alone', () => {
  const planOnlyOf = ({ upgrades: [{ status, planOnly }] }) => [status, planOnly.oldSide, planOnly.newSide];

  test('a plan that works is not clean', () =>
    expect(planOnlyOf(replay('upgrade-old-side-fails'))).toEqual(['untested', 'broken', 'plans']));

  test('trouble of ours on the old side does not make it broken', () => {
    const edit = ({ job, phases }) => job.planOnly || Object.assign(phases[0].commands.at(-1), { trouble: TIMEOUT });
    expect(planOnlyOf(replay('upgrade-old-side-fails', { edit }))).toEqual(['untested', 'not-applied', 'plans']);
  });

  test('the same failure on both sides is not the failure of the upgrade', () =>
    expect(planOnlyOf(replay('upgrade-both-sides-fail'))).toEqual(['untested', 'broken', 'same-failure']));

  test('only the errors that the old side lacks are shown', () => {
    const result = replay('upgrade-fails-further');
    expect([...planOnlyOf(result), result.report.exitCode]).toEqual(['fail', 'broken', 'fails', 1]);
    expect(result.upgrades[0].diagnostics.map(({ detail }) => detail)).toEqual([
      expect.stringContaining('strcontains'),
    ]);
  });

  test('an error that may come from a value of ours is no failure', () => {
    const edit = ({ job, phases }) => {
      if (!job.planOnly) return;
      for (const { trace } of phases[0].commands.at(-1).diagnostics) trace.reachedBy = [{ kind: 'schema', name: 'x' }];
    };
    expect(planOnlyOf(replay('upgrade-fails-further', { edit, lookUp: () => [] }))).toEqual([
      'untested',
      'broken',
      'untested',
    ]);
  });

  test('a folder that the old ref lacks is told from one that is broken', () =>
    expect(planOnlyOf(replay('upgrade-new-folder'))).toEqual(['untested', 'absent', 'plans']));
});

test('without an unavailable provider, an upgrade can still fail, and is never clean', () => {
  const result = replay('upgrade-lacks-provider');
  expect(outcomes(result)).toEqual(['fail at plan', 'untested: provider-unavailable']);
  expect(result.upgrades.map(({ id, unavailable }) => [id, unavailable])).toEqual([
    ['module/>terraform=1.3.9', ['random 3.0.99']],
    ['module/>terraform=1.9.8', ['random 3.0.99']],
  ]);
});

describe('a stored value that the old side left to the cloud', () => {
  const doubts = ({ upgrades: [{ changes }] }) => Object.fromEntries(changes.map((some) => [some.address, some.doubt]));
  const tried = ({ jobs }) => jobs.flatMap(({ otherStored }) => otherStored ?? []);
  const SNAPSHOT = 'replace aws_ebs_snapshot.a volume_id';
  const VOLUME = 'replace aws_ebs_volume.a encrypted';
  const FOLLOWS = 'if the object that gives its volume_id changes';

  test('makes a may of a plan that is clean only because ours matches', () => {
    const result = replay('upgrade-stored-matches');
    expect([outcomes(result), tried(result), result.report.exitCode]).toEqual([
      [`untested: faked-state; ${SNAPSHOT}; ${VOLUME}; update aws_sqs_queue.a sqs_managed_sse_enabled`],
      ['differing'],
      3,
    ]);
    expect(doubts(result)).toEqual({
      'aws_ebs_snapshot.a': FOLLOWS,
      'aws_ebs_volume.a': 'if its encrypted is true today',
      'aws_sqs_queue.a': 'if its sqs_managed_sse_enabled is true today',
    });
    expect(result.upgrades[0].reason.message).toMatch(/^it may replace aws_ebs_volume\.a, if its encrypted.*--state/);
  });

  test('makes a may of a replacement that only ours causes, and leaves certain what the module wrote', () => {
    const result = replay('upgrade-stored-differs');
    expect([result.upgrades[0].status, tried(result)]).toEqual(['untested', ['matching']]);
    expect(doubts(result)).toEqual({
      'aws_ebs_snapshot.a': FOLLOWS,
      'aws_ebs_volume.a': 'if its encrypted is false today',
      'aws_sqs_queue.a': undefined,
    });
  });

  test('is no excuse where another one gives the same answer', () => {
    const result = replay('upgrade-stored-differs', { instead: () => ({ otherStored: undefined }) });
    expect([result.upgrades[0].status, Object.values(doubts(result))]).toEqual(['destroys', Array(3).fill(undefined)]);
  });

  test('that may only be updated is a change, and exit 0', () => {
    const edit = (record) => {
      planOf(record).changed = planOf(record).changed?.filter(({ action }) => action === 'update');
    };
    const { upgrades, report } = replay('upgrade-stored-matches', { edit });
    expect([upgrades[0].status, report.exitCode]).toEqual(['changes', 0]);
  });

  test.each(['upgrade-stored-matches', 'upgrade-stored-differs'])(
    'leaves %s untested if the other plan fails',
    (name) => {
      const edit = (record) => record.job.otherStored && Object.assign(planOf(record), { trouble: TIMEOUT });
      const [{ status, reason }] = replay(name, { edit }).upgrades;
      expect([status, reason.message]).toEqual(['untested', expect.stringMatching(/encrypted.*--state/)]);
    },
  );

  test.each([
    [{ wanted: undefined }, 'unless its encrypted is already what the new version plans', 'add --state'],
    [
      { wanted: undefined, isNoLongerComputed: true },
      'depending on the encrypted that the cloud gave it, which the new provider no longer keeps',
      'add --state',
    ],
    [
      { source: 'refresh' },
      'unless a real refresh sets its encrypted to what the new version plans',
      'does not settle',
    ],
  ])('is worded for %o', (fields, doubt, remedy) => {
    const edit = ({ phases }) => {
      for (const value of phases[1].providers[0].mock.assumed) Object.assign(value, fields);
    };
    const result = replay('upgrade-stored-differs', { edit });
    expect(doubts(result)['aws_ebs_volume.a']).toBe(doubt);
    expect(result.upgrades[0].reason.message).toContain(remedy);
  });

  test('is named where the plan does not say what forces the replacement', () => {
    const edit = (record) => {
      for (const change of planOf(record).changed ?? [])
        if (change.type === 'aws_ebs_volume') Object.assign(change, { attributes: ['arn', 'id'], forcedBy: undefined });
    };
    expect(doubts(replay('upgrade-stored-matches', { edit }))['aws_ebs_volume.a']).toBe(
      'if its encrypted is true today',
    );
  });

  test('is tried without probes too, as the status rests on it', () =>
    expect(tried(replay('upgrade-stored-matches', { probes: false }))).toEqual(['differing']));

  test('is not tried where nothing depends on one, or where the plan fails', () => {
    expect(tried(replay('upgrade-provider'))).toEqual([]);
    const edit = (record) => Object.assign(planOf(record), { exitCode: 1, changed: undefined });
    expect(tried(replay('upgrade-stored-differs', { edit, probes: false }))).toEqual([]);
  });
});

describe('a replacement', () => {
  const changeOf = (address) => replay('upgrade-values').upgrades[0].changes.find((some) => some.address === address);

  test('has the old and new value of what forces it, and is certain although a mocked value forces it too', () =>
    expect(changeOf('random_pet.named')).toMatchObject({
      values: expect.arrayContaining([{ attribute: 'prefix', before: 'old', after: 'new' }]),
      attributes: ['keepers', 'prefix'],
      doubt: undefined,
    }));

  test('has no value that is sensitive', () =>
    expect(changeOf('random_pet.secret')).toMatchObject({ action: 'replace', values: undefined }));

  test.each([
    [['triggers'], false],
    [[], true],
  ])('for an id that the old side may have spelled out, with %j on one side only, is a may: %s', (onOneSide, isMay) => {
    const edit = ({ changeTraces: [, traces] }) => Object.assign(traces[0], { oldSide: { triggers: [] }, onOneSide });
    const [{ address, doubt }] = replay('upgrade-values', { edit }).upgrades[0].changes.filter(
      ({ attributes }) => attributes[0] === 'triggers',
    );
    expect([address, doubt !== undefined]).toEqual(['null_resource.pointer', isMay]);
  });

  test('for the id of another object is certain', () =>
    expect(changeOf('null_resource.pointer')).toMatchObject({ action: 'replace', doubt: undefined }));
});

test('a new default is listed, and leaves the upgrade clean', () => {
  const { upgrades, report } = replay('upgrade-new-default', { settings: { failOn: ['changes'] } });
  expect([upgrades[0].status, report.exitCode, upgrades[0].newDefaults]).toEqual([
    'clean',
    0,
    [{ address: 'google_compute_router.this', attribute: 'bgp[0].keepalive_interval', value: 20 }],
  ]);
});

describe('a wider pin with no lock file', () => {
  const destroyWith = (version) => (record) => {
    if (record.sides[1].null === version)
      planOf(record).changed = [
        { address: 'null_resource.a', type: 'null_resource', action: 'delete', attributes: [] },
      ];
  };

  test.each([
    ['neither', 'clean', '3.2.3', 2],
    ['3.2.0', 'destroys', '3.2.0', 2],
    ['3.2.3', 'destroys', '3.2.3', 1],
  ])('is planned with the old and the new provider, of which %s destroys', (version, status, reported, runs) => {
    const { upgrades, jobs } = replay('upgrade-wider-pin', { edit: destroyWith(version) });
    expect([upgrades[0].status, upgrades[0].to.null, jobs.length]).toEqual([status, reported, runs]);
    expect((upgrades[0].notes ?? []).some((note) => note.includes('lock file keeps'))).toBe(version === '3.2.0');
  });
});

describe('a state of the user', () => {
  test('loses an object, although the old side would destroy it too', () =>
    expect(outcomes(replay('upgrade-given-state'))).toEqual(['destroys; delete null_resource.gone']));

  /** The new side fails at plan. The old side is planned over the state too, and fails at `oldStep`, if at all. */
  const failing = (oldStep, change = () => {}) =>
    replay('upgrade-given-state', {
      instead: () => ({ from: { terraform: '1.5.7' }, to: { terraform: '1.9.8' }, hidden: undefined }),
      edit(record) {
        const { commands } = record.phases[0];
        const at = commands.findIndex(({ step }) => step === (record.job.hidden ? oldStep : 'plan'));
        if (at >= 0) commands.splice(at, Infinity, { ...commands[at], exitCode: 1, changed: undefined });
        change(record);
      },
    });

  test.each([
    [undefined, 'fail at plan'],
    ['validate', 'fail at plan'],
    ['init', 'untested: old-side'],
    ['plan', 'untested: old-side'],
  ])('where the new side fails, and the old one at %s: %s', (oldStep, expected) => {
    const result = failing(oldStep);
    expect([outcomes(result), result.jobs[1].to]).toEqual([[expected], { terraform: '1.5.7' }]);
  });

  test('with no old side named, the series that wrote it is tried', () => {
    const result = failing('init', (record) =>
      Object.assign(record, { job: { ...record.job, from: {} }, stateWrittenBy: { tofu: '1.9.1' } }),
    );
    expect([outcomes(result), result.jobs[1].to]).toEqual([['untested: old-side'], { tofu: '1.9' }]);
  });

  test('is never clean where we planned', () => {
    const edit = (record) => {
      planOf(record).changed = [];
      const { mock } = Object.assign(record.phases[0].providers[0], { hasProfile: false });
      Object.assign(mock, { real: [], faked: ['null_resource'] });
    };
    expect(outcomes(replay('upgrade-given-state', { edit }))).toEqual(['untested: faked-plan']);
  });
});

describe('a way through', () => {
  test('is a stop at 0.13 for a state of 0.12', () => {
    const result = replay('upgrade-stops');
    expect([outcomes(result), result.upgrades[0].stops]).toEqual([
      ['fail at init'],
      { via: [{ terraform: '0.13.7' }], status: 'clean' },
    ]);
  });

  test('is sought through 0.13, then 0.12, then both, for a state of 0.11, and none that fails is shown', () => {
    const { upgrades, jobs } = replay('upgrade-stops', {
      instead: () => ({ via: [] }),
      edit: ({ sides }) => Object.assign(sides[0], { terraform: '0.11.14' }),
    });
    expect(jobs.map(({ via }) => via.map(({ terraform }) => terraform).join())).toEqual([
      '',
      '0.13',
      '0.12',
      '0.12,0.13',
    ]);
    expect(upgrades[0].stops).toBeUndefined();
  });

  test('is a moved block for an object that was renamed', () => {
    const result = replay('upgrade-rename');
    expect(outcomes(result)).toEqual(['destroys; delete terraform_data.a; create terraform_data.b']);
    expect(result.upgrades[0].moved).toEqual([
      { dir: '.', text: expect.stringMatching(/from = terraform_data\.a\s+to += {1,2}terraform_data\.b/) },
    ]);
  });

  test('is no moved block that leaves the object replaced', () => {
    const edit = (record) => record.job.addedFiles && Object.assign(planOf(record).changed[0], { action: 'replace' });
    expect(replay('upgrade-rename', { edit }).upgrades[0].moved).toEqual([]);
  });

  test.each([
    ['1.0.11', false, 0],
    ['1.2.9', true, 0],
    ['1.3.9', true, 1],
  ])('on %s, with a move into a remote module: %s, has %i moved blocks', (version, crossesPackages, count) => {
    const edit = ({ phases, moves }) => {
      phases.at(-1).release.version = version;
      for (const move of moves) Object.assign(move, { crossesPackages });
    };
    expect(replay('upgrade-rename', { edit }).upgrades[0].moved).toHaveLength(count);
  });

  test.each(['upgrade-stops', 'upgrade-rename'])('is not sought for %s without probes', (name) =>
    expect(replay(name, { probes: false }).jobs).toHaveLength(1),
  );
});
