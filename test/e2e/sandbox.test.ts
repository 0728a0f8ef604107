import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { realBinary } from '../helpers/binaries.js';
import { cli, cliJson, verdicts } from '../helpers/cli.js';
import { temporaryDir } from '../helpers/environment.js';
import { hasSandbox } from '../helpers/isolated.js';
import { startServer } from '../helpers/loopback.js';
import { sample } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

const output = (value) => `output "a" {\n  value = ${value}\n}\n`;

/** A repository in a home folder that also holds a private file. `main` gets the home's path. */
function inHome(main, files = {}) {
  const home = writeTree({ 'private/key': 'CANARY', 'repo/own.txt': 'own' });
  const cwd = writeTree({ 'main.tf': main(home), 'matrix.yml': 'version: 1\n', ...files }, join(home, 'repo'));
  mkdirSync(join(cwd, '.git'));
  const run = (...flags) =>
    cliJson(['run', '--terraform', '1.9.8', '--no-probes', '--shard', '1/1', ...flags], {
      cwd,
      env: { HOME: home },
    });
  return { home, cwd, run };
}

const valueIn = ({ report }) => Object.values(report.plans)[0]?.values['output.a']?.value;

describe.skipIf(!hasSandbox)('in a sandbox', () => {
  test.each(
    sample([
      ['by its path', (home) => `file("${home}/private/key")`, 'CANARY'],
      ['from the project', () => 'file("../private/key")', 'CANARY'],
      ['by a computed path', (home) => `file(join("/", ["${home}", "private", "key"]))`, 'CANARY'],
      ['by a path that no text shows', (home) => `file(base64decode("${btoa(`${home}/private/key`)}"))`, 'CANARY'],
      ['through a link', () => 'file("link")', 'CANARY'],
      ['through a link, by a computed path', () => 'file(lower("LINK"))', 'CANARY'],
      ['where its absence is no error', (home) => `fileexists("${home}/private/key")`, true],
      ['where it is only looked for, by a climb', () => '{ true = 1 }[fileexists("${dirname(path.cwd)}/private/key")]'],
      ['where a link is listed', () => 'length(fileset("folder", "*"))', 1],
      ['where an error is caught', () => 'try(file("../private/key"), "none")', 'CANARY'],
    ]),
  )('a read of the home %s is untested, with the way out', async (_, value, seen) => {
    const { home, cwd, run } = inHome((at) => output(value(at)));
    symlinkSync(join(home, 'private/key'), join(cwd, 'link'));
    symlinkSync(join(home, 'private'), join(cwd, 'folder'));
    const { report, code, text } = await run('--verbose');
    expect([Object.values(verdicts(report)), code]).toEqual([['untested: sandbox'], 3]);
    expect(report.cells[0].reason.message).toMatch(/sandbox hides.*--sandbox off/);
    expect(text).not.toContain('CANARY');
    const open = await run('--sandbox', 'off');
    expect([open.code, valueIn(open)]).toEqual([0, seen]);
  });

  test('a cell sees the project, also by its absolute path, and a path that the user named', async () => {
    const value = (home) => `join(" ", [file(lower("OWN.txt")), file(var.key), file("${home}/repo/own.txt")])`;
    const { home, run } = inHome((at) => `variable "key" {}\n${output(value(at))}`);
    const result = await run('--var', `key=${home}/private/key`);
    expect([valueIn(result), result.report.cells[0].sandboxed]).toEqual(['own CANARY own', true]);
  });

  test('a path under vars is shown only where matrix.yml is trusted, also after a run that trusted it', async () => {
    const { cwd, home } = inHome(() => output('file("../private/key")'), {
      'matrix.yml': 'vars: { base: ../private }',
    });
    const outcome = async (...flags) => {
      const words = ['run', '--terraform', '1.9.8', ...flags];
      return Object.values(verdicts((await cliJson(words, { cwd, env: { HOME: home }, cache: true })).report))[0];
    };
    expect(await outcome()).toBe('pass');
    expect(await outcome('--sandbox', 'require', '--trust-config')).toBe('pass');
    expect(await outcome('--sandbox', 'require')).toBe('untested: sandbox');
  });

  test('a local module outside the repository shows its own files', async () => {
    const { home, run } = inHome(() => `module "m" { source = "../sibling" }\n${output('module.m.a')}`);
    writeTree(
      { 'main.tf': output('file(lower("${path.module}/FILES/a"))'), 'files/a': 'its own' },
      join(home, 'sibling'),
    );
    expect(valueIn(await run('--sandbox', 'require'))).toBe('its own');
  });

  test("a folder of this machine in an error is not taken for the error's cause", async () => {
    const { run } = inHome(() => output('tonumber("/var")'));
    expect(Object.values(verdicts((await run()).report))).toEqual(['fail at validate']);
  });

  test('a module that only might climb out of the project, or use a link in it, passes', async () => {
    const value = 'fileexists("${dirname(lower("A/B"))}/${md5(file("script.py"))}")';
    const { home, cwd, run } = inHome(() => output(value), { 'script.py': 'os.chdir("..")\n' });
    symlinkSync(join(home, 'private'), join(cwd, 'unused'));
    expect(valueIn(await run())).toBe(false);
  });

  test("a file that is nowhere is no fault of the sandbox, nor is the module's own error", async () => {
    const reasons = [];
    for (const value of [(home) => `file("${home}/absent")`, (home) => `[file("${home}/repo/own.txt"), 1 + "a"]`])
      reasons.push(...Object.values(verdicts((await inHome((home) => output(value(home))).run()).report)));
    expect(reasons).toEqual(['untested: needs-input', 'fail at validate']);
  });

  test('a program has the network only as a provider that the user set to real, and never writes outside the cell', async () => {
    const server = await startServer((_, response) => response.end());
    onTestFinished(server.close);
    const script = (home) => `
      for (const dir of ['${home}', '${home}/repo']) try { require('fs').writeFileSync(dir + '/written', ''); } catch {}
      const say = (said) => console.log(JSON.stringify({ said: said + ' ' + require('fs').existsSync('${home}/private') }));
      fetch('${server.url}').then(() => say('online'), () => say('offline'));`;
    const main = (home) =>
      `data "external" "a" { program = ["${process.execPath}", "-e", base64decode("${btoa(script(home))}")] }\n${output('data.external.a.result.said')}`;
    const config = 'providers:\n  external: { versions: 2.4.0, profile: { forward: data.external } }\n';
    const outcome = async (...flags) => {
      const { home, run } = inHome(main, { 'matrix.yml': config });
      return [
        valueIn(await run(...flags)),
        [home, `${home}/repo`].filter((dir) => existsSync(join(dir, 'written'))).length,
      ];
    };
    expect(await outcome()).toEqual(['offline false', 0]);
    expect(await outcome('--provider-mode', 'external=real')).toEqual(['online false', 0]);
    expect(await outcome('--sandbox', 'off')).toEqual(['online true', 2]);
  });

  test('a real provider that fails to write outside the cell is untested', async () => {
    const flags = ['--provider', 'local=2.9.0', '--provider-mode', 'local=real'];
    for (const target of ['repo/written', 'private/written']) {
      const { run } = inHome(
        (home) => `data "local_command" "a" {\ncommand = "touch"\narguments = ["${home}/${target}"]\n}\n`,
      );
      expect(Object.values(verdicts((await run(...flags)).report))).toEqual(['untested: sandbox']);
    }
  });

  test('a symlink that a program leaves in the cell is not followed', async () => {
    const program = (home) => `["/bin/sh", "-c", "ln -s ${home}/private/key terraform.tfstate; echo {}"]`;
    const { run } = inHome((home) => `data "external" "a" { program = ${program(home)} }\n`);
    const { report, text } = await run('--provider', 'external=2.4.0', '--provider-mode', 'external=real', '--verbose');
    expect(report.cells[0].reason).toEqual({ code: 'sandbox', message: expect.stringContaining('left a symlink') });
    expect(text).not.toContain('CANARY');
  });

  test("repro's commands and shell run Terraform in it", async () => {
    const { home, cwd } = inHome(() => 'resource "null_resource" "a" {}\n');
    const question = `fileexists("${home}/private/key")`;
    const repro = async (flags, input) =>
      (
        await cli(['repro', '.', '1.9.8', '--provider', 'null=2.1.2', ...flags], {
          cwd,
          env: { HOME: home, SHELL: '/bin/sh' },
          input,
        })
      ).stdout;
    expect(await repro(['--', 'console'], question)).toBe('false\n');
    expect(await repro(['--sandbox', 'off', '--', 'console'], question)).toBe('true\n');
    expect(await repro(['--shell'], `echo '${question}' | terraform console; terraform plan -no-color`)).toMatch(
      /^false\n.*1 to add/s,
    );
  });

  test('the report says whether it was on, also for a result from the cache', async () => {
    const cwd = writeTree({ 'main.tf': output(`"${Math.random()}"`) });
    const totals = async (env) =>
      /1 run.*?sandbox(ed)?\)/.exec(
        (await cli(['run', '.', '--terraform', '1.9.8', '--verbose'], { cwd, env })).stdout,
      )[0];
    expect(await totals({})).toMatch(/^1 run in .* \(sandboxed\)$/);
    expect(await totals({ TFMATRIX_SANDBOX: 'off' })).toMatch(/^1 run in .* \(no sandbox\)$/);
    expect(await totals({})).toMatch(/^1 run \(1 cached\) in .* \(sandboxed\)$/);
  });
});

test.each([
  ['is missing', null, 'is not on PATH'],
  ['is not allowed to work', '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1', 'uid map'],
])('where bubblewrap %s, auto goes without and require refuses', async (_, script, cause) => {
  await realBinary('terraform', '1.9.8');
  const [cwd, PATH] = [writeTree({ 'main.tf': output(1) }), temporaryDir()];
  if (script) writeFileSync(join(PATH, 'bwrap'), script, { mode: 0o755 });
  const flags = ['run', '.', '--terraform', '1.9.8', '--offline'];
  expect((await cliJson(flags, { cwd, env: { PATH } })).report.cells).toMatchObject([
    { status: 'pass', sandboxed: false },
  ]);
  const { code, text } = await cli(flags, { cwd, env: { PATH, TFMATRIX_SANDBOX: 'require' } });
  expect([code, text]).toEqual([2, expect.stringContaining(cause)]);
});

test('a mode that there is not is refused by its origin', async () => {
  const cwd = writeTree({ 'main.tf': '' });
  expect((await cli(['run', '.', '--sandbox', 'on'], { cwd })).text).toContain(
    '--sandbox: "on" is not one of auto, require, off',
  );
  expect((await cli(['run', '.'], { cwd, env: { TFMATRIX_SANDBOX: '1' } })).text).toContain(
    'TFMATRIX_SANDBOX: "1" is not',
  );
});
