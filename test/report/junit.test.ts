import { expect, test } from 'vitest';
import { renderJunit } from '../../src/report/junit.js';
import {
  AWKWARD,
  excluded,
  failing,
  greenReport,
  HAZARD,
  makeCell,
  makeFinding,
  mixedReport,
  reportFilledWith,
  untested,
} from './fixtures.js';
import { readXml } from './readers.js';

/** Each red case, as `failure: its name`. */
function redCases(report) {
  return readXml(renderJunit(report)).flatMap(({ name, children }) =>
    children.filter(({ tag }) => tag === 'failure' || tag === 'error').map(({ tag }) => `${tag}: ${name}`),
  );
}

const cells = (fields) => [makeCell('vpc', '1.9.8', fields), makeCell('vpc', '1.15.5')];
const missing = untested('unavailable', 'No source has it.');
const outage = { subject: 'terraform', selector: 'latest', message: 'The site is down.' };

test.each([
  ['a justified failure', { cells: cells({ ...failing('x'), ...excluded }) }, []],
  ['an expected failure', { cells: cells({ ...failing('x'), expected: true }) }, []],
  ['an allowed missing release', { cells: cells(missing), settings: { allowMissing: true } }, []],
  ['an old failure with --only-new', mixedReport({ exitCode: 0 }), []],
  ['a hazard', { hazards: [HAZARD] }, []],
  ['an admitted failure', mixedReport({ settings: { allowMissing: true } }), ['failure: Terraform 1.10.0']],
  ['an unmet expect', { exitCode: 1, findings: [makeFinding('unmet-expect', 'It passes.')] }, ['failure: It passes.']],
  [
    '--fail-on',
    { exitCode: 1, hazards: [HAZARD], settings: { failOn: ['hazards'] } },
    [expect.stringContaining(`failure: user-data/main.tf:30 ${HAZARD.message}`)],
  ],
  ['a missing release', { exitCode: 3, cells: cells(missing) }, ['error: Terraform 1.9.8']],
  ['an outage', { exitCode: 3, outages: [outage] }, ['error: Terraform latest may be out of date']],
  ['a missing shard', { exitCode: 3, findings: [makeFinding('missing-shard', 'No shard 2.')] }, ['error: No shard 2.']],
  ['no cells', { exitCode: 3, cells: [] }, ['error: Verdict']],
  ['an interrupt', { exitCode: 130 }, ['error: Verdict']],
])('with %s the red cases agree with the exit code', (_, fields, expected) => {
  expect(redCases(greenReport(fields))).toEqual(expected);
});

test('changes come first, counts add up, and a failure carries its reason and log', () => {
  const elements = readXml(renderJunit(mixedReport()));
  const all = (tag) => elements.filter((element) => element.tag === tag);
  expect(all('testsuite')[0].name).toBe('tfmatrix: Since the baseline');
  expect(elements[0]).toMatchObject({ tests: String(all('testcase').length), failures: '1', errors: '2' });
  for (const suite of all('testsuite')) expect(suite.children).toHaveLength(Number(suite.tests));
  const [failure, log] = all('testcase').find(({ children }) => children[0]?.tag === 'failure').children;
  expect(failure.text).toContain('user-data/main.tf:7 Error in function call');
  expect(failure.text).toContain('tfmatrix repro user-data 1.10.0');
  expect(log.text).toContain('$ terraform init');
});

test('a failure or an outage that is excused stays out of a run that is red for another reason', () => {
  const { findings } = mixedReport();
  const report = mixedReport({
    findings: [{ ...findings[0], severity: 'warning' }, makeFinding('unmet-expect', 'It passes.')],
    outages: [outage],
    settings: { allowMissing: true },
  });
  expect(redCases(report)).toEqual(['failure: It passes.']);
});

test('cases never share a name, which GitLab would merge', () => {
  const findings = Array(2).fill(makeFinding('unmet-expect', 'It passes.'));
  expect(redCases(greenReport({ exitCode: 1, findings }))).toEqual(['failure: It passes.', 'failure: It passes. (2)']);
});

test("users' text stays text", () => {
  const xml = renderJunit(reportFilledWith(`${AWKWARD}\0\uffff\ud800`));
  const tagsOf = (text) => readXml(text).map(({ tag }) => tag);
  expect(tagsOf(xml)).toEqual(tagsOf(renderJunit(reportFilledWith('plain'))));
  expect(xml).not.toMatch(/^\s*::|##\[/m);
  expect(readXml(xml).find(({ tag }) => tag === 'failure').text).toContain(
    '<script>alert(1)</script> ]]> a|b `x` ``` "q" & %0A \\x1b[31mred\\x07\n::error::no ##[error]no\n# big',
  );
});
