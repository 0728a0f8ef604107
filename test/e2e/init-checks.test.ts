import { readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cli, cliJson, verdicts } from '../helpers/cli.js';
import { copyFault } from '../helpers/faults.js';
import { sample, slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

/** Each cell as its verdict, and the places of its errors. */
const outcomes = (report) =>
  report.cells.map(({ id, diagnostics }) =>
    [
      verdicts(report)[id],
      ...diagnostics.filter(({ severity }) => severity === 'error').map(({ file, line }) => `${file}:${line}`),
    ].join(' '),
  );

async function run(cwd, terraform, tofu, ...rest) {
  const lists = [...(terraform ? ['--terraform', terraform] : []), ...(tofu ? ['--tofu', tofu] : [])];
  const dirs = readdirSync(cwd).includes('matrix.yml') ? [] : ['.'];
  const result = await cliJson(['run', ...dirs, ...lists, ...rest], { cwd });
  return { ...result, outcomes: outcomes(result.report) };
}

const backend = (head, ...lines) =>
  `terraform {\n  ${head} {\n${lines.map((line) => `    ${line}\n`).join('')}  }\n}\n`;
const state = (type, config, more = '', name = 'a') =>
  `data "terraform_remote_state" "${name}" {\n  backend = "${type}"\n  config = ${config}\n${more}\n}\n`;

/** Counts connections, whatever is spoken on them. */
async function listen() {
  const listener = { connections: 0, address: '' };
  const server = createServer((socket) => {
    listener.connections++;
    socket.destroy();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => new Promise((resolve) => server.close(() => resolve())));
  listener.address = `127.0.0.1:${server.address().port}`;
  return listener;
}

test.each(
  sample([
    // 0.11 passes over a block that it does not know, and 0.12's init over a module that it cannot read.
    ['0.11.14', '', { pg: 'fail at init' }],
    ['0.12.31', '', { cloud: 'fail at validate' }],
    ['0.13.7', '', { cloud: 'fail at init' }],
    ['1.3.9', '', {}],
    ['1.9.8', '', {}],
    ['1.15.5', '', {}],
    ['', '1.9.1', {}],
    ['', '1.11.5', {}],
  ]),
)('no check connects on %s%s', async (terraform, tofu, failures) => {
  const listener = await listen();
  const { address } = listener;
  const url = `"http://${address}"`;
  const settings = {
    s3: [
      ...['bucket = "b"', 'key = "k"', 'region = "us-east-1"', 'access_key = "a"', 'secret_key = "s"'],
      ...['endpoint', 'iam_endpoint', 'sts_endpoint'].map((name) => `${name} = ${url}`),
      'skip_metadata_api_check = true',
    ],
    http: [`address = ${url}`],
    consul: [`address = "${address}"`, 'path = "p"'],
    pg: [`conn_str = "postgres://u@${address}/d?sslmode=disable"`],
  };
  const files = {
    'cloud/main.tf': backend(
      'cloud',
      `hostname = "${address}"`,
      'organization = "o"',
      'token = "t"',
      'workspaces { name = "w" }',
    ),
  };
  for (const [type, lines] of Object.entries(settings))
    files[`${type}/main.tf`] = backend(`backend "${type}"`, ...lines) + state(type, `{\n${lines.join('\n')}\n}`);
  const dirs = ['cloud', ...Object.keys(settings)];
  const cwd = writeTree({ ...files, 'matrix.yml': JSON.stringify({ scenarios: dirs }) });
  const { report } = await run(cwd, terraform, tofu);
  expect(Object.fromEntries(report.cells.map(({ id, scenario }) => [scenario, verdicts(report)[id]]))).toEqual(
    Object.fromEntries(dirs.map((dir) => [dir, failures[dir] ?? 'pass'])),
  );
  for (const cell of report.cells.filter(({ status }) => status === 'pass')) {
    const isPassedOver = cell.scenario === 'cloud' && terraform === '0.11.14';
    expect(cell.unchecked).toEqual(isPassedOver ? ['cloud'] : []);
    if (!isPassedOver) expect(cell.log.match(/: accepted$/gm)).toHaveLength(cell.scenario === 'cloud' ? 1 : 2);
  }
  expect(listener.connections).toBe(0);
});

test('backend-role-arn', async () => {
  const { outcomes } = await run(copyFault('backend-role-arn'), '1.5.7,1.15.5');
  expect(outcomes).toEqual(['pass', 'fail at init main.tf:7']);
});

test('s3-backend-lockfile', async () => {
  const { outcomes, code } = await run(copyFault('s3-backend-lockfile'), '1.7.5,1.9.8,1.10.0', '1.9.1,1.11.5');
  const refused = 'fail at init main.tf:9';
  expect([code, ...outcomes]).toEqual([1, refused, refused, 'pass', refused, 'pass']);
});

test('a partial backend passes, and a module with nothing to check starts no further command', async () => {
  const cwd = writeTree({
    'a/main.tf': backend('backend "s3"') + state('s3', '{}'),
    'b/main.tf.json': '{"terraform": {"backend": {"s3": {}}}}',
    'c/main.tf': 'output "a" { value = "a" }\n',
    'matrix.yml': 'scenarios: [a, b, c]',
  });
  const { outcomes, report, text } = await run(cwd, '0.11.14,0.12.31,1.15.5', '', '--verbose');
  expect(outcomes).toEqual(Array(9).fill('pass'));
  expect(report.cells.map(({ log }) => log.match(/^\$ /gm).length)).toEqual([5, 5, 5, 4, 4, 4, 3, 3, 3]);
  expect(text).toContain('their values go unchecked: backend "s3", terraform_remote_state');
});

test.each(
  sample([
    ['one line', { 'main.tf': 'terraform {\n  backend "s3" { nope = "x" }\n}\n' }, 'fail at init main.tf:2'],
    ['a type', { 'main.tf': `\n${backend('backend "nope"')}` }, 'fail at init main.tf:3'],
    [
      'JSON',
      { 'a.tf.json': '{"terraform": {"backend": {"s3": {\n"key": "k",\n"nope": "x"}}}}' },
      'fail at init a.tf.json:3',
    ],
    [
      'an override',
      { 'main.tf': backend('backend "s3"'), 'é_override.tf': backend('backend "consul"', 'nope = "x"') },
      'fail at init é_override.tf:3',
    ],
    [
      'what is overridden',
      { 'main.tf': backend('backend "s3"', 'nope = 1'), 'override.tf': backend('backend "s3"') },
      'pass',
    ],
    [
      "a called module's, which counts for nothing",
      { 'main.tf': 'module "m" { source = "./m" }\n', 'm/main.tf': backend('backend "s3"', 'nope = 1') },
      'pass',
    ],
    [
      'the names in a remote state',
      {
        'main.tf': 'module "m" { source = "./m" }\n',
        'm/main.tf': state('consul', '{\npath = "${path.module}"\nbucket = "b"\nkey = "k"\n}'),
      },
      'fail at init m/main.tf:5 m/main.tf:6',
    ],
    ["a remote state's type", { 'main.tf': state('nope', '{ key = "k" }') }, 'fail at init main.tf:2'],
  ]),
)('checks %s', async (_name, files, outcome) => {
  expect((await run(writeTree(files), '0.11.14,0.12.31,1.15.5', '1.11.5')).outcomes).toEqual(Array(4).fill(outcome));
});

test('checks a cloud block', async () => {
  const cwd = writeTree({ 'main.tf': backend('cloud', 'hostname = "127.0.0.1:1"', 'workspaces { project = "p" }') });
  expect((await run(cwd, '1.3.9,1.9.8')).outcomes).toEqual(['fail at init main.tf:4', 'pass']);
});

test('only OpenTofu takes variables in a backend, and one that we generated is ours to solve for', async () => {
  const cwd = writeTree({
    'a/main.tf': `${backend('backend "s3"', 'key = "${local.key}"')}variable "v" {}\nlocals {\n  key = "\${var.v}\${file("key")}"\n}\n`,
    'a/key': 'k',
    'b/main.tf': `${backend('backend "s3"', 'encrypt = "${var.v}"')}variable "v" {\n  type = string\n}\n`,
    'c/main.tf': backend('backend "s3"', 'token = file("~/token")'),
    'matrix.yml': 'scenarios: [a, b, c]',
  });
  expect((await run(cwd, '0.11.14,1.9.8', '1.9.1,1.11.5', '--scenario', 'a')).outcomes).toEqual([
    'fail at init a/main.tf:2',
    'fail at init a/main.tf:3',
    'pass',
    'pass',
  ]);
  expect((await run(cwd, '', '1.11.5', '--no-probes')).outcomes.slice(1)).toEqual([
    'untested: needs-input b/main.tf:3',
    'untested: needs-input c/main.tf:3',
  ]);
  // The values of a backend are masked in its errors, so there is no path to put a stand-in at.
  expect((await run(cwd, '', '1.11.5')).outcomes.slice(1)).toEqual(['pass', 'untested: needs-input c/main.tf:3']);
});

test('what cannot be checked is named, and fails nothing', async () => {
  const cwd = writeTree({
    'a/main.tf':
      state('s3', '{ nope = path.module }', 'count = 0', 'off') + state('s3', 'merge({ key = "k" })', '', 'merged'),
    'b/main.tf': backend('backend "s3"', 'nope = 1'),
    'matrix.yml': JSON.stringify({
      scenarios: ['a', { path: 'b', files: { 'override.tf': backend('backend "local"') } }],
    }),
  });
  const { outcomes, text } = await run(cwd, '1.9.8', '', '--verbose');
  expect(outcomes).toEqual(['pass', 'pass']);
  expect(text).toContain('part: data.terraform_remote_state.off, data.terraform_remote_state.merged, backend "s3".');
});

test("a refusal is cached and shown by repro, without the block's values", async () => {
  const cwd = writeTree({ 'main.tf': backend('backend "s3"', 'nope = "CANARY-1"', 'encrypt = "CANARY-2"') });
  const args = ['run', '.', '--terraform', '0.11.14,1.9.8', '--verbose'];
  const [first, again] = [await cliJson(args, { cwd }), await cliJson(args, { cwd, cache: true })];
  expect(outcomes(again.report)).toEqual(Array(2).fill('fail at init main.tf:3 main.tf:4'));
  expect(again.report.cells.map(({ cached }) => cached)).toEqual([true, true]);
  const shown = await cli(['repro', '.', '1.9.8', '--verbose'], { cwd });
  expect(shown.code).toBe(1);
  expect(shown.text).toContain('# backend "s3": refused Error: Unsupported argument (main.tf:3)');
  expect(first.text + again.text + shown.text).not.toContain('CANARY');
});

test('test-file-with-mock-source', async () => {
  const { outcomes } = await run(copyFault('test-file-with-mock-source'), '1.7.5', '1.11.5');
  expect(outcomes).toEqual(['pass', 'fail at init tests/host.tftest.hcl:2']);
});

slowTest('what tests need is never fetched and fails nothing, and hides no mistake', async () => {
  const listener = await listen();
  const sources = ['./tests/setup', './absent', `${listener.address}/a/b/c`];
  const runs = sources.map((source, index) => `run "r${index}" {\n  module { source = "${source}" }\n}\n`).join('');
  const needy = { 'main.tf': '', 'tests/setup/main.tf': 'resource "acme_a" "a" {}\n', 'tests/a.tftest.hcl': runs };
  const providers = { 'main.tf': '', 'a.tftest.hcl': 'provider "acme" {}\nmock_provider "other" {}\nrun "a" {}\n' };
  const releases = ['1.7.5,1.9.8,1.13.5,1.15.5', '1.9.1,1.11.5'];
  for (const files of [needy, providers]) {
    const { outcomes, report } = await run(writeTree(files), ...releases);
    expect(outcomes).toEqual(Array(6).fill('pass'));
    expect(report.cells.flatMap(({ unchecked }) => unchecked)).toEqual([]);
  }
  const { outcomes } = await run(writeTree({ ...needy, 'b.tftest.hcl': 'nope {}\n' }), ...releases);
  expect(outcomes).toEqual(Array(6).fill('fail at init b.tftest.hcl:1'));
  const archive = `run "a" {\n  module { source = "http://${listener.address}/m.zip" }\n}\n`;
  expect((await run(writeTree({ 'main.tf': '', 'a.tftest.hcl': archive }), '', '1.11.5')).outcomes).toEqual(['pass']);
  expect(listener.connections).toBe(0);
});

test.each([
  ['tests/a.tofutest.hcl', 'nope {}\n', [false, false, true]],
  ['a.tftest.json', '{"nope": {}}', [false, true, true]],
  ['tests/deeper/a.tftest.hcl', 'nope {}\n', [false, false, false]],
])('%s is refused by the releases that read it', async (name, text, refused) => {
  const { outcomes } = await run(writeTree({ 'main.tf': '', [name]: text }), '1.5.7,1.15.5', '1.11.5');
  expect(outcomes).toEqual(refused.map((is) => (is ? `fail at init ${name}:1` : 'pass')));
});

test('test files and their mock data are in the cache key, behind a link too', async () => {
  const mock = JSON.stringify({ mock_provider: { terraform: { source: './fakes' } } });
  const cwd = writeTree({ 'main.tf': '', 'checks/a.tftest.json': mock, 'fakes/a.tfmock.hcl': '' });
  symlinkSync('checks', join(cwd, 'tests'));
  const after = async (files) =>
    outcomes((await cliJson(['run', '.', '--terraform', '1.9.8'], { cwd: writeTree(files, cwd), cache: true })).report);
  expect(await after({})).toEqual(['pass']);
  expect(await after({ 'fakes/a.tfmock.hcl': 'nope {}\n' })).toEqual(['fail at init fakes/a.tfmock.hcl:1']);
  expect(await after({ 'checks/a.tftest.json': '{"nope": 1}' })).toEqual(['fail at init checks/a.tftest.json:1']);
});

test('tofu-language-block', async () => {
  const { report, code } = await run(copyFault('tofu-language-block'), '', '1.11.5');
  expect([code, report.cells[0].status, report.cells[0].pin]).toEqual([0, 'fail', 'excludes']);
  expect(report.pins.find(({ subject }) => subject === 'tofu').declared).toEqual([
    { constraint: '>= 1.12', file: 'main.tofu', line: 3, block: 'language' },
  ]);
});

test('tofu-cloud-hostname', async () => {
  const cwd = copyFault('tofu-cloud-hostname');
  const { report, outcomes } = await run(cwd, '', '1.11.5');
  expect(outcomes).toEqual(['pass']);
  expect(report.hazards).toMatchObject([{ id: 'tofu-cloud-hostname', tool: 'tofu', file: 'main.tf', line: 3 }]);
  expect((await run(cwd, '1.9.8')).report.hazards).toEqual([]);
});
