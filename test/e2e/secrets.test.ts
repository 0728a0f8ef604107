import { chmodSync, chownSync, existsSync, linkSync, readFileSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sha256 } from '../../src/support/hash.js';
import { realBinary } from '../helpers/binaries.js';
import { cli, cliJson, verdicts } from '../helpers/cli.js';
import { sharedCacheDir, temporaryDir } from '../helpers/environment.js';
import { copyFault } from '../helpers/faults.js';
import { findLeaks } from '../helpers/leaks.js';
import { call } from '../helpers/module-tree.js';
import { isAll, sample } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

describe('the rows of faults/', () => {
  const both = (version = '1.9.8') => [
    ['run', 'm', '--terraform', version, '--shard', '1/1', '--no-probes'],
    ['repro', 'm', version],
  ];

  test.each(['two', 'three'])('leak-tfvars-with-error, with %s.tfvars', async (name) => {
    const cwd = copyFault('leak-tfvars-with-error');
    writeTree({ 'm/terraform.tfvars': readFileSync(join(cwd, `${name}.tfvars`)) }, cwd);
    expect(await findLeaks(cwd, both())).toMatchObject({ leaks: [], codes: [1, 1] });
  });
  test('leak-derived-value', async () =>
    expect(await findLeaks(copyFault('leak-derived-value'), both())).toMatchObject({ leaks: [], codes: [1, 1] }));
  test('leak-sensitive-attribute', async () =>
    expect(await findLeaks(copyFault('leak-sensitive-attribute'), both('1.5.7'))).toMatchObject({
      leaks: [],
      codes: [0, 0],
    }));

  test('leak-bundle-other-files', async () => {
    const cwd = writeTree({ 'm/tfplan': 'tfplan\x02CANARY' }, copyFault('leak-bundle-other-files'));
    const { leaks, packed } = await findLeaks(cwd, both());
    expect([leaks, packed]).toEqual([[], ['m/main.tf', 'm/terraform.tfvars']]);
  });

  test('a bundle that needs a computed path still leaves out plans, backups and the values of other roots', async () => {
    const cwd = copyFault('leak-bundle-other-files');
    const plan = join(cwd, 'm/saved');
    await cli(['repro', '.', '1.9.8', '--sandbox', 'off', '--', 'plan', `-out=${plan}`], {
      cwd: writeTree({ 'main.tf': 'output "o" { value = "CANARY" }' }),
    });
    writeTree(
      {
        'a.txt': 'x',
        'm/main.tf':
          'variable "pw" { sensitive = true }\noutput "o" { value = tonumber(file("../${lower("A")}.txt")) }',
      },
      cwd,
    );
    const { leaks, packed } = await findLeaks(cwd, both());
    expect([leaks, existsSync(plan), packed.map((path) => path.split('/').slice(1).join('/'))]).toEqual([
      [],
      true,
      ['a.txt', 'm/main.tf', 'm/terraform.tfvars', 'other/main.tf'],
    ]);
  });
});

const SECRET = 'admin:CANARY-x7f3q';
const MARKED = 'variable "s" { sensitive = true }\n';
/** Ways to give a secret, each as the module's lines, its files, the keys of its entry, flags and an environment. */
const PLACES = {
  default: { main: `variable "s" {\n sensitive = true\n default = "${SECRET}"\n}\n` },
  tfvars: { main: MARKED, files: { 'terraform.tfvars': `s = "${SECRET}"` } },
  'JSON tfvars': { main: MARKED, files: { 'a.auto.tfvars.json': JSON.stringify({ s: SECRET }) } },
  varFiles: { main: MARKED, files: { 'p.tfvars': `s = <<A\n${SECRET}\nA\n` }, entry: 'varFiles: [p.tfvars]' },
  vars: { main: MARKED, entry: `vars: { s: "${SECRET}" }` },
  flag: { main: MARKED, flags: ['--var', `s=${SECRET}`] },
  environment: { main: MARKED, entry: 'env: [TF_VAR_s]', env: { TF_VAR_s: SECRET } },
  'a module that marks it': {
    main: `variable "s" {}\nlocals { l = var.s }\n${call('c', './c', 's = local.l')}`,
    files: { 'c/main.tf': MARKED, 'terraform.tfvars': `s = "${SECRET}"` },
  },
  'a schema that marks it': {
    main: 'variable "s" {}\nresource "local_sensitive_file" "marks" {\n filename = "x"\n content = var.s\n}\n',
    flags: ['--var', `s=${SECRET}`],
  },
};
const OPEN = 'nonsensitive(sensitive(var.s))';
/** Ways for it to come out. */
const USES = {
  "a function's error": `output "o" { value = tonumber(${OPEN}) }`,
  "a provider's error on a part":
    'resource "local_file" "a" {\n filename = "x"\n content = "y"\n file_permission = split(":", var.s)[1]\n}',
  'an error on another case': `output "o" { value = tonumber(lower(${OPEN})) }`,
  'an output and a key': `output "o" { value = { (${OPEN}) = base64encode(${OPEN}), part = substr(${OPEN}, 6, 10) } }`,
  "an instance's key": `resource "terraform_data" "a" {\n for_each = toset([${OPEN}])\n input = "pw=\${each.key}"\n triggers_replace = timestamp()\n}`,
  'a provisioner': `resource "terraform_data" "a" {\n provisioner "local-exec" { command = "login \${${OPEN}}" }\n}`,
  'a precondition': `output "o" {\n value = 1\n precondition {\n condition = var.s == ""\n error_message = "It is \${${OPEN}}."\n }\n}`,
};
const order = (table, seed) =>
  fc.sample(fc.shuffledSubarray(Object.keys(table), { minLength: Object.keys(table).length }), { seed, numRuns: 1 })[0];
const pairs = isAll
  ? Object.keys(PLACES).flatMap((place) => Object.keys(USES).map((use) => [place, use]))
  : order(PLACES, 1).map((place, index) => [place, order(USES, 1)[index % Object.keys(USES).length]]);

test.each(sample(pairs))(
  'a secret from %s, in %s, is in no output of any command, nor in the cache',
  async (place, use) => {
    const { main, files, entry = '', flags = [], env } = PLACES[place];
    const cwd = writeTree({
      ...files,
      'main.tf': main + USES[use],
      'matrix.yml': `terraform: [1.9.8]\nscenarios:\n  - { path: ., ${entry} }`,
    });
    const commands = [
      ['run', '--apply', '--no-probes', '--shard', '1/1'],
      ['pin', '--terraform', '1.9.8', '--no-probes'],
      ['upgrade', '--from', 'terraform=1.9.8', '--to', 'terraform=1.15.5'],
      ['bisect', '--good', '1.15.5', '--bad', '1.9.8'],
      ['list'],
      ['repro', '.', '1.9.8', '--apply'],
    ];
    const { leaks, codes, packed } = await findLeaks(
      cwd,
      commands.map((words) => [...words, ...flags]),
      env,
    );
    expect([leaks, codes[0] < 2, packed.length > 0]).toEqual([[], true, true]);
  },
);

describe('nothing is lost', () => {
  const PINNED = 'terraform {\n  required_version = ">= 1.3.9"\n}\noutput "o" { value = strcontains("a", "a") }\n';
  const pin = (cwd) => cli(['pin', '--terraform', '1.3.9,1.5.7', '--write'], { cwd });

  test("pin --write keeps a file's owner and hard links", async () => {
    const cwd = writeTree({ 'main.tf': PINNED });
    const owner = process.getuid() || 4321;
    chownSync(join(cwd, 'main.tf'), owner, -1);
    linkSync(join(cwd, 'main.tf'), join(cwd, 'twin'));
    await pin(cwd);
    expect([readFileSync(join(cwd, 'twin'), 'utf8'), statSync(join(cwd, 'main.tf')).uid]).toEqual([
      PINNED.replace('1.3.9', '1.5.7'),
      owner,
    ]);
  });

  test('and refuses a read-only file', async () => {
    const cwd = writeTree({ 'main.tf': PINNED });
    chmodSync(join(cwd, 'main.tf'), 0o444);
    const { code, text } = await pin(cwd);
    expect([code, text, readFileSync(join(cwd, 'main.tf'), 'utf8')]).toEqual([
      2,
      expect.stringContaining('main.tf is read-only'),
      PINNED,
    ]);
  });

  test('a report is replaced whole, through a link, and keeps its mode', async () => {
    const cwd = writeTree({ 'main.tf': '', 'real.json': 'old' });
    chmodSync(join(cwd, 'real.json'), 0o600);
    symlinkSync('real.json', join(cwd, 'r.json'));
    linkSync(join(cwd, 'real.json'), join(cwd, 'opened'));
    await cli(['run', '.', '--terraform', '1.9.8', '--json', 'r.json', '--html', '/dev/null'], { cwd });
    const read = (name) => readFileSync(join(cwd, name), 'utf8');
    expect([
      read('opened'),
      JSON.parse(read('real.json')).exitCode,
      statSync(join(cwd, 'r.json')).mode & 0o777,
    ]).toEqual(['old', 0, 0o600]);
  });

  test('a variable file has a size limit', async () => {
    const cwd = writeTree({ 'main.tf': '', 'terraform.tfvars': '' });
    truncateSync(join(cwd, 'terraform.tfvars'), 2 ** 25 + 1);
    expect(await cli(['run', '.'], { cwd })).toMatchObject({
      code: 2,
      text: expect.stringContaining('terraform.tfvars is over the limit of 32 MiB'),
    });
  });

  test('a tree that calls the same child twice at each of 20 levels is refused', async () => {
    const levels = Array.from({ length: 21 }, (_, level) => [
      `l${level}/main.tf`,
      level < 20 ? ['a', 'b'].map((name) => call(name, `../l${level + 1}`)).join('') : '',
    ]);
    const cwd = writeTree(Object.fromEntries(levels));
    expect(await cli(['run', 'l0'], { cwd })).toMatchObject({
      code: 2,
      text: expect.stringContaining('limit of 20000 module calls'),
    });
  });
});

test.each([
  ['a runtime that dies as it starts', 'echo "fatal error: runtime: bsdthread_register error" >&2; exit 2'],
  ['a library that is missing', 'echo "terraform: version GLIBC_2.99 not found" >&2; exit 1'],
])('a binary that cannot start is untested: %s', async (_, script) => {
  const cache = temporaryDir();
  const { path } = await realBinary('terraform', '1.9.8');
  const dir = join(path, '..').replace(sharedCacheDir, cache);
  const text = `#!/bin/sh\n${script}\n`;
  const entry = JSON.parse(readFileSync(join(path, '../entry.json'), 'utf8'));
  writeTree({ terraform: text, 'entry.json': JSON.stringify({ ...entry, sha256: sha256(text) }) }, dir);
  chmodSync(join(dir, 'terraform'), 0o755);
  const { report } = await cliJson(['run', '.', '--terraform', '1.9.8', '--offline'], {
    cwd: writeTree({ 'main.tf': '' }),
    env: { TFMATRIX_CACHE_DIR: cache },
  });
  expect([Object.values(verdicts(report)), report.cells[0].reason.message]).toEqual([
    ['untested: system'],
    expect.stringContaining('does not start on this machine'),
  ]);
});
