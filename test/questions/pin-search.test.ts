import fc from 'fast-check';
import { expect, test } from 'vitest';
import { firstRound, searchReleases } from '../../src/questions/pin-search.js';
import { answer, outcomesFrom } from '../helpers/questions.js';
import { TERRAFORM } from '../verdict/fixtures.js';

const position = fc.integer({ min: 1, max: TERRAFORM.length - 1 });
const gaps = fc.array(fc.constantFrom(...TERRAFORM), { maxLength: 120 }).map((versions) => new Set(versions));

async function search(outcomeOf, releases = TERRAFORM, allPatches = false) {
  const probed = [];
  const probe = (version) => {
    probed.push(version);
    return outcomeOf(version);
  };
  const outcomes = answer(searchReleases(releases, allPatches, outcomesFrom(probe)));
  expect(probed.toSorted()).toEqual([...outcomes.keys()].sort());
  return outcomes;
}

/** An outcome that changes at each of these positions. */
const changingAt = (changes) => (version) => String(changes.filter((at) => at <= TERRAFORM.indexOf(version)).length);

test('the first round is both ends of each minor, or everything', async () => {
  const releases = ['1.0.0', '1.0.1', '1.0.2', '1.1.0'];
  expect(firstRound(releases, false)).toEqual(['1.0.0', '1.0.2', '1.1.0']);
  expect([...(await search(() => 'pass', releases, true)).keys()]).toEqual(releases);
});

test.each([0, 1, 2, 4])('%i changes are each narrowed to neighbours', async (count) => {
  const runs = [];
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(position, { minLength: count, maxLength: count }), async (changes) => {
      const outcomes = await search(changingAt(changes));
      for (const at of changes)
        expect([outcomes.has(TERRAFORM[at - 1]), outcomes.has(TERRAFORM[at])]).toEqual([true, true]);
      expect(outcomes.size).toBeLessThanOrEqual(firstRound(TERRAFORM, false).length + 5 * count);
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
      expect([...firstRound(testable, false), ...edges].filter((version) => !outcomes.has(version))).toEqual([]);
    }),
    { seed: 4, numRuns: 100 },
  );
});
