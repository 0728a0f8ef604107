import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cachePath } from '../../src/support/cache-layout.js';
import { cli, cliJson, firstError } from '../helpers/cli.js';
import { projectDir, sharedCacheDir, temporaryDir } from '../helpers/environment.js';
import { copyFault } from '../helpers/faults.js';
import { sample, slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';
import { outcomes, upgrade } from '../helpers/upgrades.js';

const lifecycle = (name) => join(projectDir, 'test/lifecycle', name);
const KEEPER = '. --from terraform=1.5.7,random=3.1.0';

describe('the state of apply-basic is carried over', () => {
  const carry = (words) => upgrade(lifecycle('apply-basic'), `. ${words}`);
  test.each(
    sample([
      ['--from terraform=0.11.14,aws=2.70.0 --to terraform=0.12.31', ['clean']],
      [
        '--from terraform=0.12.31,aws=3.74.1 --via terraform=0.13.7 --via terraform=1.5.7 --to terraform=1.15.5 --to tofu=1.11.5',
        ['clean', 'clean'],
      ],
      ['--from terraform=1.15.5,aws=3.74.1 --to terraform=1.5.7 --to tofu=1.11.5', ['clean', 'clean']],
      ['--from terraform=1.5.7,aws=3.74.1 --to terraform=0.13.7', ['fail at init']],
      [
        '--from tofu=1.11.5,aws=3.74.1 --to terraform=0.12.31 --to terraform=1.5.7 --to terraform=1.15.5',
        ['fail at init', 'clean', 'clean'],
      ],
    ]),
  )('%s', async (words, expected) => expect(outcomes(await carry(words))).toEqual(expected));

  test('from 0.11 to 1.x through the one stop that it needs', async () => {
    const { report, text, code } = await carry('--from terraform=0.11.14,aws=2.70.0 --to terraform=1.5.7');
    expect([code, report.upgrades[0].stops]).toEqual([1, { via: [{ terraform: '0.13.7' }], status: 'clean' }]);
    expect(text).toContain('Terraform 0.11.14 → Terraform 0.13.7 → Terraform 1.5.7');
  });
});

describe('a new provider', () => {
  test('upgrade-changed-default', async () => {
    const run = await upgrade(
      lifecycle('upgrade-changed-default'),
      '. --from terraform=1.5.7,aws=5.100.0 --to aws=6.46.0',
    );
    expect([run.code, ...outcomes(run)]).toEqual([
      0,
      'changes; update aws_redshift_cluster.c encrypted publicly_accessible',
    ]);
  });

  test('upgrade-db-instance-id', async () => {
    const run = await upgrade(
      lifecycle('upgrade-db-instance-id'),
      '. --from terraform=1.5.7,aws=4.67.0 --to aws=5.100.0',
    );
    expect([run.code, ...outcomes(run)]).toEqual([1, 'destroys; replace aws_db_snapshot.s db_instance_identifier']);
  });

  test('null-keeper-upgrade, whose new sides share one apply', async () => {
    const run = await upgrade(
      copyFault('null-keeper-upgrade'),
      `${KEEPER} --to random=3.4.1 --to random=3.4.2 --to random=3.9.0`,
    );
    expect(outcomes(run)).toEqual([
      'destroys; replace random_id.suffix keepers',
      'changes; update random_id.suffix keepers',
      'changes; update random_id.suffix keepers',
    ]);
    expect(run.report.upgrades[0]).toMatchObject({
      from: { terraform: '1.5.7', random: '3.1.0' },
      to: { terraform: '1.5.7', random: '3.4.1' },
    });
  });

  test('whose plan is faked is never clean', async () => {
    const run = await upgrade(
      lifecycle('apply-basic'),
      '. --from terraform=1.5.7,aws=5.100.0 --to aws=6.46.0 --provider-mode aws=faked',
    );
    expect([run.code, run.report.upgrades[0].reason.code]).toEqual([3, 'faked-plan']);
  });

  test('whose upgrader refuses a value of ours is untested', async () => {
    const cwd = writeTree({
      'main.tf': `resource "aws_dx_connection" "c" {
        name = "c"
        bandwidth = "1Gbps"
        location = "EqDC2"
      }
      output "vlan" { value = aws_dx_connection.c.vlan_id }`,
    });
    expect(outcomes(await upgrade(cwd, '. --from terraform=1.5.7,aws=4.67.0 --to aws=5.100.0'))).toEqual([
      'untested: faked-state',
    ]);
  });
});

test('legacy-provider-in-state fails at init, and is clean through 0.13', async () => {
  const run = await upgrade(
    copyFault('legacy-provider-in-state'),
    '. --from terraform=0.12.31 --to terraform=1.3.9 --to terraform=1.15.5 --to tofu=1.11.5',
  );
  expect(outcomes(run)).toEqual(Array(3).fill('fail at init'));
  for (const some of run.report.upgrades) {
    expect(firstError(some).summary).toBe('Invalid legacy provider address');
    expect(some.stops).toEqual({ via: [{ terraform: '0.13.7' }], status: 'clean' });
  }
});

test('what the old side also shows against itself is left out, and counted', async () => {
  const cwd = writeTree({ 'main.tf': 'resource "terraform_data" "t" { triggers_replace = timestamp() }' });
  const run = await upgrade(cwd, '. --from terraform=1.5.7 --to terraform=1.15.5');
  expect([...outcomes(run), run.report.upgrades[0].leftOut]).toEqual(['clean', 1]);
});

test.each([
  [
    'an old side that fails',
    'output "o" { value = strcontains("a", "a") }',
    '--from terraform=1.3.9 --to terraform=1.5.7',
    'untested: old-side',
  ],
  [
    'a real provider',
    'resource "null_resource" "n" {}',
    '--from terraform=1.5.7 --to terraform=1.9.8 --provider-mode null=real',
    'untested: unsafe',
  ],
  ['a release that cannot be had', '', '--from terraform=1.5.7 --to terraform=1.99.0', 'untested: unavailable'],
])('%s is untested', async (_, main, words, expected) => {
  const run = await upgrade(writeTree({ 'main.tf': main }), `. ${words}`);
  expect([run.code, ...outcomes(run)]).toEqual([3, expected]);
});

test.each([
  ['', 'name a new version'],
  ['--to terraform=1.9.8 --provider null=3.0.0,3.2.0', 'an upgrade takes one version'],
  ['--from 1.5.7', 'expected KEY=VALUE'],
  ['--from terraform=1.5.7,tofu=1.9.1', 'name one tool'],
  ['--from terraform=1.5.7 --to randon=3.9.0', 'Did you mean "random"'],
  ['--from ref=last-tag', 'is not in a git repository'],
  ['--state main.tf', 'is not JSON'],
])('upgrade . %s is refused', async (words, message) => {
  const { code, text } = await cli(['upgrade', '.', ...words.split(' ').filter(Boolean)], {
    cwd: copyFault('null-keeper-upgrade'),
  });
  expect([code, text]).toEqual([2, expect.stringContaining(message)]);
});

describe('--state', () => {
  slowTest('index-without-range-key is never clean where the provider needs its cloud', async () => {
    const words =
      '. --state existing.tfstate.json --from terraform=1.15.5 --to aws=6.28.0 --to aws=6.30.0 --to aws=6.46.0';
    const { report } = await upgrade(copyFault('index-without-range-key'), words);
    expect(report.upgrades.map(({ status }) => status)).toEqual(Array(3).fill('untested'));
    for (const { reason } of report.upgrades) expect(reason.message).toMatch(/aws_dynamodb_table.*network/);
  });

  test('provider-bump', async () => {
    const run = await upgrade(
      copyFault('provider-bump'),
      '. --state terraform.tfstate --to terraform=1.5.7,aws=5.100.0',
    );
    expect(outcomes(run)).toEqual(['destroys; replace aws_sqs_queue.jobs name; create aws_s3_bucket.logs']);
    expect(run.report.upgrades[0].diagnostics.filter(({ severity }) => severity === 'warning')).not.toEqual([]);
  });

  test('is never changed, and none of its values reaches a report or the cache', async () => {
    const canary = `CANARY-${Date.now()}`;
    const stored = (name, index_key) => ({
      ...{ mode: 'managed', type: 'aws_sqs_queue', name, provider: 'provider["registry.terraform.io/hashicorp/aws"]' },
      instances: [
        {
          index_key,
          schema_version: 0,
          attributes: { id: `https://sqs/1/${canary}`, name: canary, tags: { a: `${canary}-tag` } },
        },
      ],
    });
    const state = JSON.stringify({
      ...{
        version: 4,
        terraform_version: '1.5.7',
        serial: 1,
        lineage: 'l',
        outputs: { o: { value: `${canary}-output`, type: 'string' } },
      },
      resources: [stored('kept'), stored('gone', canary)],
    });
    const queue = 'resource "aws_sqs_queue" "kept" {\n lifecycle { ignore_changes = all }\n}\n';
    const started = Date.now();
    for (const [main, expected] of [
      [queue, 'destroys'],
      [`${queue}output "o" { value = tonumber(aws_sqs_queue.kept.name) }`, 'fail'],
    ]) {
      const cwd = writeTree({ 'main.tf': main, 'pulled.json': state });
      const formats = ['junit', 'markdown', 'html', 'table'];
      const words = `. --state pulled.json --to terraform=1.9.8,aws=5.100.0 ${formats.map((name) => `--${name} ${name}`).join(' ')}`;
      const { report, text } = await upgrade(cwd, words, { cache: true });
      expect(report.upgrades[0].status).toBe(expected);
      expect([text, ...formats.map((name) => readFileSync(join(cwd, name), 'utf8'))].join()).not.toContain('CANARY');
      expect(readFileSync(join(cwd, 'pulled.json'), 'utf8')).toBe(state);
    }
    const written = [cachePath(sharedCacheDir, 'results'), cachePath(sharedCacheDir, 'schemas')]
      .filter((dir) => existsSync(dir))
      .flatMap((dir) => readdirSync(dir, { recursive: true }).map((path) => join(dir, path)))
      .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile() && statSync(path).mtimeMs >= started);
    expect(written.filter((path) => readFileSync(path).includes(canary))).toEqual([]);
  });
});

describe('in matrix.yml', () => {
  const matrix = (to) =>
    `terraform: [1.5.7]\nscenarios:\n  - path: .\n    upgrades:\n      - { from: { terraform: 1.5.7, random: 3.1.0 }, to: [${to}] }\n`;
  const project = (to) => writeTree({ 'matrix.yml': matrix(to) }, copyFault('null-keeper-upgrade'));

  test('run runs them, every format shows them, and a baseline excuses them', async () => {
    const cwd = project('random=3.4.1');
    const formats = ['junit', 'markdown', 'html', 'table'];
    const first = await cli(
      ['run', '--no-probes', '--json', 'a.json', ...formats.flatMap((name) => [`--${name}`, name])],
      { cwd },
    );
    expect([first.code, first.text]).toEqual([1, expect.stringContaining('replace random_id.suffix, for keepers')]);
    for (const name of formats) expect(readFileSync(join(cwd, name), 'utf8')).toMatch(/1 to replace/);
    expect(readFileSync(join(cwd, 'junit'), 'utf8')).toContain('<failure');

    const again = (flags = []) =>
      cliJson(['run', '--no-probes', '--baseline', 'a.json', '--only-new', ...flags], { cwd, cache: true });
    const known = await again();
    expect([known.code, known.report.upgrades[0].cached]).toEqual([0, true]);
    writeTree({ 'matrix.yml': matrix('random=3.4.1, random=3.4.2') }, cwd);
    expect((await again()).code).toBe(0);
    const stricter = await again(['--fail-on', 'changes']);
    expect([stricter.code, stricter.report.changes.newlyFailingUpgrades]).toEqual([
      1,
      [stricter.report.upgrades[1].id],
    ]);
  });

  test('shards run each once, and their merged report has them', async () => {
    const cwd = project('random=3.4.1');
    for (const index of [1, 2])
      await cli(['run', '--no-probes', '--shard', `${index}/2`, '--json', `${index}.json`], { cwd });
    const merged = await cliJson(['report', '1.json', '2.json'], { cwd, cache: true });
    expect([merged.code, ...outcomes(merged)]).toEqual([1, 'destroys; replace random_id.suffix keepers']);
  });

  test('fetch gets what they need', async () => {
    expect((await cli(['fetch', '--no-probes'], { cwd: project('random=3.4.1') })).text).toMatch(
      /random 3\.1\.0.*random 3\.4\.1/,
    );
  });
});

describe('repro', () => {
  const sides = [...KEEPER.split(' '), '--to', 'random=3.4.1'];

  test("runs the report's command in the open", async () => {
    const cwd = copyFault('null-keeper-upgrade');
    const { report } = await upgrade(cwd, sides.join(' '));
    const { code, text } = await cli(report.upgrades[0].repro.split(' ').slice(1), { cwd });
    expect(code).toBe(1);
    expect(text).toMatch(/Apply complete.*random_id.suffix must be replaced.*1 to replace/);
  });

  test('runs a command on the last side, over the state', async () => {
    const { code, stdout } = await cli(['repro', ...sides, '--', 'plan', '-no-color'], {
      cwd: copyFault('null-keeper-upgrade'),
    });
    expect([code, stdout]).toEqual([0, expect.stringContaining('1 to add, 0 to change, 1 to destroy')]);
  });

  slowTest('packs a bundle that gives the same, but none with a state', async () => {
    const dir = temporaryDir();
    await cli(['repro', ...sides, '--bundle', join(dir, 'b.tgz')], { cwd: copyFault('null-keeper-upgrade') });
    execFileSync('tar', ['-xf', 'b.tgz'], { cwd: dir });
    expect(outcomes(await cliJson(['upgrade'], { cwd: join(dir, 'b') }))).toEqual([
      'destroys; replace random_id.suffix keepers',
    ]);
    const refused = await cli(
      ['repro', '.', '--state', 'terraform.tfstate', '--to', 'terraform=1.5.7', '--bundle', 'b.tgz'],
      { cwd: copyFault('provider-bump') },
    );
    expect([refused.code, refused.text]).toEqual([2, expect.stringContaining('a bundle holds no state')]);
  });
});
