import { symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findConfig } from '../../src/config/find-config.js';
import { loadMatrix } from '../../src/config/load.js';
import { writeTree } from '../helpers/tree.js';
import { FULL, load, names, refusal, repository, texts } from './support.js';

test('reads every key, and lays a scenario over the top level', async () => {
  const matrix = await load(FULL);
  const { baseDir } = matrix;
  expect(matrix).toMatchObject({ file: join(baseDir, 'matrix.yml'), cacheDir: join(baseDir, 'cache') });
  expect(names(matrix)).toEqual(['basic', 'full']);
  expect(texts(matrix.scenarios[0].terraform)).toEqual(['0.11', '1.0', '1.0.x', '1.1.0', '1.10', 'latest']);
  const ssm = { kind: 'data', type: 'aws_ssm_parameter' };
  expect(matrix.scenarios[1]).toEqual({
    name: 'full',
    namedPaths: [join(baseDir, 'examples/complete/ci.tfvars'), join(baseDir, 'vendor/vpc')],
    dir: join(baseDir, 'examples/complete'),
    terraform: [{ kind: 'constraint', text: '>= 0.13' }],
    tofu: [{ kind: 'latest', text: 'latest' }],
    vars: { name: 'demo', région: 'zürich' },
    flagVars: {},
    varFiles: [join(baseDir, 'examples/complete/ci.tfvars')],
    files: { 'data/id_rsa': 'not a key', '../shared.txt': '' },
    env: ['TF_VAR_region'],
    providers: { aws: { versions: [{ kind: 'exact', text: '5.100.0' }], mode: 'real' } },
    mocks: [
      { kind: 'data', type: 'aws_ami', when: {}, values: { id: 'ami-0abc' }, origin: 'matrix.yml:22' },
      { ...ssm, when: { name: '/db/port' }, values: { value: '5432' }, origin: 'matrix.yml:24' },
      { ...ssm, when: {}, values: { value: 'other' }, origin: 'matrix.yml:25' },
      { kind: 'resource', type: 'aws_vpc', when: {}, values: { id: 'vpc-1' }, origin: 'matrix.yml:9' },
    ],
    modules: { 'terraform-aws-modules/vpc/aws': join(baseDir, 'vendor/vpc') },
    expect: [
      {
        terraform: [{ kind: 'exact', text: '1.10.0' }],
        providers: { aws: [{ kind: 'line', text: '5.100', prefix: [5, 100] }] },
        error: 'Error in function call',
      },
    ],
  });
});

describe('finding what to run', () => {
  test('looks upwards, but not past the repository root', async () => {
    const outer = writeTree({ 'matrix.yml': '', 'repo/.git': '', 'repo/a/main.tf': '' });
    expect(findConfig(join(outer, 'repo/a'))).toBeUndefined();
    expect(await loadMatrix({ cwd: join(outer, 'repo/a') })).toMatchObject({ file: null, scenarios: [{ name: 'a' }] });
    writeTree({ 'repo/matrix.yaml': 'scenarios: a' }, outer);
    expect((await loadMatrix({ cwd: join(outer, 'repo/a') })).baseDir).toBe(join(outer, 'repo'));
  });

  test('with nothing to run, points to init', async () => {
    expect(await refusal(loadMatrix({ cwd: writeTree({ '.git': '' }) }))).toContain('tfmatrix init');
    expect(await refusal(loadMatrix({ cwd: writeTree({ 'matrix.yml': '' }) }))).toContain('lists no scenarios');
    expect(await refusal(load('', { config: 'other.yml' }))).toBe('other.yml: no such file.');
  });

  test("with no scenarios, runs the file's own folder", async () => {
    const matrix = await load('# nothing yet\n');
    expect(matrix.scenarios).toMatchObject([{ name: basename(matrix.baseDir), dir: matrix.baseDir }]);
  });

  test('folders leave the file unread', async () => {
    const matrix = await load('not: [valid', { dirs: ['examples/basic/', './examples/basic', 'vendor/vpc'] });
    expect([matrix.file, names(matrix)]).toEqual([null, ['basic', 'vpc']]);
  });

  test('folders with a config take its settings', async () => {
    const { scenarios } = await load(FULL, { config: 'matrix.yml', dirs: ['examples/complete', 'vendor/vpc'] });
    expect(scenarios).toMatchObject([
      { name: 'full', vars: { name: 'demo' } },
      { name: 'vpc', vars: { name: 'top' } },
    ]);
  });

  test('resolves symlinks, and names a scenario as it is written', async () => {
    const dir = repository('scenarios: [links/*]', { 'links/README.md': '' });
    symlinkSync('../vendor/vpc', join(dir, 'links/network'));
    symlinkSync('loop', join(dir, 'loop'));
    symlinkSync('.', join(dir, 'self'));
    const matrix = await loadMatrix({ cwd: dir, config: 'self/matrix.yml' });
    expect(matrix).toMatchObject({ baseDir: dir, scenarios: [{ name: 'network', dir: join(dir, 'vendor/vpc') }] });
    expect(await refusal(loadMatrix({ cwd: dir, dirs: ['loop'] }))).toContain(`a symlink loop at ${dir}/loop`);
  });

  test('takes spaces, accents and brackets in paths as they are, and globs skip hidden folders', async () => {
    const files = { 'mes modèles/a [1]/x.tofu': '', 'deep/er/x.tf.json': '', 'deep/er/.terraform/m/x.tf': '' };
    expect(names(await load('scenarios:\n- mes modèles/a [1]/\n- deep/**/', {}, files))).toEqual(['a [1]', 'er']);
  });

  test('a glob may reach outside the folder of the file', async () => {
    const matrix = await load('', { config: 'ci/matrix.yml' }, { 'ci/matrix.yml': 'scenarios: ../examples/*' });
    expect(names(matrix)).toEqual(['basic', 'complete']);
  });

  test('tells folders of one name apart by their parents', async () => {
    const files = { 'a/x/basic/main.tf': '', 'b/x/basic/main.tf': '' };
    const matrix = await load('scenarios: [examples/*, "*/x/*", examples/*]', {}, files);
    expect(names(matrix)).toEqual(['examples/basic', 'complete', 'a/x/basic', 'b/x/basic']);
    const picked = await loadMatrix({ cwd: matrix.baseDir, scenarios: ['*basic'] });
    expect(names(picked)).toEqual(['examples/basic', 'a/x/basic', 'b/x/basic']);
  });

  test('a variable file may also lie beside matrix.yml', async () => {
    const matrix = await load('scenarios: { path: examples/basic, varFiles: all.tfvars }', {}, { 'all.tfvars': '' });
    expect(matrix.scenarios[0].varFiles).toEqual([join(matrix.baseDir, 'all.tfvars')]);
  });
});

describe('flags', () => {
  test('either tool replaces both lists everywhere', async () => {
    const { scenarios } = await load(FULL, { tofu: ['1.11.5'] });
    expect(scenarios.map(({ terraform, tofu }) => [texts(terraform), texts(tofu)])).toEqual([
      [[], ['1.11.5']],
      [[], ['1.11.5']],
    ]);
  });

  test("win over the file's providers and variables", async () => {
    const { baseDir, scenarios } = await load(FULL, {
      scenarios: ['full'],
      providers: { aws: ['2.70.0'] },
      providerModes: { null: 'real', '*': 'inferred' },
      vars: { name: 'flag' },
      varFiles: ['main.tf'],
    });
    expect(scenarios[0]).toMatchObject({
      providers: { aws: { versions: [{ text: '2.70.0' }], mode: 'inferred' }, null: { mode: 'real' } },
      flagVars: { name: 'flag' },
      varFiles: [join(baseDir, 'examples/complete/ci.tfvars'), join(baseDir, 'main.tf')],
    });
  });

  test.each([
    [{ terraform: ['0.10.8'] }, '--terraform: "0.10.8" is below 0.11.0'],
    [{ tofu: ['newest'] }, '--tofu: "newest" is not a version or a range'],
    [{ providers: { '*': ['1'] } }, "one provider's name"],
    [{ varFiles: ['no.tfvars'] }, '--var-file: no variable file "no.tfvars"'],
    [{ scenarios: ['basic', 'ful'] }, '"ful" matches no scenario. Did you mean "full"?'],
    [{ dirs: ['examples/docs'] }, '"examples/docs" has no Terraform files'],
    [{ dirs: ['main.tf'] }, 'is a file, not a folder'],
  ])('refuses %j', async (request, message) => {
    expect(await refusal(load(FULL, request))).toContain(message);
  });
});
