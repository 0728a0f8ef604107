import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { run } from '../../src/index.js';
import { runBare } from '../helpers/bare.js';
import { cliEnvironment } from '../helpers/cli.js';
import { temporaryDir } from '../helpers/environment.js';
import { isAll, sample } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

/** Folders that hold an `n.txt`, as seen from repo/envs/app. `linked` is a symlink, and the last is outside the project. */
const PLACES = ['.', 'data', 'data/deep', '..', '../../shared', '../../shared/deep', 'linked', '../../../outside'];

/** Ways to get at the text of `n.txt` in a place, as an expression and the files that it needs. `top` is the project's absolute path. */
const WAYS = {
  literal: (dir) => [`file("${dir}/n.txt")`],
  'path.module': (dir) => [`file("\${path.module}/${dir}/n.txt")`],
  'path.cwd': (dir) => [`file("\${path.cwd}/${dir}/n.txt")`],
  dirname: (dir) => [`file("\${dirname(abspath(path.root))}/app/${dir}/n.txt")`],
  absolute: (dir, top) => [`file("${join(top, 'envs/app', dir)}/n.txt")`],
  'absolute variable': (dir, top) => [
    'file("${var.dir}/n.txt")',
    { 'terraform.tfvars': `dir = "${join(top, 'envs/app', dir)}"\n` },
  ],
  variable: (dir) => ['file("${var.dir}/n.txt")', { 'terraform.tfvars': `dir = "${dir}"\n` }],
  joined: (dir) => [`file(join("/", ${JSON.stringify([...dir.split('/'), 'n.txt'])}))`],
  formatted: (dir) => [`file(format("%s/%s.txt", "${dir}", lower("N")))`],
  'in a loop': (dir) => [`[for name in ["n"] : file("${dir}/\${name}.txt")][0]`],
  fileset: (dir) => [`join("", ["0"], [for name in fileset("${dir}", "*.txt") : file("${dir}/\${name}")])`],
  'deep fileset': (dir) => [
    `length(fileset("${dir}", "**/n.txt")) == length(fileset("${dir}", "**/*.txt")) ? "1" : "x"`,
  ],
  fileexists: (dir) => [`fileexists("${dir}/extra.txt") ? "x" : "1"`],
  filemd5: (dir) => [`filemd5("${dir}/n.txt") == md5("1") ? "1" : "x"`],
  try: (dir) => [`try(file("${dir}/extra.txt"), "1")`],
  template: (dir) => ['templatefile("t.tpl", {})', { 't.tpl': `\${file("${dir}/n.txt")}` }],
  'template variable': (dir) => [`templatefile("t.tpl", { dir = "${dir}" })`, { 't.tpl': '${file("${dir}/n.txt")}' }],
  'computed template': (dir) => ['templatefile("${lower("T")}.tpl", {})', { 't.tpl': `\${file("${dir}/n.txt")}` }],
  'data file': (dir) => [
    'file(jsondecode(file("where.json")).path)',
    { 'where.json': JSON.stringify({ path: `${dir}/n.txt` }) },
  ],
  'JSON syntax': (dir) => ['local.n', { 'n.tf.json': JSON.stringify({ locals: { n: `\${file("${dir}/n.txt")}` } }) }],
  'child module': (dir) => [
    'module.part.n',
    {
      'part.tf': 'module "part" { source = "./part" }\n',
      'part/main.tf': `output "n" { value = file("\${path.module}/../${dir}/n.txt") }\n`,
    },
  ],
  'handed to a child': (dir) => [
    'module.part.n',
    {
      'part.tf': `module "part" {\n  source = "./part"\n  dir = "${dir}"\n}\n`,
      'part/main.tf': 'variable "dir" {}\noutput "n" { value = file("${var.dir}/n.txt") }\n',
    },
  ],
};

const CHANGES = {
  spoil: (dir) => writeTree({ 'n.txt': 'x' }, dir),
  mend: (dir) => writeTree({ 'n.txt': '1' }, dir),
  add: (dir) => writeTree({ 'extra.txt': 'x' }, dir),
  'add a README': (dir) => writeTree({ 'README.md': 'x' }, dir),
};

const place = fc.constantFrom(...PLACES);
// Most changes hit the place that is read.
const change = fc.record({ kind: fc.constantFrom(...Object.keys(CHANGES)), at: fc.option(place, { freq: 2 }) });
const release = fc.constantFrom(['terraform', '0.13.7'], ['terraform', '1.9.8'], ['tofu', '1.11.5']);

function writeProject(way, dir) {
  const top = join(temporaryDir(), 'repo');
  const app = join(top, 'envs/app');
  const [expression, files = {}] = WAYS[way](dir, top);
  writeTree(
    {
      ...files,
      'main.tf': `# ${top}\nvariable "dir" { default = "" }\noutput "n" { value = tonumber(${expression}) }\n`,
    },
    app,
  );
  for (const made of ['.git', 'elsewhere']) mkdirSync(join(top, made));
  symlinkSync('../../elsewhere', join(app, 'linked'));
  for (const some of PLACES) CHANGES.mend(join(app, some));
  return { top, app };
}

test.each(sample(Object.keys(WAYS)))(
  'a file that is read by %s gives what the bare binary gives, cached or not',
  async (way) => {
    const property = fc.asyncProperty(
      place,
      release,
      fc.array(change, { minLength: 2, maxLength: 2 }),
      async (dir, [tool, version], changes) => {
        const { top, app } = writeProject(way, dir);
        const turning = /exists|try|deep/.test(way) ? 'add' : 'spoil';
        // The sandbox hides what lies outside the project, and such a read is then untested.
        const sandbox = dir.endsWith('outside') ? 'off' : undefined;
        const results = [];
        for (const { kind, at } of [{ kind: 'mend' }, changes[0], { kind: turning }, changes[1]]) {
          CHANGES[kind](join(app, at ?? dir));
          const {
            cells: [cell],
          } = await run({ cwd: top, dirs: ['envs/app'], [tool]: [version], sandbox, env: cliEnvironment() });
          results.push(await runBare(tool, version, app));
          rmSync(join(app, '.terraform'), { recursive: true, force: true });
          expect([kind, at, cell.status === 'pass' ? 'pass' : `${cell.status} at ${cell.step}`]).toEqual([
            kind,
            at,
            results.at(-1),
          ]);
        }
        expect([results[0], results[2]]).toEqual(['pass', expect.stringMatching(/^fail/)]);
      },
    );
    const seed = 20261229 + Object.keys(WAYS).indexOf(way);
    await fc.assert(property, { seed, numRuns: isAll ? 8 : 1, endOnFailure: true });
  },
);
