import { expect, test } from 'vitest';
import { capabilitiesOf } from '../../src/terraform/capabilities.js';
import { release } from '../helpers/releases.js';

const valueAt = (text, path) => path.split('.').reduce((value, key) => value[key], capabilitiesOf(release(text)));

test.each([
  ['legacy', '0.11.15', true, '0.12.0', false],
  ['json.validate', '0.11.15', false, '0.12.0', true],
  ['json.plan', '0.15.2', false, '0.15.3', true],
  ['json.init', '1.8.5', false, '1.9.0', true],
  ['json.init', 'tofu@1.6.3', false, 'tofu@1.7.0', true],
  ['transport', '0.11.15', 'netrpc', '0.12.0', 'stub'],
  ['transport', '0.12.25', 'stub', '0.12.26', 'reattach'],
  ['protocols', '0.11.15', [4], '0.12.0', [5]],
  ['protocols', '1.0.2', [5], '1.0.3', [5, 6]],
  ['providerSources', '0.12.31', false, '0.13.0', true],
  ['lockedRegistries.length', '0.13.7', 0, '0.14.0', 1],
  ['lockedRegistries.length', 'tofu@1.9.4', 1, 'tofu@1.10.0', 2],
  ['lockedRegistries.length', '1.10.0', 1, 'tofu@1.10.0', 2],
  ['refusesCrossPackageMoves', '1.0.11', false, '1.1.0', true],
  ['refusesCrossPackageMoves', '1.2.9', true, '1.3.0', false],
  ['keepsUnusedLockEntries', '0.13.7', false, '0.14.0', true],
  ['keepsUnusedLockEntries', '1.1.2', true, '1.1.3', false],
  ['readsTests', '1.5.7', false, '1.6.0', true],
  ['evaluatesBackend', 'tofu@1.7.3', false, 'tofu@1.8.0', true],
  ['evaluatesBackend', '1.8.0', false, 'tofu@1.8.0', true],
  ['evaluatesPreventDestroy', 'tofu@1.11.5', false, 'tofu@1.12.0', true],
  ['failsOnForgottenObjects', '1.12.0', false, 'tofu@1.12.0', true],
  ['pins.reader', 'tofu@1.7.3', 'terraform', 'tofu@1.8.0', 'tofu'],
  ['pins.reader', '1.8.0', 'terraform', 'tofu@1.8.0', 'tofu'],
  ['pins.lastPinWins', '0.11.15', true, '0.12.0', false],
  ['pins.overrideReplaces', '0.12.31', false, '0.13.0', true],
  ['pins.refusesPrereleases', '1.2.4', false, '1.2.5', true],
  ['pins.ignoresTfPins', 'tofu@1.11.5', false, 'tofu@1.12.0', true],
  ['pins.ignoresTfPins', '1.12.0', false, 'tofu@1.12.0', true],
  ['pins.providerDialect', '0.12.31', 'classic', '0.13.0', 'modern'],
])('%s on %s is %j, and on %s %j', (path, one, before, other, after) => {
  expect([valueAt(one, path), valueAt(other, path)]).toEqual([before, after]);
});
