import fc from 'fast-check';
import { expect, test } from 'vitest';
import { profileOf, settingNamesOf } from '../../src/providers/profiles/profile.js';
import { chooseSettings } from '../../src/providers/profiles/settings.js';
import { UNKNOWN_TEXT } from '../../src/support/wire/legacy-unknown.js';
import { forAll } from '../helpers/property.js';

const at = (namespace, type) => ({ host: 'registry.terraform.io', namespace, type });
const aws = profileOf(at('hashicorp', 'aws'), '6.46.0', undefined);

test.each([
  ['hashicorp', 'aws', true],
  ['terraform-providers', 'github', true],
  ['integrations', 'github', true],
  ['acme', 'aws', false],
  ['acme', 'local', false],
  ['hashicorp', 'external', false],
  ['hashicorp', 'constructor', false],
])('%s/%s has a built-in profile: %s', (namespace, type, has) => {
  expect(profileOf(at(namespace, type), '1.0.0', undefined) !== null).toBe(has);
});

test("the user's profile adds to the lists, wins in the maps, and unsets with null", () => {
  const own = { keep: ['sts_region'], defaults: { region: 'eu-west-1' }, settings: { max_retries: null } };
  const { settings } = chooseSettings(profileOf(at('hashicorp', 'aws'), '6.46.0', own), {
    sts_region: 'a',
    ignore_tags: [{}],
  });
  expect(settings).toMatchObject({ sts_region: 'a', ignore_tags: [{}], region: 'eu-west-1', access_key: 'mock' });
  expect(settings).not.toHaveProperty('max_retries');
});

test.each([
  [{}, 'us-east-1', ['region']],
  [{ region: null, default_tags: [] }, 'us-east-1', ['region']],
  [{ region: 'eu-west-1' }, 'eu-west-1', []],
  [{ region: UNKNOWN_TEXT }, UNKNOWN_TEXT, []],
])('%j is configured for the region %s', (block, region, defaulted) => {
  expect(chooseSettings(aws, block)).toMatchObject({ settings: { region }, defaulted });
});

test('no setting that the profile does not keep changes what the provider gets', () => {
  const name = fc.oneof(
    fc.constantFrom('access_key', 'token', 'assume_role', 'endpoints'),
    fc.stringMatching(/^[a-z_]{9}$/),
  );
  forAll(fc.dictionary(name, fc.jsonValue()), (block) =>
    expect(JSON.stringify(chooseSettings(aws, block))).toBe(JSON.stringify(chooseSettings(aws, {}))),
  );
});

test.each([
  ['3.62.1', true, 'skip_provider_registration'],
  ['4.81.0', true, 'resource_provider_registrations'],
  ['5.0.0-beta1', false, 'resource_provider_registrations'],
  ['5.2.0', false, 'resource_provider_registrations'],
])('azurerm %s gets the variable that 5.0 refuses: %s', (version, hasOldVariable, setting) => {
  const { env, settings } = profileOf(at('hashicorp', 'azurerm'), version, undefined);
  expect('ARM_PROVIDER_ENHANCED_VALIDATION' in env).toBe(hasOldVariable);
  expect(Object.keys(settings).filter((name) => name.includes('registration'))).toEqual([setting]);
});

test("a module's enhanced validation is left out of its features, which otherwise count", () => {
  const features = [{ enhanced_validation: [{ locations: true }], key_vault: [{ a: 1 }] }];
  const { settings } = chooseSettings(profileOf(at('hashicorp', 'azurerm'), '5.2.0', undefined), { features });
  expect(settings.features).toEqual([{ key_vault: [{ a: 1 }] }]);
});

test("the user's versions win over the rest, and only for the versions that they allow", () => {
  const own = { settings: { a: 1, gone: null }, versions: { '>= 2': { settings: { a: 2, b: 3 }, keep: ['c'] } } };
  const settingsOf = (version) => chooseSettings(profileOf(at('acme', 'x'), version, own), {}).settings;
  expect([settingsOf('1.9.0'), settingsOf('2.0.0')]).toEqual([{ a: 1 }, { a: 2, b: 3 }]);
  expect([settingNamesOf(own, '1.9.0'), settingNamesOf(own, '2.0.0')]).toEqual([['a'], ['c', 'a', 'b']]);
});
