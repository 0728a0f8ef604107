import { expect, test } from 'vitest';
import { renderHtml, renderJunit, renderMarkdown, renderTerminal } from '../../src/index.js';
import { verdictOf } from '../../src/report/summary/verdict.js';
import { excluded, failing, greenReport, HAZARD, makeCell, makeFinding, provider, untested } from './fixtures.js';

const releases = { terraform: ['1.2.9', '1.3.0', '1.3.9', '1.15.5', '1.15.9'] };
const on = (...versions) => versions.map((version) => makeCell('vpc', version));
const latest = makeCell('vpc', '1.15.5', { latest: ['terraform'] });
const lastLine = (fields) => {
  const { meaning, notes } = verdictOf(greenReport({ releases, ...fields }));
  return [meaning, ...notes].join(' ');
};
const terminal = (report) => renderTerminal(report, { columns: 120, color: false, allPins: true });

test.each([
  ['both ends passed', true, { cells: on('1.3.0', '1.15.9') }],
  ['the top is the newest that can be had', true, { cells: [...on('1.3.0'), latest] }],
  ['the floor was not run', false, { cells: on('1.3.9', '1.15.9') }],
  ['the top was not run', false, { cells: on('1.3.0', '1.15.5') }],
  [
    'latest may be out of date',
    false,
    { cells: [...on('1.3.0'), latest], outages: [{ subject: 'terraform', selector: 'latest' }] },
  ],
  ['another module passed at the floor', false, { cells: [makeCell('other', '1.3.0'), latest] }],
  [
    'the floor passed with an excluded provider',
    false,
    { cells: [makeCell('vpc', '1.3.0', { pin: 'excludes', excludedBy: ['aws'] }), latest] },
  ],
  ['other shards may fail', false, { cells: on('1.3.0', '1.15.9'), shard: { index: 1, total: 2, cellIds: [] } }],
  ['the releases are not known', false, { cells: on('1.3.0', '1.15.9'), releases: {} }],
])('where %s, the pin is backed: %s', (_, isBacked, fields) => {
  expect(lastLine(fields).includes('backs the Terraform pin')).toBe(isBacked);
  expect(terminal(greenReport({ releases, ...fields })).includes('is backed')).toBe(isBacked);
});

test('a pin with a hazard in its range is not said to be backed', () => {
  expect(lastLine({ cells: on('1.3.0', '1.15.9'), hazards: [HAZARD] })).not.toContain('backs');
});

test('a range names its holes, and the steps are those that ran', () => {
  const cells = [
    ...on('1.3.9', '1.5.7', '1.9.8', '1.15.9'),
    makeCell('vpc', '1.10.0', { ...failing('x'), ...excluded }),
  ];
  expect(lastLine({ cells, settings: { steps: ['init', 'validate'] } })).toBe(
    "Passed: 4 of 5 cells validate, on 4 Terraform releases from 1.3.9 to 1.15.9 but not 1.10.0; 1 fails outside the pins. Not shown: plan, apply (--apply), a pin's end (Terraform 1.3.0).",
  );
});

test('it stays short for a large matrix', () => {
  const cells = Array.from({ length: 2000 }, (_, index) =>
    makeCell(`s${index % 50}`, `1.${Math.floor(index / 50)}.0`, {
      ...provider(`p${index % 9}`, `2.${index}.0`),
    }),
  );
  expect(lastLine({ cells, pins: [] })).toMatch(/^.{0,260}6 more providers\. Not shown: apply \(--apply\)\.$/);
});

const probe = (asks, version, more) =>
  makeCell('vpc', '1.15.5', { ...provider('random', version), asks, of: latest.id, standsInFor: {}, ...more });

test.each([terminal, renderMarkdown, renderHtml, renderJunit])(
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
      'Not shown: apply (--apply), a provider floor.',
      'random 2.3.0 stood in for the floor 2.0.0',
      '1 probe to find the version to blame',
      'No answer from 1 probe to try provider floors: vpc on random 1.0.0 with 1.15.5 (offline)',
    ])
      expect(text).toContain(words);
  },
);

test.each([
  ['error', 1, true],
  ['warning', 1, false],
  ['warning', 0, false],
])('a failing floor whose finding is an %s, at exit code %i, is red in JUnit: %s', (severity, exitCode, isRed) => {
  const floor = probe('floor', '2.3.0', failing('No'));
  const findings = [makeFinding('too-loose', 'x', { severity, cells: [floor.id] })];
  expect(
    /<failure message="A provider floor fails/.test(renderJunit(greenReport({ probes: [floor], findings, exitCode }))),
  ).toBe(isRed);
});
