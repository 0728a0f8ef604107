import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { errorsIn, isFailure } from '../../../src/verdict/status.js';
import { ADDED_FUNCTIONS } from '../../../src/verdict/why/changes/functions.js';
import { CHANGES } from '../../../src/verdict/why/changes/table.js';
import { explainError, explainingLine } from '../../../src/verdict/why/explain.js';
import { findChanges, measureBoundary } from '../../../src/verdict/why/find-change.js';
import { failingRangeOf } from '../../../src/verdict/why/ranges.js';
import { cliJson } from '../../helpers/cli.js';
import { release } from '../../helpers/releases.js';
import { isAll } from '../../helpers/sample.js';
import { writeTree } from '../../helpers/tree.js';
import { cell } from '../fixtures.js';
import { CALLS, EXAMPLES, expecting, output, variable } from './examples.js';

const RELEASES =
  '0.12.31 0.13.7 1.3.9 1.5.7 1.7.5 1.8.5 1.9.8 1.10.0 1.11.2 1.13.5 1.14.9 1.15.5 tofu@1.9.1 tofu@1.11.5'.split(' ');

const examples = EXAMPLES.map((example, index) => ({ ...example, name: `${example.id}-${index}` }));
const changeOf = (id) => CHANGES.find((change) => change.id === id);

const callLines = Object.entries(CALLS).map(([name, [args]]) => `${name} = ${name}(${args})`);
const rewrittenCalls = ADDED_FUNCTIONS.flatMap(({ name, instead }) =>
  CALLS[name].slice(1).map(([words, value]) => [instead.replace(/[A-Z]{4,}/g, (word) => words[word]), value]),
);

const NO_NUMBER = variable('type = number', 'default = null');
/** True before Terraform 1.10, whose YAML no longer takes underscores in a number. */
const IS_OLD = 'yamldecode("1_000") == 1000';

const scenarios = [
  ...examples.flatMap(({ name, code, rewrite, fails, passes, apply }) => [
    { name, code, releases: [...fails, ...passes, ...(isAll ? RELEASES : [])], apply },
    ...(rewrite ? [{ name: `${name}-rewritten`, code: rewrite, releases: [fails[0], passes[0]], apply }] : []),
  ]),
  { name: 'functions', code: `locals {\n${callLines.join('\n')}\ntext = "a"\n}\n`, releases: RELEASES },
  {
    name: 'functions-rewritten',
    code: rewrittenCalls.map((pair, index) => expecting(...pair).replace('"a"', `"a${index}"`)).join(''),
    releases: ['0.13.7', '1.5.7'],
  },
  {
    name: 'other-boundary',
    code: NO_NUMBER + output(`(${IS_OLD} ? var.a : 1) > 0 || var.a == 1`),
    releases: ['1.9.8', '1.11.2', '1.13.5'],
  },
  { name: 'no-operator', code: NO_NUMBER + output(`(${IS_OLD} ? var.a : 1) > 0`), releases: ['1.9.8', '1.13.5'] },
  { name: 'no-boundary', code: NO_NUMBER + output('var.a != null || var.a > 0'), releases: ['1.11.2', '1.13.5'] },
];

let cells = [];
const runsOf = (name) => cells.filter(({ scenario }) => scenario === name);
const labelOf = ({ tool, version }) => (tool === 'tofu' ? `tofu@${version}` : version);
const runAt = (name, at) => runsOf(name).find((run) => labelOf(run) === at);
const outcomeOf = (run) =>
  [run.status, run.reason?.message, ...errorsIn(run).map(({ summary }) => summary)].join(' ').trim();

beforeAll(async () => {
  const versionsOf = (releases, tool) =>
    [...new Set(releases)].map(release).flatMap((some) => (some.tool === tool ? some.version : []));
  const files = scenarios.flatMap(({ name, code }) =>
    Object.entries(typeof code === 'string' ? { 'main.tf': code } : code).map(([path, text]) => [
      `${name}/${path}`,
      text,
    ]),
  );
  const matrix = {
    version: 1,
    scenarios: scenarios.map(({ name, releases, apply }) => ({
      path: name,
      terraform: versionsOf(releases, 'terraform'),
      tofu: versionsOf(releases, 'tofu'),
      apply,
    })),
  };
  const cwd = mkdtempSync(join(tmpdir(), 'tfm-test-'));
  writeTree({ ...Object.fromEntries(files), 'matrix.yml': JSON.stringify(matrix) }, cwd);
  cells = (await cliJson(['run', '--no-probes'], { cwd })).report.cells;
  return () => rmSync(cwd, { recursive: true });
}, 3_600_000);

test('every change has an example, and every fix a rewrite', () => {
  const tested = [...examples.map(({ id }) => id), ...Object.keys(CALLS).map((name) => `function-${name}`)];
  expect([...new Set(tested)].sort()).toEqual(CHANGES.map(({ id }) => id).sort());
  const rewritten = [
    ...examples.filter(({ rewrite }) => rewrite).map(({ id }) => id),
    ...Object.keys(CALLS).flatMap((name) => (CALLS[name].length > 1 ? `function-${name}` : [])),
  ];
  expect([...new Set(rewritten)].sort()).toEqual(CHANGES.flatMap(({ id, fix }) => (fix ? id : [])).sort());
});

describe.each(examples)('$name', ({ id, name, fails, passes, rewrite }) => {
  test('fails on one side, with its explanation, and passes on the other', () => {
    expect(passes.map((at) => outcomeOf(runAt(name, at)))).toEqual(passes.map(() => 'pass'));
    // Where no binary lies on the other side, only the error is checked against a real one.
    const runs = passes.length > 0 ? runsOf(name) : [...runsOf(name), cell(name, '1.2.9')];
    for (const failure of fails.map((at) => runAt(name, at))) {
      expect(isFailure(failure), outcomeOf(failure)).toBe(true);
      const { why, source } = explainError(errorsIn(failure)[0], failure, runs) ?? {};
      expect(why, `${labelOf(failure)}: ${outcomeOf(failure)}`).toContain(`, ${changeOf(id).what}.`);
      expect(source).toMatch(/^https:\/\//);
    }
  });

  if (!rewrite) return;
  test('its rewrite passes on both sides', () => {
    expect(runsOf(`${name}-rewritten`).map(outcomeOf)).toEqual(['pass', 'pass']);
  });
});

test.each(RELEASES)('%s lacks just the functions that the table says, and each is explained', (at) => {
  const run = runAt('functions', at);
  const lacking = Object.keys(CALLS)
    .map((name) => `function-${name}`)
    .filter((id) => failingRangeOf(changeOf(id), run));
  const unknown = errorsIn(run).filter(({ summary }) => summary === 'Call to unknown function');
  const explained = unknown.map((error) => findChanges(error, measureBoundary(error, run, runsOf('functions')))[0]?.id);
  expect(explained).toEqual(lacking);
});

test('the rewrites of functions give the right values on both sides', () => {
  expect(runsOf('functions-rewritten').map(outcomeOf)).toEqual(['pass', 'pass']);
});

test.each([
  ['other-boundary', '1.9.8', ['fail', 'pass', 'pass']],
  ['no-operator', '1.9.8', ['fail', 'pass']],
  ['no-boundary', '1.11.2', ['fail', 'fail']],
])('the error of short-circuiting is not explained in %s', (name, at, statuses) => {
  const failure = runAt(name, at);
  const [error] = errorsIn(failure);
  expect([explainingLine(error), runsOf(name).map(({ status }) => status)]).toEqual([
    'argument must not be null',
    statuses,
  ]);
  expect(explainError(error, failure, runsOf(name))).toBeNull();
});

test('sub-module-pins gives the scp line and the change of 1.1, though its pin excludes the failures', async () => {
  const { report } = await cliJson(['run', '--scenario', 'sub-module-pins*', '--terraform', '0.13.7,1.3.9']);
  const failure = report.cells.find(isFailure);
  const [error] = errorsIn(failure);
  expect([failure.pin, explainingLine(error)]).toEqual(['excludes', 'scp: $HOME/.ssh: No such file or directory']);
  expect(explainError(error, failure, [...report.cells, ...report.probes])).toMatchObject({
    why: "From Terraform 1.1, uploads do not expand ~ or $HOME. The host was tfmatrix's stand-in SSH server.",
    fix: 'Use a relative path, which starts in the home folder',
  });
});

test("each of a provider's deprecation warnings is the fix for its own line", async () => {
  const cwd = writeTree({
    'main.tf': `
resource "aws_eip" "a" { vpc = true }
resource "aws_eip" "b" { vpc = true }
resource "aws_flow_log" "a" {
  log_group_name = "a"
  vpc_id         = "vpc-12345678"
  traffic_type   = "ALL"
}
resource "aws_launch_template" "a" {
  elastic_gpu_specifications { type = "eg1.medium" }
}
resource "aws_simpledb_domain" "a" { name = "abc" }
`,
  });
  const flags = ['--terraform', '1.15.5', '--provider', 'aws=5.100.0,6.46.0', '--no-probes'];
  const { report } = await cliJson(['run', '.', ...flags], { cwd });
  const failure = report.cells.find(isFailure);
  expect(errorsIn(failure).map((error) => explainError(error, failure, report.cells)?.fix)).toEqual(
    [
      'Use domain instead',
      'Use domain instead',
      'Use log_destination instead',
      'AWS no longer supports the Elastic Graphics service',
      'Use Amazon DynamoDB instead',
    ].map((advice) => `${advice} (aws 5.100.0's deprecation warning)`),
  );
});
