import { expect, test } from 'vitest';
import { renderAnnotations, renderJobSummary } from '../../src/report/github.js';
import {
  AWKWARD,
  excluded,
  failing,
  greenReport,
  makeCell,
  makeReport,
  mixedReport,
  reportFilledWith,
} from './fixtures.js';
import { markdownToHtml, readAnnotations } from './readers.js';

const annotate = (report, pathPrefix = '') => readAnnotations(renderAnnotations(report, { pathPrefix }));
const failures = (length, detail = '') =>
  makeReport({
    cells: Array.from({ length }, (_, index) =>
      makeCell(`s${index}`, '1.9.8', failing(`No ${'abcdefghij'[index % 10]}${index}`, `s${index}/main.tf`, 1, detail)),
    ),
    exitCode: 1,
  });

test('changes come first, and a failure is placed at its line', () => {
  const [changes, failure, ...rest] = annotate(mixedReport(), 'infra');
  expect(changes).toMatchObject({ level: 'notice', message: expect.stringContaining('Newly failing: user-data') });
  expect(failure).toMatchObject({ level: 'error', file: 'infra/user-data/main.tf', line: '7' });
  expect(failure.message).toContain('\ntry: tfmatrix repro user-data 1.10.0');
  expect(rest.map(({ level }) => level)).toEqual(['warning', 'warning', 'warning']);
});

test('known failures and an unchanged baseline are silent', () => {
  const cells = [
    makeCell('a', '1.0.0', { ...failing('x'), ...excluded }),
    makeCell('a', '1.1.0', { ...failing('x'), expected: true }),
  ];
  const changes = { newlyFailing: [], fixed: [], newlyReleased: [], newlyUntested: [] };
  expect(annotate(greenReport({ cells, changes }))).toEqual([]);
});

test('a run that passes has no error annotation', () => {
  expect(annotate(mixedReport({ exitCode: 0 })).map(({ level }) => level)).not.toContain('error');
});

test.each([
  ['../modules/a.tf', 'ci', 'modules/a.tf'],
  ['a,b:c.tf', '.', 'a,b:c.tf'],
  ['../a.tf', '.', undefined],
  ['acme/vpc/aws//main.tf', '.', undefined],
])('%s under %s is annotated as %s', (file, prefix, expected) => {
  const report = makeReport({ cells: [makeCell('a', '1.9.8', failing('No', file))], exitCode: 1 });
  expect(annotate(report, prefix)[0].file).toBe(expected);
});

test('the tenth annotation counts those that GitHub would drop', () => {
  const annotations = annotate(failures(25));
  expect(annotations).toHaveLength(10);
  expect(annotations.at(-1).message).toBe('16 more errors; see the job summary.');
});

test('one mistake in several files is annotated in each', () => {
  const cells = ['a', 'b'].map((name) => makeCell(name, '1.9.8', failing('No', `${name}/main.tf`)));
  expect(annotate(makeReport({ cells, exitCode: 1 })).map(({ file }) => file)).toEqual(['a/main.tf', 'b/main.tf']);
});

test("users' text starts no command and is decoded as written", () => {
  const annotations = annotate(reportFilledWith(AWKWARD));
  expect(annotations.map(({ level }) => level)).toEqual(annotate(reportFilledWith('plain')).map(({ level }) => level));
  expect(annotations[1].message).toContain('<script>alert(1)</script> ]]> a|b `x` ``` "q" & %0A \\x1b[31m');
  expect(renderAnnotations(reportFilledWith(AWKWARD), { pathPrefix: '' })).not.toMatch(/(?!\n)\p{Cc}|##\[/u);
});

test('a huge summary loses whole items, says so and keeps its ending', () => {
  const summary = renderJobSummary(failures(1500, '語'.repeat(300)), { verbose: true });
  expect(Buffer.byteLength(summary)).toBeLessThan(1024 * 1024);
  expect(summary).toMatch(/\n- \d+ more items left out/);
  expect(markdownToHtml(summary)).toContain('<h3>Not tested</h3>');
});
