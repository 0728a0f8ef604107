import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { releasesDue, searchReleases } from '../../src/questions/release-search.js';
import { lineOf } from '../../src/versions/version.js';
import { answer, outcomesFrom } from '../helpers/questions.js';
import { TERRAFORM } from '../verdict/fixtures.js';

const position = fc.integer({ min: 1, max: TERRAFORM.length - 1 });
const gaps = fc.array(fc.constantFrom(...TERRAFORM), { maxLength: 120 }).map((versions) => new Set(versions));

async function search(outcomeOf, versions = TERRAFORM, reach = 'every-minor') {
  const probed = [];
  const probe = (version) => {
    probed.push(version);
    const outcome = outcomeOf(version);
    return { outcome, passes: outcome === 'pass', failsEarly: outcome === 'validate' };
  };
  const outcomes = answer(searchReleases({ versions, reach, resultsOf: outcomesFrom(probe) }));
  expect(probed.toSorted()).toEqual([...outcomes.keys()].sort());
  return outcomes;
}

/** An outcome that changes at each of these positions. */
const changingAt = (changes) => (version) => String(changes.filter((at) => at <= TERRAFORM.indexOf(version)).length);

test('the first round is both ends of each minor, or everything', async () => {
  const releases = ['1.0.0', '1.0.1', '1.0.2', '1.1.0'];
  expect(releasesDue(releases, 'every-minor')).toEqual(['1.0.0', '1.0.2', '1.1.0']);
  expect([...(await search(() => 'pass', releases, 'every-patch')).keys()]).toEqual(releases);
});

test.each([0, 1, 2, 4])('%i changes are each narrowed to neighbours', async (count) => {
  const runs = [];
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(position, { minLength: count, maxLength: count }), async (changes) => {
      const outcomes = await search(changingAt(changes));
      for (const at of changes)
        expect([outcomes.has(TERRAFORM[at - 1]), outcomes.has(TERRAFORM[at])]).toEqual([true, true]);
      expect(outcomes.size).toBeLessThanOrEqual(releasesDue(TERRAFORM, 'every-minor').length + 5 * count);
      runs.push(outcomes.size);
    }),
    { seed: 4, numRuns: 200 },
  );
  const mean = runs.reduce((sum, size) => sum + size) / runs.length;
  console.log(
    `search, ${count} changes: mean ${mean.toFixed(1)}, most ${Math.max(...runs)} runs of ${TERRAFORM.length}`,
  );
});

test('it steps round releases that cannot be tested', async () => {
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(position, { maxLength: 4 }), gaps, async (changes, missing) => {
      const truth = changingAt(changes);
      const outcomes = await search((version) => (missing.has(version) ? null : truth(version)));
      const testable = TERRAFORM.filter((version) => !missing.has(version));
      const edges = testable.filter((version, index) =>
        [testable[index - 1], testable[index + 1]].some((other) => other && truth(other) !== truth(version)),
      );
      expect([...releasesDue(testable, 'every-minor'), ...edges].filter((version) => !outcomes.has(version))).toEqual(
        [],
      );
    }),
    { seed: 4, numRuns: 100 },
  );
});

describe('a search from the newest', () => {
  const MINORS = [...new Set(TERRAFORM.map(lineOf))].reverse();
  /** Gives the newest minors these outcomes, and the last one to all the rest. Returns how many minors were run. */
  async function countMinors(...outcomes) {
    const outcomeOf = (version) => outcomes[Math.min(MINORS.indexOf(lineOf(version)), outcomes.length - 1)];
    const lines = [...new Set([...(await search(outcomeOf, TERRAFORM, 'from-newest')).keys()].map(lineOf))].reverse();
    expect(lines).toEqual(MINORS.slice(0, lines.length));
    return lines.length;
  }

  test.each([
    [3, ['pass', 'validate']],
    [4, ['pass', 'pass', 'validate']],
    [6, ['validate', 'validate', 'validate', 'pass', 'validate']],
    [5, ['pass', 'validate', 'pass', 'validate']],
    [5, ['pass', 'validate', 'plan', 'validate']],
    [4, ['pass', 'validate', null, 'validate']],
  ])('stops after %i minors, where they give %j', async (count, outcomes) =>
    expect(await countMinors(...outcomes)).toBe(count),
  );

  test.each([[['pass']], [['validate']], [['pass', 'plan']], [['pass', null]]])(
    'goes on where they give %j',
    async (all) => expect(await countMinors(...all)).toBe(MINORS.length),
  );

  test('finds the same oldest pass as a search of every minor, with fewer runs', async () => {
    const runs = [];
    for (const [at, oldest] of TERRAFORM.entries()) {
      const outcomeOf = (version) => (TERRAFORM.indexOf(version) < at ? 'validate' : 'pass');
      const outcomes = await search(outcomeOf, TERRAFORM, 'from-newest');
      expect([outcomes.get(TERRAFORM[at - 1]), outcomes.get(oldest)]).toEqual([
        at > 0 ? 'validate' : undefined,
        'pass',
      ]);
      expect(outcomes.size).toBeLessThanOrEqual((await search(outcomeOf)).size);
      runs.push(outcomes.size);
    }
    console.log(`from the newest: mean ${(runs.reduce((sum, size) => sum + size) / runs.length).toFixed(1)} runs`);
  });
});
