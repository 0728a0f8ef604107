import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { temporaryDir } from './environment.js';
import { hasSandbox } from './isolated.js';
import { writeTree } from './tree.js';

const SSHD = '/usr/sbin/sshd';

export const hasOpenSsh = hasSandbox && existsSync(SSHD);

/**
 * A real OpenSSH for the user `demo`, on a unix socket. Each connection gets a machine of its own, in a sandbox whose
 * /home and /mnt hold these folders. `files` gives what was written to any of them, as [path, content].
 */
export async function startOpenSsh(folders) {
  const dir = writeTree({
    passwd: 'demo:x:1000:1000::/home/demo:/bin/bash\n',
    group: 'demo:x:1000:\n',
  });
  for (const name of ['host', 'user'])
    execFileSync('ssh-keygen', ['-q', '-t', 'ecdsa', '-m', 'PEM', '-N', '', '-f', join(dir, name)]);
  const settings = { HostKey: join(dir, 'host'), AuthorizedKeysFile: join(dir, 'user.pub'), StrictModes: 'no' };
  const [machines, children] = [[], []];
  const server = createServer((socket) => {
    const machine = join(dir, `machine${machines.length}`);
    machines.push(machine);
    for (const folder of ['/home', '/mnt', ...folders]) mkdirSync(machine + folder, { recursive: true });
    const child = spawn('bwrap', [
      ...'--unshare-all --die-with-parent --uid 1000 --gid 1000 --ro-bind / / --dev /dev'.split(' '),
      ...['/home', '/mnt'].flatMap((top) => ['--bind', machine + top, top]),
      ...['passwd', 'group'].flatMap((name) => ['--ro-bind', join(dir, name), `/etc/${name}`]),
      ...[SSHD, '-i', '-f', '/dev/null', ...Object.entries(settings).map((pair) => `-o${pair.join('=')}`)],
    ]);
    socket.on('error', () => {}).pipe(child.stdin.on('error', () => {}));
    child.stdout.pipe(socket);
    children.push(child);
  });
  const socket = join(temporaryDir(), 's');
  await once(server.listen(socket), 'listening');
  onTestFinished(() => {
    server.close();
    for (const child of children) child.kill();
  });
  const files = () =>
    machines.flatMap((machine) =>
      readdirSync(machine, { recursive: true, withFileTypes: true })
        .filter((item) => item.isFile())
        .map((item) => join(item.parentPath, item.name))
        .map((path) => [path.slice(machine.length), readFileSync(path, 'utf8')]),
    );
  return { socket, privateKey: readFileSync(join(dir, 'user'), 'utf8'), files };
}
