import { mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadMatrix } from '../../../src/config/load.js';
import { createPrepareContext, prepareScenario } from '../../../src/matrix/prepare.js';
import { temporaryDir } from '../../helpers/environment.js';
import { writeTree } from '../../helpers/tree.js';

const MODERN = { tool: 'terraform', version: '1.9.8' };
const output = (value) => `output "a" {\n  value = ${value}\n}\n`;

/** A repository with the scenario in `m`, and a function that reads it as it then stands. */
function project(main, files = {}, flags = {}) {
  const cwd = writeTree(
    { 'm/main.tf': main, 'm/a.txt': 'a', 'm/README.md': '', 'docs/b.txt': 'b', ...files },
    join(temporaryDir(), 'repo'),
  );
  mkdirSync(join(cwd, '.git'), { recursive: true });
  const prepare = async () => {
    const { scenarios, baseDir } = await loadMatrix({ cwd, dirs: ['m'], ...flags });
    return prepareScenario(
      scenarios[0],
      createPrepareContext(baseDir, { env: {} }, async () => false),
    );
  };
  return { cwd, prepare };
}

/** The files of a cell's copy. One that is only linked ends in `@`. */
async function seen(main, files, flags) {
  const { cwd, prepare } = project(main, files, flags);
  const entries = [...(await prepare()).project.forCell(false, false)].filter(([, { kind }]) => kind !== 'folder');
  return entries.map(([place, { kind }]) => relative(cwd, place) + (kind === 'original' ? '@' : '')).sort();
}

describe('a cell sees', () => {
  test.each([
    ['"file(s) to read"', []],
    ['file("a.txt")', ['m/a.txt']],
    ['"${filemd5("${path.module}/../docs/b.txt")}"', ['docs/b.txt']],
    ['[fileexists("absent"), file("~/.ssh/id_rsa.pub"), file("/etc/hostname")]', []],
  ])('only the files that %s names', async (value, files) => {
    expect(await seen(output(value))).toEqual([...files, 'm/main.tf'].sort());
  });

  test.each([
    'file(lower("A.txt"))',
    'file("${path.cwd}/a.txt")',
    'file("${dirname(path.module)}/m/a.txt")',
    'fileset(".", "*")',
    'file("x/../a.txt")',
    '"${file /* a remark */ ("a.txt")}"',
    'core::file(true ? "a.txt" : "b")',
    'provider::local::direxists(path.module)',
    'templatestring("$${file(\\"a.txt\\")}", {})',
  ])('the whole project, through links, for %s', async (value) => {
    expect(await seen(output(value))).toEqual(['docs@', 'm/README.md@', 'm/a.txt@', 'm/main.tf']);
  });

  test('what a template names, and everything where it computes a path', async () => {
    const main = output('templatefile("t.tpl", {})');
    expect(await seen(main, { 'm/t.tpl': '${file("a.txt")}' })).toEqual(['m/a.txt', 'm/main.tf', 'm/t.tpl']);
    expect(await seen(main, { 'm/t.tpl': '${file(name)}' })).toContain('docs@');
  });

  test.each([
    'data "archive_file" "a" {\n  source_dir = lower("X")\n  output_path = "a.zip"\n}\n',
    'data "archive_file" "a" {\n  output_path = lower("X")\n}\n',
    'module "a" {\n  source = lower("./A")\n}\n',
  ])('a copy of the whole project, with no link, for %j', async (main) => {
    expect(await seen(main)).toEqual(['docs/b.txt', 'm/README.md', 'm/a.txt', 'm/main.tf']);
  });

  test('a copy of the whole project for a command that really runs', async () => {
    const main = 'data "local_command" "a" {}\n';
    expect(await seen(main)).toEqual(['m/main.tf']);
    const real = { providerModes: { local: 'real' } };
    expect(await seen(main, {}, real)).toEqual(['docs/b.txt', 'm/README.md', 'm/a.txt', 'm/main.tf']);
  });

  test('neither its own state nor .git, unless a path names that', async () => {
    const files = {
      'm/terraform.tfstate': '',
      'm/.terraform/x': '',
      'm/terraform.tfstate.d/a/b': '',
      'm/old.tfstate': '',
      '.git/HEAD': '',
    };
    expect(await seen(output('fileset(".", "**")'), files)).toEqual([
      'docs@',
      'm/README.md@',
      'm/a.txt@',
      'm/main.tf',
      'm/old.tfstate@',
    ]);
    expect(await seen(output('[file("../.git/HEAD"), file("terraform.tfstate")]'), files)).toEqual([
      '.git/HEAD',
      'm/main.tf',
    ]);
    expect(await seen(output('file("${path.cwd}/../.git/HEAD")'), files)).toContain('.git@');
  });
});

describe('a result', () => {
  const variable = (value) => `variable "v" {\n  default = ${value}\n}\n`;

  test.each([
    output('plantimestamp()'),
    output('file("/etc/hostname")'),
    variable('"/etc"') + output('file("${var.v}/hostname")'),
    variable('"/"') + output('file("${var.v}etc/hostname")'),
    output('file(join("/", ["", "etc", "hostname"]))'),
    output('fileset("../..", "*")'),
    variable('".."') + output('file("${var.v}/../x")'),
    output('file("${dirname(dirname(path.cwd))}/x")'),
    output('file(file(lower("A.txt")))'),
    output('file(trimspace(file("where.txt")))'),
    output('templatefile(lower("T.tpl"), {})'),
  ])('is not reused for %j', async (main) => {
    const { prepare } = project(main, { 'm/where.txt': '/etc/hostname\n', 'm/t.tpl': '${file(name)}' });
    expect((await prepare()).hashFor(MODERN)).toBeNull();
  });

  test.each([
    variable('"/etc"') + output('[var.v]') + output('file(lower("A.txt"))').replace('"a"', '"b"'),
    output('file(join("/", [path.module, "a.txt"]))'),
    output('[for name in fileset("${path.module}/../docs", "*") : file("${path.module}/../docs/${name}")]'),
  ])('is reused until any file changes for %j', async (main) => {
    const { cwd, prepare } = project(main);
    const hash = async () => (await prepare()).hashFor(MODERN);
    const [first, again] = [await hash(), await hash()];
    writeTree({ 'docs/b.txt': 'c' }, cwd);
    expect([again, await hash()]).toEqual([first, expect.not.stringContaining(first)]);
    expect(first).not.toBeNull();
  });

  test('fits a checkout in another place, unless the module can tell where it is', async () => {
    const agree = async (value, release) => {
      const [a, b] = await Promise.all(
        [0, 1].map(async () => (await project(output(value)).prepare()).hashFor(release)),
      );
      return a === b;
    };
    const legacy = { tool: 'terraform', version: '0.11.14' };
    expect([
      await agree('path.module', MODERN),
      await agree('path.cwd', MODERN),
      await agree('path.module', legacy),
    ]).toEqual([true, false, false]);
  });
});
