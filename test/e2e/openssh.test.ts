import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { relayInside } from '../../src/execution/provisioners/ssh-server.js';
import { sha256 } from '../../src/support/hash.js';
import { runProcess } from '../../src/support/process.js';
import { confine, findSandbox } from '../../src/support/sandbox.js';
import { realBinary, realProvider } from '../helpers/binaries.js';
import { cliJson } from '../helpers/cli.js';
import { hasOpenSsh, startOpenSsh } from '../helpers/openssh.js';
import { writeTree } from '../helpers/tree.js';

const FOLDERS = ['.ssh', 'my dir', "it's", 'a(b)', 'a;b', 'a'].map((name) => `/home/demo/${name}`);
const FILES = [
  ...['$HOME/.ssh/f', '$${HOME}/.ssh/f', '"$HOME"/.ssh/f', '$HOME/f', '/home/$USER/f', '/home/$USER/.ssh/f'],
  ...['~/.ssh/f', '~/f', '~demo/.ssh/f', '~demo/f', '~', '~/', '/mnt/app/~/f'],
  ...['f', '.ssh/f', '../demo/f', '/mnt/app/f', '/mnt/app/', '.', '.ssh/two words', '.ssh/$NAME'],
  ...['my dir/f', "it's/f", 'a(b)/f', 'a;b/f'],
];
const INTO = ['~/.ssh', '$HOME', '~', '~/', '$HOME/', '/mnt/app', 'my dir'];
/** A folder, the contents of one that holds a folder, and the contents of one that holds a file. */
const UPLOADS = INTO.flatMap((path) => [
  [path, '', 'sub/f'],
  [path, '/', 'sub/f'],
  [path, '/', 'f'],
]);
const SCRIPTS = ['~/.ssh/s.sh', '~/s.sh', '$HOME/s.sh', './s.sh', 's.sh', '/mnt/app/%RAND%.sh'];

const quoted = (text) => JSON.stringify(text);
const CASES = [
  ...FILES.map((path, index) => [`file ${path}`, 'file', `content = "case${index}"\ndestination = ${quoted(path)}`]),
  ...UPLOADS.map(([path, slash], index) => {
    const source = `d${index}${slash}`;
    return [`${source} into ${path}`, 'file', `source = "${source}"\ndestination = ${quoted(path)}`];
  }),
  ...SCRIPTS.map((path) => [`script ${path}`, 'remote-exec', 'inline = ["true"]', `script_path = ${quoted(path)}`]),
];
const contentOf = (index) => `case${index}`;

/** Each case is a file of its own, and has a machine of its own. */
function writeModule(connection) {
  const files = CASES.map(([, type, body, more = ''], index) => [
    `${index}.tf`,
    `resource "null_resource" "r${index}" {\nprovisioner "${type}" {\n${body}\nconnection {\nuser = "demo"\n${connection(index)}\n${more}\n}\n}\n}\n`,
  ]);
  const sources = UPLOADS.map(([, , file], index) => [`d${index}/${file}`, contentOf(FILES.length + index)]);
  return writeTree(Object.fromEntries([...files, ...sources]));
}

/** By case, that it fails or where its file landed; and all that scp said. Old releases give its errors no position. */
function outcomes(fails, pathOf, errors) {
  const words = errors.match(/scp: [^\n"]*?(No such file or directory|Is a directory|ambiguous target)/g);
  const entries = CASES.map(([name], index) => [name, fails(index) ? 'fails' : (pathOf(contentOf(index)) ?? 'passes')]);
  return { ...Object.fromEntries(entries), words: [...new Set(words)].sort() };
}

async function withOpenSsh(version) {
  const server = await startOpenSsh([...FOLDERS, '/mnt/app']);
  const cwd = writeModule(
    () => `host = "127.0.0.1"\nport = 2222\nagent = false\nprivate_key = ${quoted(server.privateKey)}`,
  );
  const [binary, provider] = [await realBinary('terraform', version), await realProvider('null', '2.1.2')];
  const plugins = join(
    cwd,
    'plugins/registry.terraform.io/hashicorp/null/2.1.2',
    `linux_${process.arch.replace('x64', 'amd64')}`,
  );
  mkdirSync(plugins, { recursive: true });
  symlinkSync(provider.path, join(plugins, 'terraform-provider-null_v2.1.2'));
  const sandbox = await findSandbox(process.env, new AbortController().signal);
  const readable = [binary.path, provider.path, process.execPath, dirname(server.socket)];
  const wrapper = [
    ...confine({ ...sandbox, readable, writable: [cwd], hidden: [], network: false }),
    ...relayInside(2222, server.socket),
  ];
  const env = { HOME: cwd, TMPDIR: '/dev/shm', CHECKPOINT_DISABLE: '1' };
  const run = (...args) => runProcess({ file: binary.path, args, cwd, env, wrapper }, { timeoutMs: 300_000 });
  expect(await run('init', '-plugin-dir=plugins')).toMatchObject({ exitCode: 0 });
  const { stderr } = await run('apply', '-auto-approve', '-no-color', '-parallelism=2');
  const { resources } = JSON.parse((await run('state', 'pull')).stdout);
  const isTainted = (index) => resources.find(({ name }) => name === `r${index}`).instances[0].status === 'tainted';
  const files = server.files();
  return outcomes(isTainted, (content) => files.find(([, text]) => text === content)?.[0], stderr);
}

async function withOurs(version) {
  const cwd = writeModule((index) => `host = "machine${index}.invalid"`);
  const flags = ['--apply', '--no-probes', '--shard', '1/1', '--terraform', version, '--provider', 'null=2.1.2'];
  const { report } = await cliJson(['run', '.', ...flags], { cwd });
  const [cell] = report.cells;
  expect([cell.status, cell.step]).toEqual(['fail', 'apply']);
  const uploads = Object.values(report.plans[cell.id].values).flatMap(
    ({ value }) => /^demo: (\/.*) \((\w+)\)$/.exec(value)?.slice(1).join('\0') ?? [],
  );
  const pathOf = (content) =>
    uploads.find((upload) => upload.endsWith(`\0${sha256(content).slice(0, 4)}`))?.split('\0')[0];
  const addresses = Object.keys(report.plans[cell.id].values);
  const leftNoRecord = (index) => !addresses.some((address) => address.startsWith(`provisioner["${index}.tf:`));
  return outcomes(leftNoRecord, pathOf, JSON.stringify(cell.diagnostics));
}

test.runIf(hasOpenSsh).each([
  ['0.13.7', '/home/demo/.ssh/f', '/home/demo/f'],
  ['1.3.9', 'fails', '/home/demo/~'],
])('on %s, our SSH server does what OpenSSH does with each destination', async (version, withVariable, withTilde) => {
  const real = await withOpenSsh(version);
  expect(real).toMatchObject({ 'file $HOME/.ssh/f': withVariable, 'file ~/f': withTilde, 'script ./s.sh': 'passes' });
  expect(await withOurs(version)).toEqual(real);
});
