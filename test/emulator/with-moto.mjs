// Runs a command while moto serves on loopback: with-moto.mjs MOTO_SERVER PORT COMMAND...
// Start it in a network namespace of its own, so that the port is free and nothing else can be reached.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout } from 'node:timers/promises';

const [server, port, program, ...words] = process.argv.slice(2);

function isListening() {
  const socket = connect(Number(port), '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

const moto = spawn(server, ['-H', '127.0.0.1', '-p', port], { stdio: 'ignore' });
process.on('exit', () => moto.kill());
process.on('SIGTERM', () => process.exit(1));
while (!(await isListening())) {
  if (moto.exitCode !== null) throw new Error(`moto ended with exit code ${moto.exitCode}`);
  await setTimeout(200);
}
const [code] = await once(spawn(program, words, { stdio: 'inherit' }), 'close');
process.exit(code ?? 1);
