import { Duplex, PassThrough } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { RemoteMachine } from '../../src/execution/provisioners/remote-machine.js';

test('a refused upload ends only once the client has hung up', async () => {
  const [readable, writable, ended] = [new PassThrough(), new PassThrough(), vi.fn()];
  const channel = Duplex.from({ readable, writable });
  const ending = new RemoteMachine().execute("scp -vt '~/.ssh'", 'demo', channel, () => {}).then(ended);
  readable.write('C0644 1 f\n');
  let said = '';
  writable.on('data', (chunk) => (said += chunk));
  await vi.waitFor(() => expect(said).toBe('\0\x01scp: ~/.ssh: No such file or directory\n'));
  await setImmediate();
  expect(ended).not.toHaveBeenCalled();
  readable.end('x\0');
  await ending;
  expect(ended).toHaveBeenCalledWith({ exitCode: 1 });
});
