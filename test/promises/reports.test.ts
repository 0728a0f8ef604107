import { describe, expect, test } from 'vitest';
import {
  mergeReports,
  readReport,
  renderAnnotations,
  renderHtml,
  renderJobSummary,
  renderJunit,
  renderMarkdown,
  renderTable,
  renderTerminal,
} from '../../src/index.js';
import { BUILDS, fixture, stored, withoutProse } from './support.js';

const open = (path) => readReport(fixture(path));

/** The reports of whole runs. */
const WHOLE = [
  ...BUILDS.flatMap((build) => ['report', 'baseline', 'merged', 'compared'].map((name) => `${build}/${name}.json`)),
  '08f4655/proposal.json',
];
const PARTS = [...BUILDS.flatMap((build) => [1, 2].map((n) => `${build}/shard-${n}.json`)), '08f4655/incomplete.json'];

/** What was observed stays as it is, and no conclusion is lost. More findings may be drawn. */
function expectToHold(report, path) {
  const { findings, probes = [], ...rest } = withoutProse(stored(path));
  // In "locked", 0.1.0 blamed Terraform for a failure of the provider that the lock file chose.
  const corrected = findings.map((one) =>
    one.scenario === 'locked' && one.kind === 'too-loose' ? { ...one, kind: 'unsettled' } : one,
  );
  const pins = rest.pins.map((pin) => (pin.dir === 'locked' ? { ...pin, suggested: null } : pin));
  // A standing is drawn anew, by today's rule of what verifies a pin. But a pin that was wrong stays wrong.
  const isWrong = ({ standing }) => ['too-loose', 'invalid'].includes(standing);
  expect(report).toMatchObject({ ...rest, pins: pins.map((pin) => (isWrong(pin) ? pin : withoutAdvice(pin))) });
  expect(byId(report.probes ?? [])).toMatchObject(byId(probes));
  expect(report.findings).toEqual(expect.arrayContaining(corrected.map((finding) => expect.objectContaining(finding))));
}

const byId = (runs) => Object.fromEntries(runs.map((run) => [run.id, run]));
const withoutAdvice = ({ dir, subject, declared }) => ({ dir, subject, declared });

/** What is new in a report under `--only-new`, with every `--fail-on`. */
function newsIn(path, baseline) {
  const failOn = ['differences', 'hazards', 'warnings', 'changes'];
  const { changes, findings, exitCode } = mergeReports([open(path)], { baseline, onlyNew: true, failOn });
  const errors = findings.filter(({ severity }) => severity === 'error').map(({ kind }) => kind);
  return { path, changes: Object.values(changes).flat(), errors, exitCode };
}
const nothingNewIn = (path) => ({ path, changes: [], errors: [], exitCode: 0 });

function reword(report) {
  const reworded = (items = []) => items.map((item, index) => ({ ...item, message: `Other words ${index}.` }));
  return {
    ...report,
    findings: reworded(report.findings),
    hazards: reworded(report.hazards),
    scenarios: report.scenarios.map((scenario) => ({ ...scenario, hazards: reworded(scenario.hazards) })),
    upgrades: report.upgrades?.map((upgrade) => ({ ...upgrade, breaks: reworded(upgrade.breaks) })),
  };
}

test.each([...WHOLE, ...PARTS])('%s is read whole', (path) => {
  expect(open(path)).toMatchObject(stored(path));
});

test.each([...BUILDS.map((build) => `${build}/report.json`), '08f4655/proposal.json'])(
  '%s keeps its cells, probes, upgrades, pins, findings, differences and hazards when it is judged again',
  (path) => {
    const report = mergeReports([open(path)]);
    expectToHold(report, path);
    expect(report.cells.map(({ reason }) => reason)).toEqual(stored(path).cells.map(({ reason }) => reason));
  },
);

test.each(WHOLE)('%s serves as a baseline, with nothing new', (path) => {
  expect(newsIn(path, open(path))).toEqual(nothingNewIn(path));
});

test('a baseline whose findings, hazards and breaks are in other words still has nothing new', () => {
  expect(WHOLE.map((path) => newsIn(path, reword(open(path))))).toEqual(WHOLE.map(nothingNewIn));
});

describe.each(BUILDS)('of %s', (build) => {
  const own = (name) => open(`${build}/${name}.json`);

  test('shards merge as they did, in either order, and their plans are compared', () => {
    const shards = [own('shard-1'), own('shard-2')];
    expectToHold(mergeReports(shards), `${build}/merged.json`);
    expect(mergeReports(shards.toReversed()).cells).toEqual(mergeReports(shards).cells);
    expect(mergeReports(shards.toReversed()).differences).toMatchObject([
      { scenario: 'differs', address: 'output.quota' },
    ]);
  });

  test('a shard alone is incomplete', () => {
    const { findings, exitCode } = mergeReports([own('shard-2')]);
    const cells = own('shard-1').cells.map(({ id }) => id);
    expect([findings, exitCode]).toEqual([[expect.objectContaining({ kind: 'missing-shard', cells })], 3]);
  });

  test('a baseline gives the changes that it gave', () => {
    const compared = own({ '413294e': 'report', '08f4655': 'merged' }[build]);
    expectToHold(mergeReports([compared], { baseline: own('baseline'), onlyNew: true }), `${build}/compared.json`);
  });
});

const RENDERERS = Object.entries({
  renderTerminal: (report) => renderTerminal(report, { columns: 120, color: false, allPins: true }),
  renderAnnotations: (report) => renderAnnotations(report, { pathPrefix: '' }),
  renderJobSummary,
  renderMarkdown,
  renderHtml,
  renderJunit,
});

test.each(RENDERERS)('%s shows the error and the destroyed object of an old report', (_, render) => {
  for (const build of BUILDS) expect(render(open(`${build}/report.json`))).toContain('Unsupported argument');
  expect(render(open('08f4655/report.json'))).toContain('terraform_data.old');
});

test.each([...WHOLE, ...PARTS])('%s renders in every format, with no field missing', (path) => {
  const report = open(path);
  const texts = RENDERERS.filter(([name]) => name !== 'renderHtml').map(([, render]) => render(report));
  expect(texts.join('\n')).not.toMatch(/\bundefined\b|\bNaN\b|\[object Object\]/);
  for (const { version } of report.cells)
    for (const render of [renderTable, renderHtml]) expect(render(report)).toContain(version);
});
