import { beforeAll, describe, expect, test } from 'vitest';
import { isOnOffer } from '../helpers/binaries.js';
import { cliJson } from '../helpers/cli.js';
import { testSource } from '../helpers/environment.js';
import { casesDir, RECORDED, RELEASED, SOURCE_BUILDS } from '../helpers/recorded.js';
import { isAll } from '../helpers/sample.js';

const names = Object.keys(RELEASED);
const SUBSET = ['terraform@0.11.14', 'terraform@0.12.31', 'terraform@1.9.8', 'terraform@1.10.0', 'tofu@1.11.5'];
const released = isAll ? Object.keys(RELEASED[names[0]]) : SUBSET;

async function runCases(binaries, scenarios, ...flags) {
  const providers = ['--provider', 'null=2.1.2', '--provider', 'random=2.2.1'];
  const releases = binaries.map((binary) => binary.split('@')).flatMap(([tool, version]) => [`--${tool}`, version]);
  const { report } = await cliJson(['run', ...scenarios, ...releases, ...providers, ...flags], { cwd: casesDir });
  return report;
}
const byBinary = (cells, name, pick) =>
  Object.fromEntries(
    cells.filter((cell) => cell.scenario === name).map((cell) => [`${cell.tool}@${cell.version}`, pick(cell)]),
  );
const recorded = (binaries, name, pick) =>
  Object.fromEntries(binaries.map((binary) => [binary, pick(RECORDED[name][binary])]));

/** Runs every case on those of the binaries that the source has, and tests each result. */
function checkResults(wanted) {
  const run = { binaries: [], report: { cells: [], differences: [] } };
  beforeAll(async () => {
    for (const binary of wanted) if (await isOnOffer(binary)) run.binaries.push(binary);
    if (run.binaries.length > 0) run.report = await runCases(run.binaries, names, '--keep-pins');
  }, 3_600_000);

  test.for(names)('%s gets the recorded result and step', (name, { skip }) => {
    skip(run.binaries.length === 0, `${testSource} has no ${wanted.join(', ')}`);
    const found = byBinary(run.report.cells, name, ({ status, step }) => [status, step]);
    expect(found).toEqual(recorded(run.binaries, name, ({ result, step }) => [result, step ?? 'plan']));
  });
  return run;
}

describe('with --keep-pins', () => {
  const run = checkResults(released);

  test('no release is left out', () => {
    expect(run.binaries).toEqual(released);
  });

  test('the cases whose outputs differ are reported, and no others', () => {
    const differing = names.filter((name) => {
      // An output that is unknown at plan was recorded as absent, and matches anything.
      const outputs = Object.values(recorded(released, name, ({ outputs = {} }) => outputs)).filter(
        (values) => Object.keys(values).length > 0,
      );
      return new Set(outputs.map((values) => JSON.stringify(values))).size > 1;
    });
    expect(differing).toEqual(expect.arrayContaining(['yamldecode-underscore-number', 'tofu-file-shadows-tf']));
    expect([...new Set(run.report.differences.map(({ scenario }) => scenario))].sort()).toEqual(differing.sort());
  });
});

describe.each(Object.keys(SOURCE_BUILDS[names[0]]))('%s, recorded from a build of its source', (binary) => {
  checkResults([binary]);
});

test('with pins lifted, each cell passes and its pin agrees with what that binary did with the pin', async () => {
  const pinned = names.filter((name) => name.includes('required-version'));
  const { cells } = await runCases(released, pinned);
  expect(pinned).toHaveLength(3);
  for (const name of pinned) {
    expect(byBinary(cells, name, ({ status, pin }) => [status, pin])).toEqual(
      recorded(released, name, ({ result }) => ['pass', result === 'pass' ? 'allows' : 'excludes']),
    );
  }
});
