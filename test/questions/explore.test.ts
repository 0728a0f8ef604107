import { describe, expect, test } from 'vitest';
import { varsOf } from '../../src/model/values.js';
import { sha256 } from '../../src/support/hash.js';
import { errorKinds, errorsOf, lastCommand, pinOf, replay, timeOut, verdictOf, verdicts } from '../helpers/replay.js';

const explored = ({ report }) => report.probes.filter(({ asks }) => asks === 'explore');
/** Each explored run that did not pass, as [release, verdict, inputs]. */
const faults = (result) =>
  explored(result).flatMap((probe) => (probe.status === 'pass' ? [] : [[probe.version, verdictOf(probe), probe.vars]]));
const hasSet = ({ job }) => job.values.explored !== undefined;
/** Edits the runs of a set for which `isChosen` holds. */
const editSets = (change, isChosen = () => true) => ({
  edit: (record) => hasSet(record) && isChosen(record.job) && change(record),
});
const onOldest = ({ version }) => version === '1.9.8';
const crash = (record) => Object.assign(lastCommand(record), { exitCode: 11, diagnostics: [], crashed: true });

describe('a set that works on one version and fails on another', () => {
  test('makes the pin too loose, and each fault is told with the least inputs that show it', () => {
    const result = replay('explore-old-fails');
    expect([result.report.exitCode, verdicts(result)]).toEqual([1, ['pass', 'pass']]);
    expect(faults(result)).toEqual([
      ['1.9.8', 'fail at plan', { on: true }],
      ['1.9.8', 'fail at plan', { more: true }],
    ]);
    expect(errorKinds(result)).toEqual(['too-loose', 'too-loose']);
  });

  test('is found by a shard that has only the version which passes', () => {
    const shard = replay('explore-old-fails', { only: ['1.15.5'], reserve: ['1.9.8'] });
    expect(faults(shard)).toEqual(faults(replay('explore-old-fails')));
  });

  test('is found where only the newest release fails, although another value would avoid it', () => {
    const result = replay('explore-new-fails');
    expect(faults(result)).toEqual([['1.15.5', 'fail at plan', { size: 7 }]]);
    expect(pinOf(result, 'terraform').suggested).toBe('>= 1.9.8, < 1.10.0');
  });

  test("is found on a provider's minimum version, and at apply", () => {
    const result = replay('explore-old-provider');
    expect(explored(result).filter(({ status }) => status !== 'pass')).toMatchObject([
      { step: 'apply', vars: { on: true }, blame: ['tls'], providers: { tls: { version: '3.1.0' } } },
    ]);
    expect(errorKinds(result)).toEqual(['too-loose']);
  });

  test('is found beside a block that fails everywhere, which keeps its last error', () => {
    const result = replay('explore-fails-everywhere');
    expect(faults(result)).toEqual([['1.9.8', 'fail at plan', { more: true }]]);
    expect([...result.runs.exploration.blockErrors]).toEqual([
      ['.:terraform_data.broken', expect.objectContaining({ summary: 'Invalid index' })],
    ]);
  });

  test("is found on the oldest release that passes, where the pin's oldest fails with the module's own inputs", () => {
    const result = replay('explore-end-fails');
    expect(verdicts(result)).toEqual(['fail at validate', 'pass']);
    expect(faults(result)).toEqual([['1.9.8', 'fail at plan', { on: true }]]);
  });

  test('is not sought outside the pin, except by the pin search', () => {
    const result = replay('explore-beyond-pin');
    expect([result.report.exitCode, explored(result).map(({ version }) => version)]).toEqual([0, ['1.15.5']]);
    expect(faults(replay('explore-beyond-pin', { ask: 'pinSearch' }))).toEqual([
      ['1.9.8', 'fail at plan', { on: true }],
    ]);
  });
});

describe('no fault', () => {
  const outcome = (result) => [result.report.exitCode, faults(result)];

  test('is an error that comes from the characters of a generated text', () => {
    const failed = [];
    const result = replay(
      'explore-our-text',
      editSets((record) => lastCommand(record).exitCode !== 0 && failed.push(record.job.version)),
    );
    expect(failed).toContain('1.9.8');
    expect(outcome(result)).toEqual([0, []]);
  });

  test('is a value of ours that a newer provider refuses', () => {
    const result = replay('explore-new-provider');
    expect(result.runs.foundSets).toMatchObject({ working: [], refused: [{ explored: { on: true } }] });
    expect(outcome(result)).toEqual([0, []]);
  });

  test('is a failure that does not repeat', () => {
    const result = replay('explore-old-fails', {
      instead: (job) => job.repeat && { version: '1.15.5', repeat: undefined },
    });
    expect(outcome(result)).toEqual([0, []]);
  });

  test('is a timeout on one version, which the report keeps as untested', () => {
    const result = replay('explore-old-fails', editSets(timeOut, onOldest));
    expect(faults(result)).toEqual([['1.9.8', 'untested: timeout', { on: true, more: true, other: true }]]);
    expect(errorKinds(result)).not.toContain('too-loose');
  });
});

describe('the search for sets', () => {
  const found = () => replay('explore-old-fails', { only: ['1.15.5'] });
  const withEarlier = (change, options = {}) => {
    const { runs } = found();
    const earlierSets = change({ found: runs.foundSets, digest: runs.cells[0].scenario.digest });
    const asked = [];
    const lookUp = (request, recorded) => (request.kind === 'explore' ? asked.push(request.soFar) && null : recorded());
    return { ...replay('explore-old-fails', { only: ['1.15.5'], earlierSets, lookUp, ...options }), asked };
  };

  test('packs blocks that go together into one run', () => {
    expect(found().jobs.map(({ values }) => varsOf(values))).toEqual([{}, { on: true, more: true, other: true }]);
  });

  test('is not made where nothing passes', () => {
    const { jobs, runs } = replay('explore-old-fails', { edit: timeOut });
    expect([jobs.filter((job) => hasSet({ job })), runs.exploration]).toEqual([[], undefined]);
  });

  test('is not made again for the same code and versions', () => {
    const { asked, runs } = withEarlier((stored) => stored);
    expect([asked, runs.foundSets]).toEqual([[], found().runs.foundSets]);
  });

  test('goes on from the sets that were found on other versions', () => {
    const { asked } = withEarlier((stored) => ({ ...stored, found: { ...stored.found, triedOn: 'other' } }));
    expect(asked).toMatchObject([
      { goal: 'blocks', working: [{}, { on: true, more: true, other: true }] },
      { goal: 'values' },
    ]);
  });

  describe('after an edit', () => {
    /** Whether the earlier search stands. `change` gives other fields of what it found. */
    const stands = (name, change = () => ({}), edit = undefined) => {
      const { foundSets } = replay(name).runs;
      const earlier = { ...foundSets, ...change(foundSets) };
      // What the first search did not ask has no recorded answer.
      const lookUp = (request, recorded) => {
        try {
          return recorded();
        } catch (error) {
          if (request.kind === 'explore') return null;
          throw error;
        }
      };
      const { runs } = replay(name, { earlierSets: { found: earlier, digest: 'other' }, lookUp, edit });
      return runs.foundSets === earlier;
    };

    test('is not made again if the same sets would be chosen, and they end as they did', () => {
      expect([stands('explore-old-fails'), stands('explore-new-fails')]).toEqual([true, true]);
    });

    test('goes on if another set would be chosen', () => {
      const change = ({ choices }) => ({ choices: choices.with(-1, { ...choices.at(-1), chosen: 'other' }) });
      expect(stands('explore-old-fails', change)).toBe(false);
    });

    test('goes on if a refused set has another error', () => {
      const reword = (record) => errorsOf(record).map((error) => Object.assign(error, { summary: 'Other' }));
      expect(stands('explore-new-fails', undefined, reword)).toBe(false);
    });

    test('goes on if a block is no longer planned', () => {
      const change = ({ choices }) => ({
        choices: [{ ...choices[0], soFar: { ...choices[0].soFar, planned: ['gone'] }, chosen: sha256('null') }],
      });
      expect(stands('explore-old-fails', change)).toBe(false);
    });

    test('goes on if a block failed', () => {
      expect(stands('explore-fails-everywhere')).toBe(false);
    });
  });

  test('takes two earlier sets that were solved to the same variables', () => {
    const [set] = found().runs.foundSets.working;
    const working = [set, { ...set, vars: { on: true } }];
    const instead = ({ values }) => values.explored && { values: set };
    const { runs } = withEarlier((stored) => ({ ...stored, found: { ...stored.found, working } }), { instead });
    expect(runs.foundSets.working).toEqual(working);
  });

  test('does not build on an earlier set that no longer works', () => {
    const { asked, runs } = withEarlier((stored) => stored, editSets(crash));
    expect(asked[0].working).toEqual([{}]);
    expect(runs.foundSets).toMatchObject({ working: [], refused: found().runs.foundSets.working });
  });

  test('is not cached after a timeout', () => {
    const lookUp = (request, recorded) =>
      request.soFar?.spent.length > 0 || request.soFar?.goal === 'values' ? null : recorded();
    const { runs } = replay('explore-old-fails', { only: ['1.15.5'], lookUp, ...editSets(timeOut) });
    expect([runs.foundSets, runs.exploration.sets]).toEqual([undefined, []]);
  });
});

describe('an upgrade', () => {
  const upgradeOf = (name, options) => replay(name, options).upgrades[0];

  test('destroys what is renamed behind a flag, and is told with that flag alone', () => {
    expect(upgradeOf('explore-upgrade-rename')).toMatchObject({
      status: 'destroys',
      changes: [{ address: 'terraform_data.b[0]', action: 'delete' }],
      moved: [{ text: expect.stringMatching(/from = terraform_data\.b\s+to\s+= terraform_data\.c/) }],
    });
    expect(upgradeOf('explore-upgrade-rename').changes[0].vars).toEqual({ on: true });
    expect(upgradeOf('explore-upgrade-rename', { explores: false }).status).toBe('clean');
  });

  test('fails where the new code fails behind a flag', () => {
    const upgrade = upgradeOf('explore-upgrade-fails');
    expect([verdictOf(upgrade), upgrade.vars]).toEqual(['fail at plan', { on: true }]);
  });

  test('is untested where the new code refuses a generated text', () => {
    expect(verdictOf(upgradeOf('explore-upgrade-our-text'))).toBe('untested: needs-input');
  });

  test('is untested where the new side of a set times out', () => {
    const timeOutNewSide = ({ phases }) => timeOut({ phases: phases.slice(-1) });
    expect(verdictOf(upgradeOf('explore-upgrade-clean', editSets(timeOutNewSide)))).toBe('untested: timeout');
  });

  test('is not given the updates of a set, and no set changes a variable that the new code removes', () => {
    const { upgrades, jobs } = replay('explore-upgrade-clean');
    expect(upgrades).toMatchObject([{ status: 'clean', explored: 1, changes: [] }]);
    expect(jobs.map(({ values }) => varsOf(values))).toEqual([{}, { on: true }]);
  });

  test('of only a provider is not explored', () => {
    expect(replay('upgrade-provider', { explores: true }).jobs).toEqual(replay('upgrade-provider').jobs);
  });
});
