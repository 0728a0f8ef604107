import { expect, test } from 'vitest';
import { judgePins } from '../../../src/verdict/pins/allowed.js';
import { cell, folder, scenario } from '../fixtures.js';

const NO_PROPOSAL = { core: null, providers: {} };

test.each([
  ['>= 1.0', [], 'excludes'],
  ['>= 1.0', ['example'], 'excludes'],
  ['>= 1.0', ['module'], 'allows'],
  ['>= 1.0', ['example', 'module'], 'allows'],
  ['>= 1.0', ['module', 'example'], 'allows'],
  ['>= 1.4', ['example', 'module'], 'excludes'],
  ['^1.0', ['module'], 'malformed'],
])('with "%s" in a module and ">= 1.5" in its example, 1.3.9 with errors in %j: %s', (pin, errorDirs, verdict) => {
  const info = scenario('example', [folder('example', ['>= 1.5'], ['module']), folder('module', [pin])]);
  expect(judgePins(cell('example', '1.3.9', 'fail', { errorDirs }), info, NO_PROPOSAL).pin).toBe(verdict);
});
