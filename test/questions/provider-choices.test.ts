import { expect, test } from 'vitest';
import { FIRST_VALUES } from '../../src/matrix/cell-job.js';
import { downloadMinimum } from '../../src/questions/versions/provider-choices.js';
import { answer } from '../helpers/questions.js';

const ALLOWED = Array.from({ length: 200 }, (_, minor) => `1.${minor}.0`);

/** Searches among versions of which those below `firstUsable` speak too old a protocol. */
function search(firstUsable, unavailable = null) {
  const recordOf = (version, reason) => ({
    job: { id: 'a', scenario: '.', terraform: '1.9.8', providers: {}, selectors: {}, values: FIRST_VALUES },
    phases: [
      { release: { tool: 'terraform', version: '1.9.8' }, providers: [{ name: 'p', version, unavailable: reason }] },
    ],
  });
  let downloads = 0;
  const download = ({ providers: { p } }) => {
    downloads++;
    return recordOf(p, ALLOWED.indexOf(p) < firstUsable ? { code: 'protocol' } : unavailable);
  };
  const choices = { name: 'p', version: ALLOWED.at(-1), allowed: ALLOWED, hasMinimum: true };
  const minimum = answer(downloadMinimum(recordOf(ALLOWED.at(-1), null), choices), ({ jobs }) => jobs.map(download));
  return { minimum, downloads };
}

test.each([
  [0, 1],
  [1, 9],
  [60, 9],
  [199, 9],
])('a minimum behind %i versions that are too old is found in at most %i downloads', (firstUsable, most) => {
  const { minimum, downloads } = search(firstUsable);
  expect(minimum.version).toBe(ALLOWED[firstUsable]);
  expect(downloads).toBeLessThanOrEqual(most);
});

test('a minimum that cannot be downloaded is kept, with the reason', () => {
  expect(search(60, { code: 'download' }).minimum).toMatchObject({
    version: '1.60.0',
    unavailable: { code: 'download' },
  });
});
