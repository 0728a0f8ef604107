import type { Report } from '../model/report.js';
import { buildSuites, type Outcome, type Suite, type TestCase } from './junit/suites.js';
import { escapeMarkup, oneLine } from './text.js';

/** JUnit XML for GitLab and Jenkins. It holds a failure or an error exactly when the exit code is not 0. */
export function renderJunit(report: Report): string {
  const suites = buildSuites(report);
  const cases = suites.flatMap((suite) => suite.cases);
  const totals = { name: 'tfmatrix', ...tally(cases), time: seconds(report.durationMs) };
  const lines = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    ...element('testsuites', totals, suites.flatMap(writeSuite)),
  ];
  return `${lines.join('\n')}\n`;
}

type Attributes = Readonly<Record<string, string | number>>;

function writeSuite({ name, cases }: Suite): string[] {
  const time = seconds(cases.reduce((sum, { durationMs = 0 }) => sum + durationMs, 0));
  const attributes = { name, ...tally(cases), skipped: countOf('skipped', cases), time };
  return element(
    'testsuite',
    attributes,
    cases.flatMap((testCase) => writeCase(name, testCase)),
  );
}

function writeCase(classname: string, { name, outcome, message, text, log, durationMs = 0 }: TestCase): string[] {
  const output = outcome === 'passed' ? text : log;
  return element('testcase', { classname, name, time: seconds(durationMs) }, [
    ...(outcome === 'passed' ? [] : [`${open(outcome, { message })}>${escapeMarkup(text)}</${outcome}>`]),
    ...(output ? [`<system-out>${escapeMarkup(output)}</system-out>`] : []),
  ]);
}

function tally(cases: readonly TestCase[]): Attributes {
  return { tests: cases.length, failures: countOf('failure', cases), errors: countOf('error', cases) };
}

function countOf(outcome: Outcome, cases: readonly TestCase[]): number {
  return cases.filter((testCase) => testCase.outcome === outcome).length;
}

function element(name: string, attributes: Attributes, children: readonly string[]): string[] {
  if (children.length === 0) return [`${open(name, attributes)}/>`];
  return [`${open(name, attributes)}>`, ...children.map((child) => `  ${child}`), `</${name}>`];
}

function open(name: string, attributes: Attributes): string {
  const pairs = Object.entries(attributes).map(([key, value]) => ` ${key}="${escapeMarkup(oneLine(String(value)))}"`);
  return `<${name}${pairs.join('')}`;
}

function seconds(milliseconds: number): string {
  return (milliseconds / 1000).toFixed(3);
}
