import { expect, test } from 'vitest';
import { renderHtml, renderJunit, renderMarkdown, renderTerminal } from '../../src/index.js';
import { closingOf } from '../../src/report/summary/closing.js';
import { verdictOf } from '../../src/report/summary/verdict.js';
import {
  excluded,
  failing,
  greenReport,
  HAZARD,
  makeCell,
  makeFinding,
  makeScenario,
  mixedReport,
  provider,
  untested,
} from './fixtures.js';
import { markdownToHtml } from './readers.js';

const releases = { terraform: ['1.2.9', '1.3.0', '1.3.9', '1.15.5', '1.15.9'] };
const on = (...versions) => versions.map((version) => makeCell('vpc', version));
const latest = makeCell('vpc', '1.15.5', { latest: ['terraform'] });
const summaryOf = (fields) => {
  const report = greenReport({ releases, ...fields });
  return [verdictOf(report).meaning, ...closingOf(report)].join(' ');
};
const terminal = (report) => renderTerminal(report, { columns: 120, color: false, verbose: true });
const markdown = (report) => renderMarkdown(report, { verbose: true });

test.each([
  ['both ends passed', true, { cells: on('1.3.0', '1.15.9') }],
  ['the top is the newest that is available', true, { cells: [...on('1.3.0'), latest] }],
  ['the minimum version was not run', false, { cells: on('1.3.9', '1.15.9') }],
  ['the top was not run', false, { cells: on('1.3.0', '1.15.5') }],
  [
    'latest may be out of date',
    false,
    { cells: [...on('1.3.0'), latest], outages: [{ subject: 'terraform', selector: 'latest' }] },
  ],
  ['another module passed at the minimum version', false, { cells: [makeCell('other', '1.3.0'), latest] }],
  [
    'the minimum version passed with an excluded provider',
    false,
    { cells: [makeCell('vpc', '1.3.0', { pin: 'excludes', excludedBy: ['aws'] }), latest] },
  ],
  ['other shards may fail', false, { cells: on('1.3.0', '1.15.9'), shard: { index: 1, total: 2, cellIds: [] } }],
  ['the releases are not known', false, { cells: on('1.3.0', '1.15.9'), releases: {} }],
])('where %s, the pin is verified: %s', (_, isVerified, fields) => {
  expect(summaryOf(fields).includes('the Terraform pin is verified')).toBe(isVerified);
  expect(terminal(greenReport({ releases, ...fields })).includes('is verified on')).toBe(isVerified);
});

test('a pin with a hazard in its range is not said to be verified', () => {
  expect(summaryOf({ cells: on('1.3.0', '1.15.9'), hazards: [HAZARD] })).not.toContain('verified');
});

test('a range names its holes, and the steps are those that ran', () => {
  const cells = [
    ...on('1.3.9', '1.5.7', '1.9.8', '1.15.9'),
    makeCell('vpc', '1.10.0', { ...failing('x'), ...excluded }),
  ];
  expect(summaryOf({ cells, settings: { steps: ['init', 'validate'] } })).toBe(
    'Passed: vpc validates on 4 Terraform releases from 1.3.9 to 1.15.9 but not 1.10.0. Not tested: plan; apply (--apply); Terraform 1.3.0 (allowed by the pins).',
  );
});

test('it stays short for a large matrix', () => {
  const cells = Array.from({ length: 2000 }, (_, index) =>
    makeCell(`s${index % 50}`, `1.${Math.floor(index / 50)}.0`, {
      ...provider(`p${index % 9}`, `2.${index}.0`),
    }),
  );
  expect(summaryOf({ cells, pins: [] })).toMatch(/^.{0,260}6 more providers\. Not tested: apply \(--apply\)\.$/);
});

const probe = (asks, version, more) =>
  makeCell('vpc', '1.15.5', { ...provider('random', version), asks, of: latest.id, standsInFor: {}, ...more });

test.each([terminal, markdown, renderHtml, renderJunit])(
  'format %# tells the probes and what is not shown',
  (render) => {
    const probes = [
      probe('floor', '2.3.0', { standsInFor: { random: '2.0.0' } }),
      probe('blame', '3.0.0'),
      probe('floor', '1.0.0', untested('provider-unavailable', 'offline')),
    ];
    const text = render(
      greenReport({ cells: [makeCell('vpc', '1.15.5', provider('random', '3.9.0', 'real', false))], probes }),
    );
    for (const words of [
      'with random 2.3.0 and 3.9.0.',
      'Not tested: apply (--apply); the minimum version of random.',
      'random 2.3.0 was used instead of the minimum version 2.0.0',
      '1 extra run to find the version to blame',
      'minimum versions: vpc on random 1.0.0 with 1.15.5 (offline)',
    ])
      expect(text).toContain(words);
  },
);

test.each([
  ['error', 1, true],
  ['warning', 1, false],
  ['warning', 0, false],
])(
  'a failing minimum version whose finding is an %s, at exit code %i, is red in JUnit: %s',
  (severity, exitCode, isRed) => {
    const floor = probe('floor', '2.3.0', failing('No'));
    const findings = [makeFinding('too-loose', 'x', { severity, cells: [floor.id] })];
    expect(
      /<failure message="main.tf:7 No/.test(renderJunit(greenReport({ probes: [floor], findings, exitCode }))),
    ).toBe(isRed);
  },
);

const loose = (fields) => mixedReport({ changes: null, ...fields });
const broken = (...versions) => ({
  exitCode: 1,
  cells: versions.map((version) => makeCell('vpc', version, { ...failing('x'), blame: [] })),
  findings: [makeFinding('broken', 'x', { cells: versions.map((version) => `vpc/terraform@${version}`) })],
});
const NO_CHANGES = { newlyFailing: [], fixed: [], newlyReleased: [], newlyUntested: [] };

test.each([
  ['Passed: vpc plans on Terraform 1.3.9 and 1.15.5, and OpenTofu 1.11.5.', {}],
  [
    'Passed, but no version that the pins allow was tested.',
    { cells: [makeCell('a', '1.0.0', { ...failing('x'), ...excluded })] },
  ],
  [
    'Passed: every failure is an expected one.',
    { cells: [makeCell('a', '1.0.0', { ...failing('x'), expected: true })] },
  ],
  ['Passed: no failure is new since the baseline.', mixedReport({ exitCode: 0 })],
  ['Nothing is new since the baseline: 3 passed.', { changes: NO_CHANGES }],
  ['Nothing is new since the baseline, but its failures remain.', mixedReport({ changes: NO_CHANGES })],
  ['New since the baseline: required_version ">= 0.12" is too loose: 1.10.0 fails in user-data.', mixedReport()],
  [
    'The proposed pin ">= 1.0" is too loose: 1.10.0 fails in user-data.',
    loose({ settings: { proposed: { core: '>= 1.0', providers: {} } } }),
  ],
  ['Nothing pins Terraform, and 1.10.0 fails.', loose({ scenarios: [makeScenario('user-data', null)] })],
  ['A pin is malformed.', { exitCode: 1, findings: [makeFinding('malformed-pin', 'No such operator.')] }],
  ['The code fails on every version that was tried.', broken('1.3.9', '1.15.5')],
  ['The code fails on 1.3.9.', broken('1.3.9')],
  ['A failure is flaky: it does not happen on every run.', { exitCode: 1, findings: [makeFinding('flaky', 'x')] }],
  ['The code has a hazard that no plan shows.', loose({ findings: [], settings: { failOn: ['hazards'] } })],
  ['Incomplete: a shard is missing.', { exitCode: 3, findings: [makeFinding('missing-shard', 'Shard 2 is missing.')] }],
  ['Incomplete: nothing could be tested.', { exitCode: 3, cells: [] }],
  ['Incomplete: 2 of 14 runs could not be tested.', mixedReport({ exitCode: 3 })],
  ['Interrupted: these results are partial.', { exitCode: 130 }],
])('the first line reads "%s"', (verdict, fields) => {
  const report = greenReport(fields);
  expect(terminal(report).split('\n')[0].slice(2)).toBe(verdict);
  expect(markdownToHtml(renderMarkdown(report)).split('\n')[0]).toContain(markdownToHtml(verdict).slice(3, -5));
});

test('a step that no run got to is not tested, and no provider is said to have planned', () => {
  const cells = [makeCell('vpc', '1.9.8', { ...failing('No'), ...provider('aws', '5.0.0', 'mock', false) })];
  const steps = ['init', 'validate', 'plan', 'apply', 'replan', 'destroy'];
  const scenarios = [makeScenario('vpc', null, { steps })];
  const text = terminal(greenReport({ cells, scenarios, settings: { steps }, exitCode: 1 }));
  expect(text).toContain('Not tested: plan, apply, replan and destroy (no run got that far).');
  expect(text).not.toMatch(/Applied|planned by/i);
});
