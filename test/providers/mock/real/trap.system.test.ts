import { once } from 'node:events';
import { request } from 'node:http';
import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { serveTrap } from '../../../../src/providers/mock/real/trap.js';
import { profileOf } from '../../../../src/providers/profiles/profile.js';

async function startTrap(answers) {
  const listener = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => listener.close());
  await once(listener, 'listening');
  let isRefused = false;
  serveTrap(listener, answers, () => (isRefused = true));
  return { port: listener.address().port, isRefused: () => isRefused };
}

/** Gives the status of one request to a trap, and whether the trap counted it as a refusal. */
async function askTrap(answers, path, headers = {}) {
  const { port, isRefused } = await startTrap(answers);
  const sent = request({ host: '127.0.0.1', port, path, headers, agent: false }).end();
  const [response] = await once(sent, 'response');
  return [response.resume().statusCode, isRefused()];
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

test('a call whose body comes late is no refusal, with a client that hangs up once it has an answer', async () => {
  const { port, isRefused } = await startTrap({ '/': {} });
  const socket = connect(port, '127.0.0.1');
  socket.write('POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\n');
  const body = setTimeout(() => socket.write('{}'), 200);
  const [answer] = await once(socket, 'data');
  clearTimeout(body);
  await once(socket.resume().end(), 'close');
  expect([String(answer).split('\r\n')[0], isRefused()]).toEqual(['HTTP/1.1 200 OK', false]);
});
