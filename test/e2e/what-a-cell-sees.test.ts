import { execFileSync } from 'node:child_process';
import { readFileSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runBare } from '../helpers/bare.js';
import { cli, cliJson, firstError, verdicts } from '../helpers/cli.js';
import { copyFault } from '../helpers/faults.js';
import { snapshotTree } from '../helpers/processes.js';
import { sample, slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

const ON = ['--terraform', '1.9.8'];
const statuses = async (cwd, ...args) => Object.values(verdicts((await cliJson(['run', ...args], { cwd })).report));

test.each(
  sample([
    ['fileset-in-parent', ['m', ...ON], 'fail at plan', /jsondecode/],
    ['computed-subfolder', ['m', ...ON], 'pass'],
    ['tofu-computed-source', ['m', '--tofu', '1.11.5'], 'pass'],
    ['lock-file-conflict', ['m', ...ON], 'fail at init', /dependency lock file/],
    ['message-out-of-memory', ['m', ...ON], 'fail at plan', /runs out of memory/],
    ['var-flag-type-any', ['m', ...ON, '--var', 'tags={a=1}'], 'pass'],
    ['var-flag-type-any', ['n', ...ON, '--var', 'a=["x"]'], 'fail at plan', /list of string required/],
    ['non-ascii-name-sorts-last', ['m', ...ON, '--var', 'n=1'], 'pass'],
  ]),
)('%s: run %j', async (name, args, status, error) => {
  const { report } = await cliJson(['run', ...args], { cwd: copyFault(name) });
  expect(Object.values(verdicts(report))).toEqual([status]);
  expect(JSON.stringify(firstError(report.cells[0])) ?? 'none').toMatch(error ?? /^none$/);
});

test("our values and our backend win over the user's files, whatever their names", async () => {
  const cwd = copyFault('non-ascii-name-sorts-last');
  writeTree(
    {
      'n/main.tf': '',
      'n/環境_override.tf': `terraform {\n  backend "local" {\n    path = "${cwd}/s.tfstate"\n  }\n}\n`,
      'o/main.tf': 'variable "n" {}\noutput "o" {\n  value = "${var.n + 1}"\n}\n',
      'o/環境.auto.tfvars': 'n = "x"\n',
      'o/zzzzzzzz_tfmatrix_values.auto.tfvars': 'n = "y"\n',
      'matrix.yml': 'terraform: [0.11.14, 1.9.8]\nscenarios: [n, { path: o, vars: { n: 1 } }]\n',
    },
    cwd,
  );
  expect(await statuses(cwd)).toEqual(Array(4).fill('pass'));
});

test.each(
  sample([
    ['default = []', 'a=["x"]', 'join(",", var.a)'],
    ['type = "list"', 'a=[for n in ["x"] : upper(n)]', 'join(",", var.a)'],
    ['default = "x"', 'a="1"', 'var.a + 1'],
    ['type = "string"', 'a=["x"]', 'upper(var.a)'],
  ]),
)('with %s, --var %s means what -var means', async (declared, flag, use) => {
  const files = { 'main.tf': `variable "a" {\n  ${declared}\n}\noutput "o" {\n  value = "\${${use}}"\n}\n` };
  const versions = ['0.11.14', '0.13.7'];
  const bare = await Promise.all(
    versions.map((version) => runBare('terraform', version, writeTree(files), ['-var', flag])),
  );
  expect(await statuses(writeTree(files), '.', '--terraform', versions.join(), '--var', flag)).toEqual(bare);
});

describe('the lock file', () => {
  const entry = (lines, address = 'registry.terraform.io/hashicorp/null') =>
    `provider "${address}" {\n${lines.map((line) => `  ${line}\n`).join('')}}\n`;
  const VERSION = 'version = "2.1.2"';

  slowTest('is refused where the bare binary refuses it', async () => {
    const locks = [
      entry([VERSION, 'constraints = ">= 2.0.0, ~> 2.1"', 'hashes = ["h1:a=", "zh:b"]']),
      entry([VERSION, 'constraints = "~> 2.1, >= 2.0.0"']),
      entry([VERSION, 'constraints = ">= 2.0"']),
      entry([VERSION, 'hashes = ["plain"]']),
      entry([VERSION, 'hashes = []']),
      entry([VERSION, 'other = 1']),
      entry(['version = "2.1"']),
      entry([]),
      entry([VERSION], 'hashicorp/null'),
      entry([VERSION]).repeat(2),
      `// A remark.\n${entry([VERSION])}`,
      '',
    ];
    const files = (lock) => ({ 'main.tf': '', '.terraform.lock.hcl': lock });
    const bare = await Promise.all(locks.map((lock) => runBare('terraform', '1.9.8', writeTree(files(lock)))));
    const cwd = writeTree({});
    const dirs = locks.map((lock, index) => writeTree(files(lock), join(cwd, `s${index}`)));
    expect(await statuses(cwd, ...dirs, ...ON)).toEqual(bare);
    expect(bare.filter((result) => result === 'pass')).toHaveLength(3);
    expect(await statuses(cwd, dirs[1], '--terraform', '0.13.7')).toEqual(['pass']);
  });

  test('gives its version however it is laid out, and to OpenTofu from 1.10', async () => {
    const cwd = writeTree({
      'main.tf': 'resource "null_resource" "a" {}\n',
      '.terraform.lock.hcl': `// A remark.\n${entry(['hashes = ["h1:a="]', VERSION])}`,
    });
    const { report } = await cliJson(['run', '.', ...ON, '--tofu', '1.9.1,1.11.5'], { cwd });
    expect(report.cells.map(({ status, providers }) => [status, providers.null.version === '2.1.2'])).toEqual([
      ['pass', true],
      ['pass', false],
      ['pass', true],
    ]);
  });
});

test.each(['"a"', 'file("${path.module}/${"a"}")'])(
  'symlinks that nothing uses are no error, beside %s',
  async (value) => {
    const cwd = writeTree({ 'main.tf': `output "a" { value = ${value} }\n`, a: '' });
    for (const [name, target] of [
      ['self', '.'],
      ['up', '..'],
      ['loop', 'loop'],
      ['dangling', 'absent'],
    ])
      symlinkSync(target, join(cwd, name));
    expect(await statuses(cwd, '.', ...ON)).toEqual(['pass']);
  },
);

test.each(sample(['null', '5', '["./a"]', 'upper("./a")']))(
  'source = %s goes to Terraform as written',
  async (source) => {
    const files = { 'main.tf': `module "a" {\n  source = ${source}\n}\n` };
    const { report } = await cliJson(['run', '.', ...ON], { cwd: writeTree(files) });
    expect(Object.values(verdicts(report))).toEqual([await runBare('terraform', '1.9.8', writeTree(files))]);
    expect(report.cells[0].log).toMatch(/^\$ terraform init/);
  },
);

test("the user's state and .terraform are not the cell's, while another root's state can be read", async () => {
  const cwd = writeTree({
    'app/main.tf':
      'variable "net" { default = "../net" }\noutput "a" { value = jsondecode(file("${var.net}/terraform.tfstate")).serial }\n',
    'app/terraform.tfstate': 'garbage',
    'app/.terraform/environment': 'absent',
    'app/.terraform/terraform.tfstate': 'garbage',
    'net/terraform.tfstate': '{"serial": 1}',
  });
  const before = snapshotTree(cwd);
  expect(await statuses(cwd, 'app', '--terraform', '0.12.31,1.9.8')).toEqual(['pass', 'pass']);
  expect(snapshotTree(cwd)).toEqual(before);
});

describe('no write reaches an original', () => {
  const COMPUTED = 'variable "note" { default = "../docs/a.txt" }\noutput "note" { value = file(var.note) }\n';
  const archive = (path) =>
    `data "archive_file" "a" {\n  type = "zip"\n  source_file = "main.tf"\n  output_path = ${path}\n}\n`;
  const project = (main) => {
    const cwd = writeTree({ 'm/main.tf': COMPUTED + main, 'docs/a.txt': 'a', 'build/fn.zip': 'mine' });
    symlinkSync(join(cwd, 'build'), join(cwd, 'm/out'));
    symlinkSync(join(cwd, 'build/fn.zip'), join(cwd, 'm/fn.zip'));
    return cwd;
  };

  test.each(
    sample([
      '"../build/fn.zip"',
      '"out/fn.zip"',
      '"fn.zip"',
      '"out/new/fn.zip"',
      '"${"../build"}/fn.zip"',
      'abspath("out/fn.zip")',
    ]),
  )('by an archive at %s', async (path) => {
    const cwd = project(archive(path));
    const before = snapshotTree(cwd);
    expect(await statuses(cwd, 'm', ...ON)).toEqual(['pass']);
    expect(snapshotTree(cwd)).toEqual(before);
  });

  test('by an archive at an absolute path', async () => {
    const cwd = copyFault('archive-overwrites-outside');
    const out = join(cwd, 'build/fn.zip');
    const body = { type: 'zip', source_file: 'main.tf.json', output_path: out };
    writeTree(
      {
        'j/main.tf.json': JSON.stringify({ data: { archive_file: { a: body } } }),
        'l/main.tf': `variable "out" {}\n${archive('"${var.out}"')}`,
      },
      cwd,
    );
    const before = snapshotTree(cwd);
    expect(await statuses(cwd, 'j', 'm', ...ON, '--var', `out=${out}`)).toEqual(['pass', 'pass']);
    expect(await statuses(cwd, 'l', '--terraform', '0.11.14', '--var', `out=${out}`)).toEqual(['pass']);
    expect(snapshotTree(cwd)).toEqual(before);
  });

  test('by a program of a real provider, and the next cell does not see it', async () => {
    const script =
      'grep -q mine out/fn.zip && test ! -e new && echo x | tee new fn.zip out/fn.zip > ../docs/a.txt && echo {}';
    const cwd = project(`data "external" "a" {\n  program = ["sh", "-c", "${script}"]\n}\n`);
    const before = snapshotTree(cwd);
    const flags = ['--provider', 'external=1.2.0', '--provider-mode', 'external=real', '--jobs', '1'];
    expect(await statuses(cwd, 'm', '--terraform', '1.3.9,1.9.8', ...flags)).toEqual(['pass', 'pass']);
    expect(snapshotTree(cwd)).toEqual(before);
  });

  test('by files: in matrix.yml, or in a shell', async () => {
    const cwd = project('output "given" { value = tonumber(file("${"../build"}/fn.zip")) }\n');
    writeTree(
      { 'matrix.yml': 'scenarios: [{ path: m, files: { out/fn.zip: "1", fn.zip: "2", ../docs/new/b: "3" } }]\n' },
      cwd,
    );
    const before = snapshotTree(cwd);
    expect(await statuses(cwd, ...ON)).toEqual(['pass']);
    const input = 'cat ../docs/a.txt; echo x > ../docs/a.txt';
    expect((await cli(['repro', 'm', '1.9.8', '--shell'], { cwd, input, env: { SHELL: '/bin/sh' } })).stdout).toBe('a');
    expect(snapshotTree(cwd)).toEqual(before);
  });
});

describe('the result cache', () => {
  const once = async (cwd, args, options = {}) => {
    const { report } = await cliJson(['run', ...args], { cwd, cache: true, ...options });
    return report.cells.map(({ status, cached }) => `${status}${cached ? ', cached' : ''}`).join();
  };

  test('tells folders of one name apart', async () => {
    const cwd = copyFault('cache-shared-between-folders');
    const [dev, prod] = ['dev', 'prod'].map((name) => () => once(join(cwd, 'envs', name, 'app'), ['.', ...ON]));
    expect([await dev(), await prod(), await dev(), await prod()]).toEqual([
      'pass',
      'fail',
      'pass, cached',
      'fail, cached',
    ]);
  });

  slowTest('does not reuse what rests on an absolute path', async () => {
    const cwd = copyFault('cache-stale-absolute-path');
    const both = async () => [
      await once(cwd, ['m', ...ON, '--var', `dir=${cwd}/cfg`]),
      await once(cwd, [], { env: { TF_CLI_ARGS_plan: `-var-file=${cwd}/v.tfvars` } }),
    ];
    expect(await both()).toEqual(['pass', 'pass']);
    writeTree({ 'cfg/a.txt': 'x', 'v.tfvars': 'a = "x"\n' }, cwd);
    expect(await both()).toEqual(['fail', 'fail']);
  });

  test('does not reuse what rests on the clock', async () => {
    const cwd = copyFault('cache-stale-clock');
    const args = ['m', ...ON, '--var', 'expires=2999-01-01T00:00:00Z'];
    expect([await once(cwd, args), await once(cwd, args)]).toEqual(['pass', 'pass']);
  });

  test('knows where a mock comes from', async () => {
    const cwd = copyFault('cache-mock-origin');
    expect(await once(cwd, [])).toBe('fail');
    writeTree(
      { 'matrix.yml': readFileSync(join(cwd, 'matrix.yml'), 'utf8').replace(/mocks:.*/s, ''), 'm/tests/keep': '' },
      cwd,
    );
    renameSync(join(cwd, 'a.tfmock.hcl'), join(cwd, 'm/tests/a.tfmock.hcl'));
    expect([await once(cwd, ['--no-probes']), await once(cwd, ['--no-probes'], { cache: false })]).toEqual([
      'untested',
      'untested',
    ]);
  });

  slowTest('takes the result of --no-cache in place of the stored one', async () => {
    const cwd = copyFault('message-out-of-memory');
    const cellOf = async (cache) => (await cliJson(['run', 'm', ...ON], { cwd, cache })).report.cells[0];
    const first = await cellOf(true);
    let fresh = await cellOf(false);
    for (let tries = 0; fresh.durationMs === first.durationMs && tries < 5; tries++) fresh = await cellOf(false);
    expect(await cellOf(true)).toEqual({ ...fresh, cached: true });
    expect(fresh).toMatchObject({ cached: false, durationMs: expect.not.toSatisfy((ms) => ms === first.durationMs) });
  });

  test('keeps a failure beside a made-up value, which the verdict settles anew each time', async () => {
    const cwd = copyFault('var-flag-type-any');
    writeTree(
      {
        'm/more.tf':
          'variable "on" { type = bool }\nvariable "b" {\n  type = object({ n = number })\n  default = null\n}\noutput "a" { value = [var.on, var.b == null || var.b.n > 0] }\n',
      },
      cwd,
    );
    const on = (versions) => once(cwd, ['m', '--terraform', versions, '--var', 'tags={}', '--no-probes']);
    expect([await on('1.9.8'), await on('1.9.8,1.15.5'), await on('1.9.8')]).toEqual([
      'untested',
      'fail, cached,pass',
      'untested, cached',
    ]);
  });

  test('is not touched by a README, unless an expression can read it', async () => {
    const cwd = copyFault('computed-subfolder');
    writeTree({ 'n/main.tf': `# ${cwd}\noutput "a" { value = file("a.txt") }\n`, 'n/a.txt': '' }, cwd);
    execFileSync('git', ['init', '-q'], { cwd });
    const both = () => once(cwd, ['m', 'n', ...ON]);
    expect([await both(), await both()]).toEqual(['pass,pass', 'pass, cached,pass, cached']);
    writeTree({ 'n/README.md': 'a', 'README.md': 'b' }, cwd);
    expect(await both()).toBe('pass,pass, cached');
  });
});

test('a computed source leads where its variables say, wherever they are set', async () => {
  const choose = 'variable "kind" { default = "a" }\nmodule "m" { source = "./${var.kind}" }\n';
  const kinds = (dir) => ({ [`${dir}/a/main.tf`]: 'output "a" { value = nothing() }\n', [`${dir}/b/main.tf`]: '' });
  const cwd = writeTree({
    ...{ 'root/main.tf': choose, 'root/terraform.tfvars': 'kind = "b"\n', ...kinds('root') },
    ...{
      'caller/main.tf': 'module "c" {\n  source = "./c"\n  kind = "b"\n}\n',
      'caller/c/main.tf': choose,
      ...kinds('caller/c'),
    },
  });
  expect(await statuses(cwd, 'root', 'caller', '--tofu', '1.11.5')).toEqual(['pass', 'pass']);
});
