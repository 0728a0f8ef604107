import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withCoverage } from '../../src/commands/coverage.js';
import { buildScenario } from '../../src/config/settings.js';
import { FIRST_VALUES } from '../../src/matrix/cell-job.js';
import { prepareScenario } from '../../src/matrix/prepare.js';
import { writeTree } from '../helpers/tree.js';

const release = { tool: 'terraform', version: '1.15.5' };
const runsOf = (plannedBlocks) => ({
  values: FIRST_VALUES,
  records: [{ job: { kind: 'cell', values: FIRST_VALUES }, phases: [{ release, commands: [], plannedBlocks }] }],
});

async function measure(files, { runs = runsOf([]), dir = '.', ...settings } = {}) {
  const baseDir = writeTree(files);
  const context = { baseDir, env: {}, fetcher: null, scanned: new Map(), fingerprints: new Map() };
  const scenario = { ...buildScenario('m', join(baseDir, dir), []), ...settings };
  return withCoverage([await prepareScenario(scenario, { ...context, hasSandbox: async () => false })], [runs])[0];
}

test('the sets of an exploration count, and only a block that was never planned keeps its error', async () => {
  const error = { severity: 'error', summary: 'No', detail: '', file: 'main.tf', line: 3 };
  const blockErrors = new Map(['b', 'c'].map((name) => [`.:terraform_data.${name}`, { ...error, trace: {} }]));
  const exploration = { sets: [runsOf(['.:terraform_data.b']), runsOf(undefined)], blockErrors };
  const { coverage, blocks } = await measure(
    { 'main.tf': ['a', 'b', 'c'].map((name) => `resource "terraform_data" "${name}" {}\n`).join('') },
    { runs: { ...runsOf(['.:terraform_data.a']), exploration } },
  );
  expect(coverage).toEqual({ planned: 2, declared: 3 });
  expect(blocks.map((block) => block.error)).toEqual([undefined, undefined, error]);
  expect(blocks.map(({ source }) => source)).toEqual([undefined, undefined, 'resource "terraform_data" "c" {}']);
});

const MODULE = `variable "create" { default = true }
variable "names" { default = [] }
variable "mode" { default = "all" }
variable "label" { default = "" }
locals { names = var.create ? var.names : [] }
resource "terraform_data" "a" {
  count = length(local.names)
  input = var.label
}
resource "terraform_data" "b" { count = var.mode == "all" && var.mode == "none" ? 1 : 0 }
`;
const example = (text) => ({ 'main.tf': MODULE, 'examples/a/main.tf': text });

test.each([
  ["a module's defaults", undefined, {}],
  ['create = false', true, { vars: { create: false } }],
  ['--var create=false', true, { flagVars: { create: 'false' } }],
  ['every variable of a count', true, { vars: { mode: 'none' } }],
  ['create = true beside an empty default', undefined, { vars: { create: true } }],
  ['a value that no count reads', undefined, { vars: { label: '' } }],
])('%s: switched off on purpose is %s', async (_, switchedOff, settings) => {
  expect((await measure({ 'main.tf': MODULE }, settings)).switchedOff).toBe(switchedOff);
});

test.each([
  ['its own code', true, 'module "a" {\n  source = "../.."\n  create = false\n}\n'],
  ['a generated value', undefined, 'variable "n" {}\nmodule "a" {\n  source = "../.."\n  count = var.n\n}\n'],
])('an example that %s switches off: on purpose is %s', async (_, switchedOff, text) => {
  expect((await measure(example(text), { dir: 'examples/a' })).switchedOff).toBe(switchedOff);
});

test('the source of a block has no secret, keeps its line numbers, and is cut', async () => {
  const main = `variable "key" { sensitive = true }
resource "terraform_data" "a" {
  # was canary-given
  input = { password = "canary-named", name = "shown" }
  token = <<EOT
canary-heredoc
EOT
  other = true ? { api_key = "canary-conditional" } : {}
  last = 1
${'  # more\n'.repeat(100)}}
resource "kubernetes_secret" "b" { data = { a = base64encode("canary-type") } }
`;
  const { blocks } = await measure({ 'main.tf': main }, { vars: { key: 'canary-given' } });
  const lines = blocks[0].source.split('\n');
  expect(blocks.map(({ source }) => source).join()).not.toContain('canary');
  expect([lines[2], lines[7], lines.length]).toEqual([
    '  input = { password = (sensitive), name = "shown" }',
    '  last = 1',
    60,
  ]);
});
