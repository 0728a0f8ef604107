import { expect, test } from 'vitest';
import { hasSettings, validateSettings } from '../../../src/providers/mock/validate-settings.js';
import { UNKNOWN_TEXT } from '../../../src/support/wire/legacy-unknown.js';

const isKnown = (value) => value !== undefined && value !== null && value !== UNKNOWN_TEXT;

/** Validates with a provider that has the kinds of checks that the SDKs offer. */
async function validate(block) {
  const seen = [];
  const check = (settings) => {
    const { region, user, password, token, mode, key_file } = settings;
    seen.push(settings);
    return [
      !region && 'region is required',
      isKnown(user) && !password && 'user needs a password',
      isKnown(token) && isKnown(password) && 'token conflicts with password',
      isKnown(mode) && mode !== 'fast' && 'bad mode',
      // As in the SDK, a missing companion hides the check of the value.
      isKnown(key_file) && (user ? 'no such file' : 'key_file needs a user'),
    ].filter(Boolean);
  };
  const names = ['region', 'user', 'password', 'token', 'mode', 'key_file', 'seed'];
  const attributes = Object.fromEntries(names.map((name) => [name, { type: 'string', sensitive: name === 'seed' }]));
  const validator = { schema: { attributes, blocks: {} }, validate: async (some) => check(some), describe: String };
  const errors = await validateSettings(block, validator);
  return { errors, seen };
}

test.each([
  [{ mode: 'fast' }, []],
  [{ user: 'me' }, []],
  [{ user: 'me', password: 'a', key_file: 'a.pem' }, []],
  [{ token: 'a', password: UNKNOWN_TEXT }, []],
  [{ mode: 'slow', key_file: 'a.pem' }, ['bad mode']],
  [{ token: 'a', password: 'b', user: 'me', key_file: 'a.pem' }, ['token conflicts with password']],
])("of the errors for %j, the module's own are %j", async (block, errors) => {
  expect((await validate(block)).errors).toEqual(errors);
});

test('no secret and no path reaches the provider, in any run', async () => {
  const { seen } = await validate({
    mode: 'slow',
    seed: 'hush',
    pin: 987654,
    token: 'hush',
    password: 'hush too',
    exec: [{ args: ['hush'], env: { A: 'hush' } }],
    source: 'https://me:hush@example.com',
    extra: ['hush.json'],
  });
  expect(seen.length).toBeGreaterThan(3);
  expect(JSON.stringify(seen)).not.toMatch(/hush|987654/);
});

test('a valid block costs one call, and one that sets nothing needs none', async () => {
  expect((await validate({ region: 'a', token: 'b' })).seen).toHaveLength(1);
  expect(hasSettings({ a: null, b: UNKNOWN_TEXT, c: [] })).toBe(false);
  expect(hasSettings({ features: [{}] })).toBe(true);
});
