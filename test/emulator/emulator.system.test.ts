import { expect } from 'vitest';
import { groupBy } from '../../src/support/collections.js';
import { findProgram } from '../helpers/environment.js';
import { canIsolate } from '../helpers/isolated.js';
import { slowTest } from '../helpers/sample.js';
import { readCases } from './cases.js';
import { askTfmatrix, compare } from './compare.js';
import { askEmulator } from './oracle.js';

const cases = ['cases.yml', 'later-cases.yml'].flatMap(readCases);

slowTest('upgrades agree with the real provider on an emulator', { timeout: 7_200_000 }, async ({ skip }) => {
  skip(!canIsolate || !findProgram('micromamba'), 'the emulator needs micromamba and a network namespace');
  const [planned, judged] = await Promise.all([askEmulator(cases), askTfmatrix(cases)]);
  const byResult = groupBy(cases, ({ name }) => compare(planned[name], judged[name]));
  const namesOf = (result) => (byResult.get(result) ?? []).map(({ name }) => name);
  for (const result of byResult.keys())
    console.log(`${result}: ${namesOf(result).length}: ${namesOf(result).join(' ')}`);

  expect(['false clean', 'false destroy', 'false failure'].map(namesOf)).toEqual([[], [], []]);
  expect(namesOf('agrees').length).toBeGreaterThanOrEqual(0.8 * cases.length);
});
