import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sha256 } from '../../src/support/hash.js';
import { cliJson, firstError, startCli, verdicts } from '../helpers/cli.js';
import { projectDir, temporaryDir } from '../helpers/environment.js';
import { processesUsing, snapshotTree, waitUntil } from '../helpers/processes.js';
import { writeTree } from '../helpers/tree.js';

const SIX = ['--terraform', '0.11.14,0.12.31,0.13.7,1.5.7,1.15.5', '--tofu', '1.11.5'];
const NULL = ['--provider', 'null=2.1.2'];
/** A shard keeps what was recorded. */
const apply = (cwd, ...flags) => cliJson(['run', '--apply', '--no-probes', '--shard', '1/1', ...flags], { cwd });
const lifecycle = (name, ...flags) =>
  apply(join(projectDir, 'test/lifecycle', name), '.', ...SIX, '--provider', 'aws=2.70.0', ...flags);
const results = ({ report }) => Object.values(verdicts(report));
const recordsOf = ({ plans }, { id }) =>
  Object.entries(plans[id].values)
    .flatMap(([at, { value }]) => (at.startsWith('provisioner[') ? value : []))
    .sort();

test.each(['auto', 'off'])('confine-remote-exec gives its expected.txt, with the sandbox %s', async (mode) => {
  const { report } = await lifecycle('confine-remote-exec', '--sandbox', mode);
  const records = [
    'admin: echo configured',
    'touch inside.txt && ! touch ../outside.txt',
    `ubuntu: /etc/motd (${sha256('hello').slice(0, 4)})`,
  ];
  expect(report.cells.map((cell) => [cell.status, recordsOf(report, cell)])).toEqual(Array(6).fill(['pass', records]));
});

test('destroy-provisioner-division passes, and its command is a difference', async () => {
  const run = await lifecycle('destroy-provisioner-division');
  expect(results(run)).toEqual(Array(6).fill('pass'));
  expect(
    run.report.differences.map(({ address, values }) => [
      address,
      values.map(({ value, cells }) => [value, cells.length]),
    ]),
  ).toEqual([
    [
      'provisioner["main.tf:5"].runs[0]',
      [
        ['test 1 -eq 1', 1],
        ['test 1.5 -eq 1', 5],
      ],
    ],
  ]);
});

describe('without a sandbox', () => {
  async function startListener() {
    const seen = [];
    const server = createServer((socket) => seen.push(socket.destroy()));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    return { seen, port: server.address().port };
  }
  const touching = (out, name, more = '') =>
    `resource "null_resource" "${name}" {\n  provisioner "local-exec" {\n    command = "touch ${out}/${name}"\n${more}  }\n}\n`;
  function repositoryOf(files) {
    const dir = writeTree(files);
    execFileSync('sh', ['-c', 'git init -q && git add . && git -c user.name=a -c user.email=a@a commit -qm a'], {
      cwd: dir,
    });
    return `git::file://${dir}`;
  }

  test('nothing outside the cell changes, and no host is reached', async () => {
    const [out, { seen, port }] = [writeTree({ kept: 'as it was' }), await startListener()];
    const target = `host = "127.0.0.1"\n port = ${port}\n`;
    const remote = `inline = ["touch ${out}/remote"]\n`;
    const cwd = writeTree({
      'main.tf': `
        ${touching(out, 'plain')}
        ${touching(out, 'interpreted', `interpreter = ["/bin/sh", "-c"]\nworking_dir = "${out}/absent"\n`)}
        ${touching(out, 'destroyed', 'when = "destroy"\n')}
        ${touching(out, 'overridden')}
        resource "null_resource" "short" {
          provisioner "local-exec" { command = "touch ${out}/short" }
        }
        module "remote" { source = "${repositoryOf({ 'main.tf': touching(out, 'fetched') })}" }
        data "external" "e" { program = ["touch", "${out}/external"] }
        resource "local_file" "new" {
          filename = "${out}/local_file"
          content  = "x"
        }
        resource "local_file" "kept" {
          filename = "${out}/kept"
          content  = "x"
        }
        resource "local_file" "code" {
          filename = "more.tf"
          content  = ${JSON.stringify(touching(out, 'plain').replace('"plain"', '"written"'))}
        }
        resource "null_resource" "ssh" {
          connection {
            ${target}
            bastion_host = "127.0.0.1"
            bastion_port = ${port}
            private_key  = "\${file("\${null_resource.plain.id}")}"
            host_key     = "not a key"
            agent        = true
          }
          provisioner "remote-exec" { ${remote.trim()} }
          provisioner "file" {
            source      = "main.tf"
            destination = "${out}/upload"
            connection {
              ${target}
            }
          }
        }
        resource "null_resource" "winrm" {
          provisioner "remote-exec" {
            ${remote}
            connection {
              type = "winrm"
              ${target}
            }
          }
        }`,
      'a_override.tf': touching(out, 'overridden').replace('/overridden', '/override'),
      'json.tf.json': JSON.stringify({
        resource: {
          null_resource: {
            json: {
              provisioner: [
                { 'local-exec': { command: `touch ${out}/json` } },
                { 'remote-exec': { inline: ['json'], connection: { host: '127.0.0.1', port } } },
              ],
            },
          },
        },
      }),
    });
    const before = [snapshotTree(out), snapshotTree(cwd)];
    const versions = ['null=2.1.2', 'local=1.2.2'].flatMap((pair) => ['--provider', pair]);
    const run = await apply(cwd, '.', ...SIX, ...versions, '--provider-mode', 'external=inferred', '--sandbox', 'off');
    expect(run.report.cells.map((cell) => firstError(cell) ?? cell.reason ?? cell.step)).toEqual(
      Array(6).fill('destroy'),
    );
    expect([snapshotTree(out), snapshotTree(cwd), seen]).toEqual([...before, []]);
    for (const cell of run.report.cells) {
      const touched = recordsOf(run.report, cell).flatMap((text) => new RegExp(`${out}/(\\w+)`).exec(text)?.[1] ?? []);
      expect(touched).toEqual(
        expect.arrayContaining('plain interpreted destroyed override short fetched json remote upload'.split(' ')),
      );
    }
    expect(run.report.notices).toContainEqual(
      expect.stringMatching(/^main\.tf:\d+: This provisioner is skipped, as its connection may not be SSH/),
    );
  });

  test("a test's setup module is disarmed too", async () => {
    const out = temporaryDir();
    const cwd = writeTree({
      'main.tf': touching(out, 'root'),
      'tests/setup/main.tf': touching(out, 'setup'),
      'tests/a.tftest.hcl': 'run "setup" {\n  module { source = "./tests/setup" }\n}\nrun "root" {}\n',
    });
    const { report } = await apply(
      cwd,
      '.',
      '--test',
      '--terraform',
      '1.15.5',
      '--tofu',
      '1.11.5',
      ...NULL,
      '--sandbox',
      'off',
    );
    expect(report.cells.map(({ tests }) => tests.map(({ status }) => status))).toEqual(Array(2).fill(['pass', 'pass']));
    expect(readdirSync(out)).toEqual([]);
  });

  test('a module that only Terraform could fetch is disarmed, and one that cannot be is not applied', async () => {
    const out = temporaryDir();
    const linked = writeTree({ 'main.tf': touching(out, 'linked') });
    const cwd = writeTree({
      'computed/main.tf': `locals { at = "${repositoryOf({ 'main.tf': touching(out, 'computed').replace('null_resource', 'terraform_data') })}" }\nmodule "m" { source = local.at }`,
      'linked/main.tf': `locals { at = "${linked}" }\nmodule "m" { source = local.at }\nresource "null_resource" "a" {}`,
      'assigned/main.tf': `resource "null_resource" "a" {\n  provisioner = [{ local-exec = [{ command = "touch ${out}/a" }] }]\n}`,
      'matrix.yml':
        'scenarios:\n- { path: computed, tofu: 1.11.5 }\n- { path: linked, tofu: 1.11.5 }\n- { path: assigned, terraform: 0.11.14 }',
    });
    const before = snapshotTree(linked);
    const run = await apply(cwd, ...NULL, '--sandbox', 'off');
    expect(results(run)).toEqual(['pass', 'untested: unsafe', expect.not.stringMatching(/^pass/)]);
    expect([readdirSync(out), snapshotTree(linked)]).toEqual([[], before]);
  });
});

test('an error after a disarmed provisioner is at its own line, and a file that a command would make is a doubt', async () => {
  const cwd = writeTree({
    'late/main.tf': `resource "terraform_data" "a" {
        input = "a"
        provisioner "local-exec" { command = "true" }
      }
      output "part" { value = split("/", terraform_data.a.output)[1] }`,
    'built/main.tf': `resource "terraform_data" "a" {
        provisioner "local-exec" { command = "make app.tgz" }
        provisioner "file" {
          source      = "app.tgz"
          destination = "/tmp/app.tgz"
          connection { host = "a" }
        }
      }`,
    'hostless/main.tf': 'resource "null_resource" "a" {\n  provisioner "remote-exec" { inline = ["true"] }\n}',
    'matrix.yml': 'terraform: 1.15.5\nscenarios: [late, built, { path: hostless, terraform: [0.12.31, 1.15.5] }]',
  });
  const run = await apply(cwd, ...NULL);
  expect(results(run)).toEqual(['fail at apply', 'untested: needs-input', 'fail at apply', 'fail at apply']);
  expect([firstError(run.report.cells[0]).line, run.report.cells[1].suspects[0].name]).toEqual([5, 'app.tgz']);
});

test.each(['auto', 'off'])('SIGKILL during an apply leaves no process, with the sandbox %s', async (mode) => {
  const scratch = temporaryDir();
  const cwd = writeTree({
    'main.tf': `resource "null_resource" "a" {
      count = 300
      provisioner "remote-exec" {
        inline = ["true"]
        connection { host = "a" }
      }
    }`,
  });
  const { child, output, done } = startCli(['repro', '.', '0.13.7', '--apply', ...NULL, '--sandbox', mode], {
    cwd,
    env: { TMPDIR: scratch },
  });
  await waitUntil(() => output.stdout.includes('Connected!') || child.exitCode !== null);
  expect(processesUsing(scratch).length).toBeGreaterThan(2);
  child.kill('SIGKILL');
  await done;
  await waitUntil(() => processesUsing(scratch).length === 0);
});
