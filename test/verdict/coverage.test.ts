import { describe, expect, test } from 'vitest';
import { mergeReports, renderHtml, renderJunit, renderLcov, renderMarkdown, renderTable } from '../../src/index.js';
import { closingOf } from '../../src/report/summary/closing.js';
import { verdictOf } from '../../src/report/summary/verdict.js';
import { conclude } from '../../src/verdict/conclude.js';
import { describeCoverage } from '../../src/verdict/coverage.js';
import { cell, folder, observe, scenario, untested } from './fixtures.js';

const block = (name, planned, more = {}) => {
  const line = name.charCodeAt(0) * 2 - 193;
  const place = { dir: 'm', file: 'm/main.tf', line, endLine: line + 1 };
  return { ...place, address: `null_resource.${name}`, planned, tested: false, ...more };
};
const withBlocks = (blocks, { name = 'm', hasPlan = true, ...more } = {}) =>
  scenario(name, [folder('m', ['>= 1.5.7'])], {
    declaresResources: true,
    ...describeCoverage(blocks, hasPlan),
    ...more,
  });
const passes = (resources, name = 'm') =>
  ['1.5.7', '1.15.5'].map((version) => cell(name, version, 'pass', { resources, latest: ['terraform'] }));
const lastLines = (report) => [verdictOf(report).meaning, ...closingOf(report)].join(' ');
const renderVerbose = (report) => renderMarkdown(report, { verbose: true });
const findings = (report) => report.findings.map(({ kind, severity }) => `${kind} ${severity}`);
const half = [block('a', true), block('b', false)];
const shardOf = (index, blocks, resources, settings) => {
  const cells = passes(resources);
  const shard = { index, total: 2, cellIds: cells.map(({ id }) => id) };
  return conclude(observe([withBlocks(blocks)], [cells[index - 1]], { shard, settings }));
};

test('a verified pin is told with its coverage, and every format names what was not planned', () => {
  const error = { severity: 'error', summary: 'Unsupported attribute', detail: '', file: 'm/main.tf', line: 4 };
  const report = conclude(observe([withBlocks([half[0], block('b', false, { error })])], passes(1)));
  expect(lastLines(report)).toContain(
    'Planned 1 of 2 resource blocks (not null_resource.b), on which the Terraform pin is verified.',
  );
  expect(renderMarkdown(report)).toContain('--verbose also shows 1 resource block error.');
  expect(renderVerbose(report)).toContain('is verified on 1.5.7 and 1.15.5, with 1 of 2 resource blocks planned');
  expect(renderTable(report)).toContain('Planned 1 of 2 resource blocks.');
  for (const render of [renderVerbose, renderHtml, renderJunit])
    expect(render(report)).toMatch(/Not planned: null\\?_resource\.b.*Unsupported attribute/s);
});

test('examples of one module add up, and remote blocks count only where there are no others', () => {
  const remote = block('c', false, { dir: 'x/y/z', remote: true });
  const other = withBlocks([block('a', false), block('b', true), remote], { name: 'other' });
  const report = conclude(observe([withBlocks(half), other], [...passes(1), ...passes(1, 'other')]));
  expect(lastLines(report)).toContain('Planned 2 of 2 resource blocks');
  expect([other.coverage, withBlocks([remote]).coverage]).toEqual([
    { planned: 1, declared: 2 },
    { planned: 0, declared: 1 },
  ]);
});

describe('a scenario that plans nothing', () => {
  const off = [block('a', false)];

  test('is untested, and supports no pin', () => {
    const report = conclude(observe([withBlocks(off)], passes(0)));
    expect([report.exitCode, verdictOf(report).meaning]).toEqual([3, 'Incomplete: no resource was planned.']);
    expect(report.pins).toMatchObject([{ standing: 'no-evidence', suggested: null }]);
    expect(renderJunit(report)).toMatch(/<error message="m: It declares resources/);
  });

  test('passes with a warning where the user switched it off, but verifies no pin', () => {
    const report = conclude(observe([withBlocks(off, { switchedOff: true })], passes(0)));
    expect([report.exitCode, findings(report)]).toEqual([0, ['no-resources warning']]);
    expect(renderMarkdown(report)).toContain('so none was tested');
    expect(renderVerbose(report)).not.toMatch(/(is|are) verified/);
  });

  test.each([
    ['its tests reach a block', [block('a', false, { tested: true })], 0],
    ['a remote module plans some', off, 3],
    ['other inputs plan a block', half, 0],
  ])('is tested where %s', (_, blocks, resources) => {
    expect(conclude(observe([withBlocks(blocks)], passes(resources)))).toMatchObject({ exitCode: 0, findings: [] });
  });

  test("does not verify a pin's end for another scenario", () => {
    const scenarios = [withBlocks(off), withBlocks(half, { name: 'other' })];
    const markdown = renderVerbose(conclude(observe(scenarios, [...passes(0), passes(1, 'other')[1]])));
    expect(markdown).toContain('it also allows 1.5.7, on which nothing passed');
  });

  test('is untested in a shard too, and judged again on the union', () => {
    const first = shardOf(1, off, 0);
    expect([first.exitCode, findings(first)]).toEqual([3, ['no-resources error']]);
    expect(mergeReports([first, shardOf(2, off, 0)]).exitCode).toBe(3);
    expect(mergeReports([first, shardOf(2, [block('a', true)], 1)])).toMatchObject({ exitCode: 0, findings: [] });
  });

  test('is old news under --only-new, and the report says so', () => {
    const baseline = conclude(observe([withBlocks(off)], passes(0)));
    const report = mergeReports([baseline], { baseline, onlyNew: true });
    expect([report.exitCode, renderMarkdown(report)]).toEqual([
      0,
      expect.stringMatching(/Nothing is new.*1 known problem/s),
    ]);
  });
});

describe('--min-coverage', () => {
  const judge = (minCoverage, blocks = half) =>
    conclude(observe([withBlocks(blocks)], passes(1), { settings: { minCoverage } }));

  test('fails below the minimum, and counts what the tests reached', () => {
    expect([50, 50.1].map((minimum) => judge(minimum).exitCode)).toEqual([0, 1]);
    expect(judge(60).findings[0].message).toBe('Coverage is 50% (1 of 2 resource blocks), below --min-coverage 60.');
    expect(judge(100, [half[0], block('b', false, { tested: true })]).exitCode).toBe(0);
  });

  test('judges the union of the shards, and never one of them', () => {
    const first = shardOf(1, half, 1, { minCoverage: 100 });
    const rest = shardOf(2, [block('a', false), block('b', true)], 1);
    expect([first.exitCode, mergeReports([first]).exitCode]).toEqual([0, 3]);
    expect(mergeReports([first, shardOf(2, half, 1)]).exitCode).toBe(1);
    expect(mergeReports([first, rest])).toMatchObject({ exitCode: 0, scenarios: [{ coverage: { planned: 2 } }] });
  });

  test('does not turn trouble of ours into a failure', () => {
    const unplanned = withBlocks([block('a', false)], { hasPlan: false });
    const cells = [untested('m', '1.5.7', 'download')];
    expect(conclude(observe([unplanned], cells, { settings: { minCoverage: 50 } })).exitCode).toBe(3);
  });

  test('under --only-new, fails only for a block that is newly unreached', () => {
    const options = { baseline: judge(90), onlyNew: true };
    const reports = [judge(90), judge(90, [...half, block('c', false)])];
    expect(reports.map((report) => mergeReports([report], options).exitCode)).toEqual([0, 1]);
  });

  test('refuses a bad value, and a report that has no coverage', () => {
    for (const minCoverage of [-1, 101, Number.NaN])
      expect(() => mergeReports([judge(0)], { minCoverage })).toThrow('from 0 to 100');
    const old = conclude(observe([scenario('m')], passes(1)));
    expect(() => mergeReports([old], { minCoverage: 1 })).toThrow('measures coverage');
  });
});

test('LCOV has a function for each block, with paths from the top of the repository', () => {
  const report = conclude(observe([withBlocks(half)], passes(1)));
  expect(renderLcov({ ...report, origin: { folder: 'infra' } }).replaceAll('\n', ' ')).toBe(
    'TN: SF:infra/m/main.tf FN:1,null_resource.a FN:3,null_resource.b FNDA:1,null_resource.a FNDA:0,null_resource.b ' +
      'FNF:2 FNH:1 DA:1,1 DA:2,1 DA:3,0 DA:4,0 LF:4 LH:2 end_of_record ',
  );
});
