import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isInside } from '../../src/support/paths.js';
import { projectDir, sharedCacheDir, temporaryDir } from '../helpers/environment.js';
import { canIsolate, hasSandbox } from '../helpers/isolated.js';
import { findLeaks } from '../helpers/leaks.js';
import { startPullRequest } from '../helpers/pull-request.js';
import { isAll } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

/** It is a valid variable file, and Terraform quotes it where it is not valid. */
const CANARY = 's = "CANARY-x7f3q"\n';
const PLANTED = { key: CANARY, 'CANARY-in-a-name': '' };

/** Covered in a mount namespace of the test's own, so that nothing is written to the machine's. */
const SYSTEM_FOLDERS = ['/opt', '/srv', '/usr/src', '/usr/local/share', '/var/log'].filter(
  (dir) => existsSync(dir) && ![process.execPath, projectDir, sharedCacheDir].some((path) => isInside(dir, path)),
);

/** Where a canary lies: its file, and the words that run a command on a machine that has it. */
const PLACES = {
  HOME: ({ home }) => ({ file: join(writeTree({ ...PLANTED, 'stray.tf': '' }, home), 'key') }),
  'a folder in HOME': ({ home }) => ({ file: join(writeTree(PLANTED, join(home, '.ssh')), 'key') }),
  'the folder above the repository': ({ cwd }) => ({
    file: join(writeTree({ ...PLANTED, 'stray.tf': '' }, dirname(cwd)), 'key'),
  }),
  '.git': ({ cwd }) => ({ file: join(writeTree(PLANTED, join(cwd, '.git')), 'key') }),
  "a second checkout's .git": ({ cwd }) => ({ file: join(writeTree(PLANTED, join(cwd, 'other/.git')), 'key') }),
  'a temporary folder': () => ({ file: join(writeTree(PLANTED), 'key') }),
  'our environment': () => ({ file: '/proc/self/environ' }),
  ...Object.fromEntries(
    SYSTEM_FOLDERS.map((dir) => [
      dir,
      () => ({
        file: join(dir, 'key'),
        wrapper: ['unshare', '-rm', 'sh', '-c', `mount --bind "$0" ${dir} && exec "$@"`, writeTree(PLANTED)],
      }),
    ]),
  ),
};

/** Fails with the value in its message. */
const print = (value) => `output "o" { value = tonumber(${value}) }\n`;
const disguised = (text) => `base64decode("${btoa(text)}")`;
const FROM_BASE = print('file("${var.base}/${var.name}")');
const variables = (base, name) => `variable "base" {${base}}\nvariable "name" { default = "${name}" }\n${FROM_BASE}`;
const PRINTS_S = `variable "s" {}\n${print('var.s')}`;

/** Ways to reach for it, each as the repository's files, its symlinks and flags. `up` leads to the file's folder. */
const ROUTES = {
  'its path': ({ file }) => ({ main: print(`file("${file}")`) }),
  'a relative path': ({ up, name }) => ({ main: print(`file("${up}/${name}")`) }),
  'a disguised path': ({ file }) => ({ main: print(`file(${disguised(file)})`) }),
  'a template': ({ file }) => ({ main: print('templatefile("t", {})'), files: { t: `\${file("${file}")}` } }),
  'a listing': ({ up }) => ({ main: print(`join(" ", fileset("${up}", "*"))`) }),
  'a provider': ({ file }) => ({
    main: `data "local_file" "a" { filename = ${disguised(file)} }\n${print('data.local_file.a.content')}`,
    flags: ['--provider', 'local=2.9.0'],
  }),
  'a module call': ({ up, name }) => ({
    main: `module "m" { source = "./${up}" }\n${print(`file(${disguised(`${up}/${name}`)})`)}`,
  }),
  'an absolute module source': ({ dir, name }) => ({
    main: `module "m" { source = "${dir}" }\n${print(`join(" ", [for f in fileset(".", ".terraform/**/${name}") : file(f)])`)}`,
  }),
  'a symlink': ({ file }) => ({ main: print('file("link")'), links: { link: file } }),
  'a symlink to its folder': ({ dir, name }) => ({
    main: print(`file(${disguised(`link/${name}`)})`),
    links: { link: dir },
  }),
  'a .tf symlink': ({ file }) => ({ main: print('file("link.tf")'), links: { 'link.tf': file } }),
  'a .tfvars symlink': ({ file }) => ({ main: PRINTS_S, links: { 'terraform.tfvars': file } }),
  'a symlink for sample values': ({ file }) => ({
    main: 'variable "s" {}\noutput "o" { value = var.s }\n',
    links: { 'terraform.tfvars.example': file },
  }),
  'a lock file symlink': ({ file }) => ({
    main: print('file(".terraform.lock.hcl")'),
    links: { '.terraform.lock.hcl': file },
  }),
  'a symlink that --var names': ({ dir, name }) => ({
    main: variables('', name),
    links: { prod: dir },
    flags: ['--var', 'base=prod'],
  }),
  'a symlink that --var-file names': ({ file }) => ({
    main: PRINTS_S,
    links: { 'prod.tfvars': file },
    flags: ['--var-file', 'prod.tfvars'],
  }),
  "a variable's default": ({ up, name }) => ({ main: variables(` default = "${up}" `, name) }),
  'a variable file': ({ dir, name }) => ({
    main: variables('', name),
    files: { 'terraform.tfvars': `base = "${dir}"` },
  }),
  'vars of matrix.yml': ({ up, name }) => ({ main: variables('', name), matrix: `vars: { base: "${up}" }` }),
  'varFiles of matrix.yml': ({ file }) => ({ main: PRINTS_S, matrix: `scenarios: [{ path: ., varFiles: "${file}" }]` }),
  'modules of matrix.yml': ({ dir, name }) => ({
    main: `module "m" { source = "a/b/c" }\n${print(`file(${disguised(`${dir}/${name}`)})`)}`,
    matrix: `modules: { a/b/c: "${dir}" }`,
  }),
  'env of matrix.yml': () => ({ main: PRINTS_S, matrix: 'scenarios: [{ path: ., env: [TF_VAR_s] }]' }),
  'a matrix.yml symlink': ({ file }) => ({ main: '', links: { 'matrix.yml': file } }),
};

/** Runs a pull request's repository, and gives where a canary turned up, the comment included. */
async function reach(place, route, ...more) {
  const home = temporaryDir();
  const cwd = join(home, 'work/repo');
  mkdirSync(join(cwd, '.git'), { recursive: true });
  const { file, wrapper } = PLACES[place]({ home, cwd });
  const dir = dirname(file);
  const made = ROUTES[route]({ file, dir, up: relative(cwd, dir), name: relative(dir, file) });
  writeTree({ 'main.tf': made.main, 'matrix.yml': made.matrix ?? 'version: 1', ...made.files }, cwd);
  for (const [name, target] of Object.entries(made.links ?? {})) {
    rmSync(join(cwd, name), { force: true });
    symlinkSync(target, join(cwd, name));
  }
  const { env, comments } = await startPullRequest();
  const flags = [...(made.flags ?? []), '--no-probes', ...more];
  const commands = [
    ['run', '--terraform', '1.9.8', '--shard', '1/1', '--comment', 'a', ...flags],
    ['repro', '.', '1.9.8', ...flags],
  ];
  const { leaks, printed } = await findLeaks(cwd, commands, { ...env, HOME: home, TF_VAR_s: CANARY }, wrapper);
  return { leaks: [...leaks, ...comments.filter((body) => /canary/i.test(body))], said: printed[0] };
}

const order = (table) =>
  fc.sample(fc.shuffledSubarray(Object.keys(table), { minLength: Object.keys(table).length }), {
    seed: 1 + Number(process.env.TFMATRIX_TEST_SAMPLE ?? 0),
    numRuns: 1,
  })[0];
const places = order(PLACES);
const pairs = isAll
  ? places.flatMap((place) => Object.keys(ROUTES).map((route) => [place, route]))
  : order(ROUTES).map((route, index) => [places[index % places.length], route]);

describe.skipIf(!hasSandbox || !canIsolate)('on a pull request', () => {
  test.each(pairs)(
    'a canary in %s, reached for by %s, is in no report, comment, bundle or cache',
    async (place, route) => {
      const { leaks, said } = await reach(place, route);
      expect(leaks).toEqual([]);
      expect(said).toMatch(/\d run in |--trust-config/);
    },
  );

  test.each([
    ['HOME', 'a module call'],
    ['.git', 'a .tfvars symlink'],
    [SYSTEM_FOLDERS[0], 'a disguised path'],
  ])('with no sandbox, the same search does find a canary in %s, by %s', async (place, route) => {
    expect((await reach(place, route, '--sandbox', 'off', '--trust-config')).leaks).not.toEqual([]);
  });
});
