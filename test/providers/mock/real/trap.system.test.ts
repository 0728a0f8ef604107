import { once } from 'node:events';
import { request } from 'node:http';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { serveTrap } from '../../../../src/providers/mock/real/trap.js';
import { profileOf } from '../../../../src/providers/profiles/profile.js';

/** Gives the status of one request to a trap, and whether the trap counted it as a refusal. */
async function askTrap(answers, path, headers = {}) {
  const listener = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => listener.close());
  await once(listener, 'listening');
  let isRefused = false;
  serveTrap(listener, answers, () => (isRefused = true));
  const sent = request({ host: '127.0.0.1', port: listener.address().port, path, headers, agent: false }).end();
  const [response] = await once(sent, 'response');
  return [response.resume().statusCode, isRefused];
}

// conda-forge has no github 6.13.0. It asks for the first of these paths, and its successor's source for the second.
test.each([
  ['/api/v3/orgs/example-org', [200, false]],
  ['/api/v3/users/example-org?a=b', [200, false]],
  ['/api/v3/orgs/example-org/teams', [400, true]],
])("github's profile answers %s with %j", async (path, expected) => {
  const address = { host: 'registry.terraform.io', namespace: 'integrations', type: 'github' };
  expect(await askTrap(profileOf(address, '6.13.0', undefined).answers, path)).toEqual(expected);
});

test('a call to AWS is answered by its name, and no other is', async () => {
  const ask = (target) => askTrap({ 'Service.Describe': {} }, '/', { 'x-amz-target': target });
  expect([await ask('Service.Describe'), await ask('Service.Delete')]).toEqual([
    [200, false],
    [400, true],
  ]);
});
