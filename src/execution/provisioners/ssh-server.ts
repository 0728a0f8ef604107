import { generateKeyPairSync } from 'node:crypto';
import { createServer, type Server, type Socket } from 'node:net';
import ssh2, { type Connection } from 'ssh2';
import { remember } from '../../support/collections.js';
import type { ProvisionerAction } from './action.js';
import { type CommandResult, RemoteMachine } from './remote-machine.js';

/** Finds the function that records one provisioner's actions. Undefined for a user name that we did not assign. */
export type RecorderOf = (bastionUser: string) => ((user: string, action: ProvisionerAction) => void) | undefined;

const hostKeys = [
  generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'sec1', format: 'pem' }),
];

/** An SSH bastion that also simulates every machine behind it, so that Terraform looks up no name and dials no host. */
export function createBastion(recorderOf: RecorderOf): Server {
  const machines = new Map<string, RemoteMachine>();
  return createServer({ noDelay: true }, (socket) =>
    serve(socket, (bastion, bastionUser) => {
      const record = recorderOf(bastionUser);
      if (!record) return false;
      bastion.on('tcpip', (accept, _reject, { destIP: host }) =>
        serve(accept() as unknown as Socket, (connection, user) => {
          const machine = remember(machines, host, () => new RemoteMachine());
          connection.on('session', (acceptSession) =>
            acceptSession()
              .on('pty', (acceptPty) => acceptPty?.())
              .on('exec', async (acceptCommand, _refuse, { command }) => {
                const channel = acceptCommand();
                // Before 0.13, Terraform would dial its own machine.
                if (host === '') channel.write('\x01the connection has no host\n');
                const { exitCode, error }: CommandResult = await (host === ''
                  ? { exitCode: 1 }
                  : machine
                      .execute(command, user, channel, (action) => record(user, action))
                      .catch(() => ({ exitCode: 1 })));
                if (error) channel.stderr.write(`${error}\n`);
                channel.exit(exitCode);
                channel.end();
              }),
          );
          return true;
        }),
      );
      return true;
    }),
  );
}

/** Asks for no password or key. `onUser` says whether to let that user in. */
function serve(socket: Socket, onUser: (connection: Connection, user: string) => boolean): void {
  // Terraform may close the connection at any time.
  socket.on('error', () => {});
  new ssh2.Server({ hostKeys }, (connection) =>
    connection
      .on('error', () => {})
      .on('authentication', (attempt) =>
        onUser(connection, attempt.username) ? attempt.accept() : attempt.reject([]),
      ),
  ).injectSocket(socket);
}

/**
 * A sandbox has a loopback of its own. Put before a command, this opens the port in there and forwards it to our
 * socket.
 */
export function relayInside(port: number, socket: string): string[] {
  const script = `const net = require('net'), [file, ...args] = process.argv.slice(1);
    process.on('SIGINT', () => {});
    net.createServer({ noDelay: true }, (near) => require('stream').pipeline(near, net.connect(${JSON.stringify(socket)}), near, () => {}))
      .listen(${port}, '127.0.0.1', () => require('child_process').spawn(file, args, { stdio: 'inherit' })
        .on('exit', (code, signal) => process.exit(code ?? 128 + require('os').constants.signals[signal])));`;
  return [process.execPath, '-e', script, '--'];
}
