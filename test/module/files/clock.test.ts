import { expect, test } from 'vitest';
import { CLOCK_RESOURCES } from '../../../src/module/files/clock.js';
import { CLOUD_PROFILES } from '../../../src/providers/profiles/cloud.js';
import { UTILITY_PROFILES } from '../../../src/providers/profiles/utility.js';

test('the types that keep a result out of the cache are those that the profiles apply with the clock', () => {
  const types = Object.values({ ...UTILITY_PROFILES, ...CLOUD_PROFILES })
    .flatMap(({ applies = {} }) => Object.entries(applies))
    .flatMap(([type, restsOn]) => (restsOn === 'clock' ? type : []));
  expect(CLOCK_RESOURCES).toEqual(types.sort());
});
