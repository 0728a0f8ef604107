import { expect, test } from 'vitest';
import { renderAnnotations, renderComment } from '../../src/report/github.js';
import { renderHtml } from '../../src/report/html.js';
import { renderJunit } from '../../src/report/junit.js';
import { renderMarkdown } from '../../src/report/markdown.js';
import { renderTerminal } from '../../src/report/terminal.js';
import { makeReport } from './fixtures.js';
import { markdownToHtml, readXml } from './readers.js';

const FROM = { terraform: '1.15.5', aws: '5.100.0' };

function makeUpgrade(scenario, fields = {}, target = { aws: '6.46.0' }) {
  return {
    id: `${scenario}/>${Object.entries(target)[0].join('=')}`,
    scenario,
    dir: scenario,
    from: FROM,
    via: [],
    to: { ...FROM, ...target },
    target,
    status: 'clean',
    step: 'plan',
    reason: null,
    diagnostics: [],
    suspects: [],
    changes: [],
    newDefaults: [],
    leftOut: 0,
    breaks: [],
    moved: [],
    log: '',
    cached: false,
    durationMs: 1,
    repro: `tfmatrix repro ${scenario}`,
    ...fields,
  };
}

function blockedAt(file, line) {
  const place = { file, line, block: 'aws_eip.this', argument: 'vpc' };
  const detail = 'An argument named "vpc" is not expected here.';
  return {
    status: 'fail',
    diagnostics: [{ severity: 'error', summary: 'Unsupported argument', detail, ...place }],
    deprecations: [{ severity: 'warning', summary: 'Argument is deprecated', detail: 'Use domain instead.', ...place }],
  };
}

const PLANS = {
  status: 'untested',
  reason: { code: 'needs-input', message: 'it needs var.key' },
  planOnly: { oldSide: 'not-applied', why: 'it needs var.key', newSide: 'plans' },
};
const lockOf = (dir) => ({ kind: 'lock-file', subject: 'aws', value: '5.100.0', file: `${dir}/lock`, line: 2 });
const SHARED_PIN = { kind: 'pin', subject: 'aws', value: '~> 5.0', file: 'modules/vpc/versions.tf', line: 4 };
const REPLACES = {
  status: 'destroys',
  changes: [{ address: 'aws_instance.web', action: 'replace', attributes: ['ami'] }],
};

const migration = (name = 'crater') =>
  makeReport({
    exitCode: 1,
    upgrades: [
      makeUpgrade('bors'),
      makeUpgrade(name, { ...blockedAt(`${name}/instance.tf`, 48), deprecations: undefined }),
      makeUpgrade('db', REPLACES),
      makeUpgrade('forge', PLANS),
      ...['prod', 'staging'].map((root) =>
        makeUpgrade(root, { ...blockedAt('modules/vpc/gateways.tf', 38), pinsToChange: [SHARED_PIN, lockOf(root)] }),
      ),
    ],
  });
const terminal = (report, options) => renderTerminal(report, { columns: 100, color: false, ...options });

test('the verdict, each cause once, what is destroyed, the table, and then the pins', () =>
  expect(terminal(migration())).toMatchInlineSnapshot(`
    "✗ aws 5.100.0 → 6.46.0 is blocked by 2 lines in 3 of 6 roots. 1 of 6 upgrades would replace 1
      resource.

    ✗ aws_eip: Unsupported argument "vpc"
        fix    Use domain instead (aws 5.100.0's deprecation warning)
        at     crater/instance.tf:48
               modules/vpc/gateways.tf:38, a module of prod, staging
        try    tfmatrix repro crater

    ✗ db, aws 5.100.0 → aws 6.46.0: 1 to replace
        replace aws_instance.web, for ami
        try     tfmatrix repro db

    ? Only planned, with no existing state: 1 root
        why    forge: it needs var.key

             aws 6.46.0
    bors     ready
    crater   1 edit
    db       destroys 1
    forge    plans*
    prod     1 edit
    staging  1 edit
    * not checked against existing state: the old version could not be applied

    · To move to aws 6.46.0, change 1 pin and 2 lock files:
        pins   "~> 5.0" at modules/vpc/versions.tf:4
        locks  Run terraform init -upgrade in prod, staging

    One error can hide others, so run this again after the fixes. Not tested: a real apply or refresh,
    as no cloud was used.

    ✗ aws 5.100.0 → 6.46.0 is blocked by 2 lines in 3 of 6 roots. 1 of 6 upgrades would replace 1
      resource.
    "
  `));

test('Markdown, the comment and HTML have the cause and the table', () => {
  const pages = [
    markdownToHtml(renderMarkdown(migration())),
    markdownToHtml(renderComment(migration())),
    renderHtml(migration()),
  ];
  for (const page of pages) {
    expect(page.match(/Use domain instead/g)).toHaveLength(1);
    expect(page.replace(/<[^>]*>/g, ' ').replace(/\s+/g, ' ')).toContain(
      'bors ready crater 1 edit db destroys 1 forge plans*',
    );
  }
});

test('JUnit has a case for each root, and annotations mark each line once', () => {
  const cases = readXml(renderJunit(migration())).filter(({ name }) => name?.includes('→ aws 6.46.0'));
  const outcomes = cases.map(({ name, children }) => `${name.split(',')[0]} ${children[0]?.tag ?? ''}`);
  expect(outcomes.sort()).toEqual([
    'bors system-out',
    'crater failure',
    'db failure',
    'forge error',
    'prod failure',
    'staging failure',
  ]);
  const places = renderAnnotations(migration(), { pathPrefix: '.' }).match(/file=[^:]*/g);
  expect(places).toEqual(['file=crater/instance.tf,line=48', 'file=modules/vpc/gateways.tf,line=38']);
});

test("a root's name stays text", () => {
  const report = migration('<b>|\u001b[31m');
  expect(renderHtml(report)).not.toContain('<b>|');
  expect(markdownToHtml(renderMarkdown(report))).not.toContain('<b>');
  expect(terminal(report)).not.toContain('\u001b');
});

test('a plan alone never says that nothing is destroyed', () => {
  const verdictOf = (...upgrades) => terminal(makeReport({ exitCode: 3, upgrades })).split('\n')[0];
  expect([verdictOf(makeUpgrade('a', PLANS)), verdictOf(makeUpgrade('a', PLANS), makeUpgrade('b'))]).toEqual([
    '? Incomplete: the new version plans, but was not checked against existing state.',
    '? Incomplete: aws 5.100.0 → 6.46.0 is only planned in 1 of 2 roots.',
  ]);
});

test('a hundred roots share rows, and many targets continue in another band', () => {
  const targets = ['6.0.0', '6.10.0', '6.20.0', '6.30.0', '6.46.0'].map((aws) => ({ aws }));
  const upgrades = Array.from({ length: 100 }, (_, index) => targets.map((to) => makeUpgrade(`root-${index}`, {}, to)));
  const lines = terminal(makeReport({ upgrades: upgrades.flat() }), { columns: 60 }).split('\n');
  expect(lines.filter((line) => line.startsWith('root-0 and 99 more'))).toHaveLength(2);
  expect(lines.filter(({ length }) => length > 60)).toEqual([]);
});

test('with a baseline, a cause that it had is only counted', () => {
  const changes = {
    newlyFailing: [],
    fixed: [],
    newlyReleased: [],
    newlyUntested: [],
    newlyFailingUpgrades: ['db/>aws=6.46.0'],
  };
  const text = terminal({ ...migration(), changes });
  expect([text.includes('aws_instance.web'), text.includes('aws_eip')]).toEqual([true, false]);
  expect(text).toContain('3 known problems');
});
