import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli, cliJson, verdicts } from '../helpers/cli.js';
import { temporaryDir } from '../helpers/environment.js';
import { copyFault } from '../helpers/faults.js';
import { slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

const standings = ({ pins }) => Object.fromEntries(pins.map(({ subject, standing }) => [subject, standing]));
const pinOf = ({ pins }, name) => pins.find(({ subject }) => subject === name);
const kinds = ({ findings }) => findings.filter(({ severity }) => severity === 'error').map(({ kind }) => kind);
const requires = (pins, core = '>= 1.5.7') =>
  `terraform {\n  required_version = "${core}"\n  required_providers {\n${Object.entries(pins)
    .map(([name, version]) => `    ${name} = { version = "${version}" }\n`)
    .join('')}  }\n}\n`;
const BYTES = 'resource "random_bytes" "a" { length = 1 }\n';
const PET = 'resource "random_pet" "a" {}\n';
const NULL = 'resource "null_resource" "a" {}\n';
const module = (text) => {
  const cwd = temporaryDir();
  return writeTree({ 'main.tf': `${text}# ${cwd}\n` }, cwd);
};
const run = (cwd, ...flags) => cliJson(['run', '.', '--terraform', '1.5.7', ...flags], { cwd });

describe('floors', () => {
  test('provider-floor-green: the random pin is too loose, and the Terraform pin is not', async () => {
    const { code, report, text } = await cliJson(['run', '.', '--terraform', '1.5.7,1.15.5'], {
      cwd: copyFault('provider-floor-green'),
    });
    expect([code, Object.values(verdicts(report)), standings(report)]).toEqual([
      1,
      ['pass', 'pass'],
      { terraform: 'backed', random: 'too-loose' },
    ]);
    expect(pinOf(report, 'random').suggested).toBe('>= 3.6.0');
    expect(report.findings).toMatchObject([
      {
        kind: 'too-loose',
        message:
          'random ">= 2.3.0" allows random 2.3.0, which fails at validate. Invalid resource type (random_bytes.key).',
        line: 8,
      },
    ]);
    expect(text).toContain('at validate on random 2.3.0; passes on random 3.6.0');
  });

  test('a passing scenario costs one probe for all its providers, and a repeated run starts nothing', async () => {
    const cwd = module(requires({ random: '>= 2.3.0', null: '>= 1.0' }) + PET + NULL);
    const once = async () =>
      (await cliJson(['run', '.', '--terraform', '0.13.7,1.5.7,1.9.8'], { cwd, cache: true })).report;
    const [first, again] = [await once(), await once()];
    // Before 2.0.0, null speaks only the protocol of 0.11.
    const providers = { random: { version: '2.3.0' }, null: { version: '2.0.0' } };
    expect(first).toMatchObject({
      exitCode: 0,
      probes: [{ asks: 'floor', version: '1.5.7', status: 'pass', cached: false, providers }],
    });
    expect([...again.cells, ...again.probes].map(({ cached }) => cached)).toEqual([true, true, true, true]);
  });

  test('of two providers, only the one whose floor fails is blamed, and a stand-in counts', async () => {
    const { code, report, text } = await run(module(requires({ random: '>= 3.4.0', null: '>= 3.0' }) + BYTES + NULL));
    expect([code, standings(report)]).toEqual([1, { terraform: 'backed', null: 'backed', random: 'too-loose' }]);
    // conda-forge has no random 3.4.0.
    if (report.probes[0].source === 'conda-forge')
      expect(text).toContain('on random 3.4.1 (used instead of the minimum version 3.4.0, which is unavailable)');
  });

  test('a provider with no lower bound claims nothing, so only pin tries its old versions', async () => {
    const cwd = module(BYTES);
    expect((await run(cwd)).report).toMatchObject({ exitCode: 0, probes: [] });
    const flags = ['--all', '--terraform', '1.5.7', '--provider', 'random=3.5.1,3.6.0'];
    const { code, report } = await cliJson(['pin', ...flags], { cwd });
    expect([code, pinOf(report, 'random')]).toMatchObject([1, { standing: 'no-pin', suggested: '>= 3.6.0' }]);
  });

  test('--no-probes, a version list, a proposed floor and an expect each leave exit 0', async () => {
    const cwd = copyFault('provider-floor-green');
    for (const flags of [['--no-probes'], ['--provider', 'random=3.9.0']])
      expect((await run(cwd, ...flags)).report).toMatchObject({ exitCode: 0, probes: [] });
    const proposed = await run(cwd, '--provider-pin', 'random=>= 3.6');
    expect(proposed.report).toMatchObject({ exitCode: 0, probes: [{ providers: { random: { version: '3.6.0' } } }] });
    writeTree(
      { 'matrix.yml': 'terraform: 1.5.7\nscenarios: [{ path: ., expect: [{ providers: { random: "< 3.6" } }] }]\n' },
      cwd,
    );
    expect((await cliJson(['run'], { cwd })).report).toMatchObject({
      exitCode: 0,
      probes: [{ status: 'fail', expected: true }],
    });
  });

  slowTest('a floor that cannot be had changes no exit code, until fetch has got it', async () => {
    const [cwd, env] = [copyFault('provider-floor-green'), { TFMATRIX_CACHE_DIR: temporaryDir() }];
    const offline = async (...flags) => {
      await cli(['fetch', '.', '--terraform', '1.5.7', ...flags], { cwd, env });
      return (await cliJson(['run', '.', '--terraform', '1.5.7', '--offline'], { cwd, env })).report;
    };
    expect(await offline('--no-probes')).toMatchObject({
      exitCode: 0,
      probes: [{ asks: 'floor', status: 'untested', log: '' }],
    });
    expect((await offline()).exitCode).toBe(1);
  });

  test('shards keep their probes, and the merged report judges them', async () => {
    const cwd = copyFault('provider-floor-green');
    for (const index of [1, 2])
      await cli(['run', '.', '--terraform', '1.5.7,1.15.5', '--shard', `${index}/2`, '--json', `${index}.json`], {
        cwd,
      });
    const { code, stdout } = await cli(['report', '1.json', '2.json', '--json', '-'], { cwd });
    expect([code, kinds(JSON.parse(stdout)), standings(JSON.parse(stdout))]).toEqual([
      1,
      ['too-loose'],
      { terraform: 'backed', random: 'too-loose' },
    ]);
  });

  test('min and max are the ends of the pins', async () => {
    const cwd = module(requires({ random: '>= 2.3.0, < 3.1' }, '>= 1.9.2, <= 1.10.0') + PET);
    const { stdout } = await cli(['list', '.', '--terraform', 'min,max', '--provider', 'random=min,max', '--json'], {
      cwd,
    });
    expect(JSON.parse(stdout).cells.map(({ version, providers }) => `${version} ${providers.random}`)).toEqual([
      '1.9.2 2.3.0',
      '1.10.0 2.3.0',
      '1.9.2 3.0.1',
      '1.10.0 3.0.1',
    ]);
  });
});

describe('a mock of an attribute that only some versions have', () => {
  test.each(['2.3.0,3.9.0', '2.3.0'])(
    'mock-newer-than-floor: applies where it exists, with random %s',
    async (versions) => {
      const { code, report } = await cliJson(['run', '--provider', `random=${versions}`, '--shard', '1/1'], {
        cwd: copyFault('mock-newer-than-floor'),
      });
      expect([code, new Set(Object.values(verdicts(report)))]).toEqual([0, new Set(['pass'])]);
      expect(report.notices).toEqual([
        `matrix.yml:7: The mock's "bcrypt_hash" does not fit random 2.3.0, and is left out there.`,
      ]);
      const mocked = Object.values(report.plans).map(({ values }) => 'random_password.admin.bcrypt_hash' in values);
      expect(mocked).toEqual(versions.split(',').map((version) => version === '3.9.0'));
    },
  );

  test('does not stop the probe of the floor', async () => {
    const { report } = await cliJson(['run'], { cwd: copyFault('mock-newer-than-floor') });
    expect(report).toMatchObject({ exitCode: 0, probes: [{ asks: 'floor', status: 'pass' }] });
  });
});

describe('blame', () => {
  test('provider-drift: the tls pin is too loose, and the Terraform pin is not blamed', async () => {
    const { code, report } = await cliJson(['run', '.', '--terraform', '1.15.5'], { cwd: copyFault('provider-drift') });
    expect([code, report.cells[0].blame, standings(report)]).toEqual([
      1,
      ['tls'],
      { terraform: 'partly-backed', tls: 'too-loose' },
    ]);
    expect(report.cells).toHaveLength(1);
    expect(pinOf(report, 'tls').suggested).toMatch(/^>= 2\.0(\.0)?, <=? 3\./);
  });

  test('a failure that another release cures counts against the Terraform pin alone', async () => {
    const { report } = await run(
      module(`${requires({ random: '>= 3.0' })}${PET}output "a" { value = issensitive(random_pet.a.id) }\n`),
    );
    expect([report.cells[0].blame, kinds(report), standings(report).terraform]).toEqual([
      ['terraform'],
      ['too-loose'],
      'too-loose',
    ]);
    expect(standings(report).random).not.toBe('too-loose');
  });

  test('a module that both have left behind blames both', async () => {
    const cwd = copyFault('provider-drift');
    writeTree({ 'more.tf': 'output "a" {\n  value = list("a")\n}\n' }, cwd);
    const { report } = await cliJson(['run', '.', '--terraform', '1.15.5'], { cwd });
    expect([report.cells[0].blame, standings(report)]).toEqual([
      ['terraform', 'tls'],
      { terraform: 'too-loose', tls: 'too-loose' },
    ]);
  });

  test('a module that fails on everything is broken, and blames no pin', async () => {
    const cwd = module(`${requires({ null: '~> 3.2' })}resource "null_resource" "a" { typo = 1 }\n`);
    const { code, report, text } = await run(cwd, '--verbose');
    expect([code, kinds(report), report.cells[0].blame]).toEqual([1, ['broken'], []]);
    expect(report.pins.filter(({ standing, suggested }) => standing === 'too-loose' || suggested !== null)).toEqual([]);
    expect(text).not.toMatch(/too loose/);
    expect((await run(cwd, '--pin', '>= 1.9')).report).toMatchObject({ exitCode: 0, probes: [] });
  });

  test('without probes, a failure that differs in two versions blames neither', async () => {
    const cwd = module(`${requires({ random: '>= 2.0' }, '>= 0.13')}${BYTES}`);
    writeTree(
      { '.terraform.lock.hcl': 'provider "registry.terraform.io/hashicorp/random" {\n  version = "2.3.0"\n}\n' },
      cwd,
    );
    const { code, report } = await cliJson(['run', '.', '--terraform', '0.13.7,1.9.8', '--no-probes'], { cwd });
    expect([code, kinds(report), standings(report)]).toEqual([1, ['unsettled'], { terraform: 'no-evidence' }]);
  });

  test('a failure that does not repeat is flaky, with its count', async () => {
    const mark = join(temporaryDir(), 'ran');
    const script = `test -e ${mark} && echo {} || { touch ${mark}; exit 1; }`;
    const cwd = module(`${requires({})}data "external" "a" {\n  program = ["sh", "-c", "${script}"]\n}\n`);
    const real = ['--provider-mode', 'external=real', '--sandbox', 'off'];
    const { code, report } = await run(cwd, '--provider', 'external=1.2.0', ...real);
    expect([
      code,
      report.cells[0].status,
      report.findings.filter(({ severity }) => severity === 'error'),
    ]).toMatchObject([1, 'fail', [{ kind: 'flaky', message: expect.stringContaining('in 1 of 5 runs') }]]);
    expect(Object.values(standings(report))).not.toContain('too-loose');
  });

  slowTest('a flaky failure stays one in the cache, whatever its repeats did', async () => {
    const coin =
      'ephemeral "random_password" "a" {\n  length = 1\n  upper = false\n  special = false\n  lifecycle {\n    postcondition {\n      condition = can(regex("[a-s]", self.result))\n      error_message = "Tails."\n    }\n  }\n}\n';
    const once = async (cwd) =>
      (await cliJson(['run', '.', '--terraform', '1.11.2', '--provider', 'random=3.9.0'], { cwd, cache: true })).report;
    for (let tries = 0; tries < 40; tries++) {
      const cwd = module(coin);
      if (!kinds(await once(cwd)).includes('flaky')) continue;
      const again = await once(cwd);
      expect([again.cells[0].status, again.cells[0].cached, kinds(again)]).toEqual(['fail', true, ['flaky']]);
      return;
    }
    expect.unreachable('no run was flaky');
  });
});

slowTest('pin --all searches the tools and every provider, from a run that passes', async () => {
  const cwd = copyFault('provider-drift');
  writeTree({ 'more.tf': `${BYTES}terraform {\n  required_version = ">= 0.12"\n}\n` }, cwd);
  writeTree(
    {
      'main.tf': readFileSync(join(cwd, 'main.tf'), 'utf8').replace(
        'tls = ">= 2.0"',
        'tls = ">= 2.0"\n    random = ">= 3.5"',
      ),
    },
    cwd,
  );
  const flags = [
    '--terraform',
    '1.5.7,1.15.5',
    '--provider',
    'tls=2.2.0,3.1.0,4.3.0',
    '--provider',
    'random=3.5.1,3.6.0,3.9.0',
  ];
  const { code, report } = await cliJson(['pin', '--all', '--write', ...flags], { cwd });
  expect(standings(report)).toMatchObject({ terraform: 'partly-backed', tls: 'too-loose', random: 'too-loose' });
  expect(readFileSync(join(cwd, 'main.tf'), 'utf8')).toMatch(
    /tls = ">= 2\.0(\.0)?, <=? 3\.[\d.]+"\n {4}random = ">= 3\.6\.0"/,
  );
  expect(code).toBe(0);
});

test('a version that gets past the failing step cures it, though a made-up input then stops the plan', async () => {
  const cwd = copyFault('provider-drift');
  writeTree({ 'more.tf': 'variable "size" { type = string }\noutput "a" { value = { a = 1 }[md5(var.size)] }\n' }, cwd);
  const { report, text } = await cliJson(['run', '.', '--terraform', '1.15.5'], { cwd });
  expect([report.cells[0].blame, kinds(report), pinOf(report, 'tls')]).toMatchObject([
    ['tls'],
    ['too-loose'],
    { standing: 'too-loose', suggested: null },
  ]);
  expect(text).toMatch(/gets past validate on tls 3\./);
});
