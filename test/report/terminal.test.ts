import { stripVTControlCharacters } from 'node:util';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { renderTerminal } from '../../src/report/terminal.js';
import {
  AWKWARD,
  excluded,
  failing,
  greenReport,
  HAZARD,
  makeCell,
  makeFinding,
  makePin,
  makeReport,
  makeScenario,
  mixedReport,
  provider,
  reportFilledWith,
  searchReport,
  untested,
} from './fixtures.js';

const render = (report, options) => renderTerminal(report, { columns: 80, color: false, allPins: false, ...options });
const widest = (text) => Math.max(...text.split('\n').map((line) => line.length));
const matrixOf = (length, name = 'a-scenario-with-a-long-name') =>
  makeReport({ cells: Array.from({ length }, (_, minor) => makeCell(name, `1.${minor}.11`)) });

test('a green run is short', () => {
  expect(render(greenReport())).toMatchInlineSnapshot(`
    "     terraform      tofu
         1.3.9  1.15.5  1.11.5
    vpc  ✓      ✓       ✓

    ✓ passes

    Not tested
    · Step not run: apply (--apply).

    3 cells in 14 s: 3 passed
    ✓ Passed: 3 cells plan, on Terraform 1.3.9 and 1.15.5, and OpenTofu 1.11.5.
      Not shown: apply (--apply).
    "
  `);
});

test('a red run opens with its changes and explains each failure once', () => {
  expect(render(mixedReport())).toMatchInlineSnapshot(`
    "Since the baseline
    ✗ Newly failing: user-data on 1.10.0
    + Newly released: 1.15.5 (1 passed)

    By release
    ✓ Terraform 0.11.14: 2 of 2 pass (1 outside their pins)
    (✗) Terraform 0.12.31: 1 of 2 pass, 1 fail
        Invalid argument name at quoted/main.tf:4: quoted
    ? Terraform 1.0.11: 0 of 1 pass, 1 untested
    ? Terraform 1.1.0: 0 of 1 pass, 1 untested
    (✗) Terraform 1.9.8: 1 of 2 pass, 1 fail
        as on Terraform 0.12.31
    ✗ Terraform 1.10.0: 0 of 2 pass, 2 fail
        Invalid argument name at quoted/main.tf:4: quoted
        Error in function call at user-data/main.tf:7: user-data
    (✗) Terraform 1.15.5: 1 of 2 pass, 1 fail
        as on Terraform 0.12.31
    (✗) OpenTofu 1.11.5: 1 of 2 pass, 1 fail
        as on Terraform 0.12.31

               terraform                                               tofu
               0.11.14  0.12.31  1.0.11  1.1.0  1.9.8  1.10.0  1.15.5  1.11.5
    quoted     ✓       (✗)                     (✗)    (✗)     (✗)     (✗)
    user-data (✓)       ✓*       ?       ?      ✓      ✗       ✓       ✓

    ✓ passes   ✗ fails   (✓) passes outside the pin   (✗) fails outside the pin
    ? untested   * cached

    Failures
    ✗ user-data fails at validate on 1.10.0
        error    user-data/main.tf:7 Error in function call
                 Call to "templatefile" failed.
        pin      ">= 0.12" (user-data/versions.tf:2) admits it: too loose
        pin it   required_version = ">= 0.12, != 1.10.0, != 1.10.1"
        not run  2 releases that it admits: 1.0.11, 1.1.0
        see it   tfmatrix repro user-data 1.10.0

    Justified: the pin excludes these, and here is why
    (✗) quoted fails at validate on 0.12.31, 1.9.8, 1.10.0, 1.15.5, tofu 1.11.5
        quoted/main.tf:4 Invalid argument name
        tfmatrix repro quoted 0.12.31

    Untested
    ? Release unavailable: user-data on 1.0.11, 1.1.0
        why      No source has Terraform 1.0.11; likewise for the rest.

    Plan differences
    ≠ user-data: output.quota
        "25_000" on 1.9.8
        25000 on 1.15.5
        absent on tofu 1.11.5

    Hazards that show only at apply
    ▲ $HOME in a destination is no longer expanded.
        where    user-data/main.tf:30
        affects  Terraform >= 1.1.0 (provisioner-remote-path)
        source   https://developer.hashicorp.com/terraform/language/v1.1.x/upgrade-guides

    Not tested
    · Step not run: apply (--apply).
    · Releases not run: 3 of 8 for Terraform.
    · Mocked, so not planned by the real provider: aws.
    · Mocked from an inferred schema, so arguments go unchecked: vsphere.
    · Variables made up for user-data: name.

    14 cells (1 cached) in 14 s: 6 passed, 1 failed, 5 justified, 2 untested
    ✗ Failed: a pin admits a release that fails.
    "
  `);
});

test('colour adds nothing but colour', () => {
  const coloured = render(mixedReport(), { color: true });
  expect(coloured).toContain('\x1b[31m');
  expect(stripVTControlCharacters(coloured)).toBe(render(mixedReport()));
});

test("users' text cannot drive the terminal or a CI runner, wherever a line breaks", () => {
  for (let columns = 40; columns <= 120; columns++) {
    const text = render(reportFilledWith(AWKWARD), { columns, allPins: true });
    expect(text).not.toMatch(/(?!\n)\p{Cc}|^\s*::|##\[/mu);
    expect(text).toContain('\\x1b[31mred');
  }
});

describe('the grid', () => {
  test.each([1, 6, 9, 14, 20])('shows all of %i releases within 80 columns', (length) => {
    const text = render(matrixOf(length));
    expect(widest(text)).toBeLessThanOrEqual(80);
    expect(text.slice(0, text.indexOf('✓ passes')).match(/✓/g)).toHaveLength(length);
  });

  test('turns a search of 200 releases into ranges', () => {
    expect(render(searchReport()).split('\n').slice(0, 4)).toEqual([
      'vpc',
      '   ✓  1.2.0 to 1.9.9 (80 releases), 1.10.1 to 1.19.9 (99 releases)',
      '   ✗  1.10.0',
      '  (✗) 1.0.0 to 1.1.9 (20 releases)',
    ]);
  });

  test('gives each listed provider version a row, in order', () => {
    const cells = [
      makeCell('k8s', '1.15.5', provider('kubernetes', '1.11.0')),
      makeCell('k8s', '1.15.5', { ...provider('kubernetes', '1.9.0'), ...failing('No') }),
    ];
    expect(render(makeReport({ cells }))).toContain('k8s\n  kubernetes 1.9.0   ✗\n  kubernetes 1.11.0  ✓\n');
  });

  test('turns a search of provider versions into ranges', () => {
    const cells = Array.from({ length: 40 }, (_, minor) => makeCell('vpc', '1.15.5', provider('aws', `5.${minor}.0`)));
    expect(render(makeReport({ cells }))).toContain('✓  aws 5.0.0 to 5.39.0 (40 releases) with 1.15.5');
  });

  test('lines up names in wide scripts', () => {
    const cells = [makeCell('日本語', '1.9.8'), makeCell('abcdef', '1.9.8')];
    expect(render(makeReport({ cells }))).toContain('日本語  ✓\nabcdef  ✓');
  });

  test('counts the cache in place of starring every cell', () => {
    const text = render(greenReport({ cells: [makeCell('vpc', '1.9.8', { cached: true })] }));
    expect(text).toContain('1 cell (1 cached)');
    expect(text).not.toContain('*');
  });
});

describe('failures', () => {
  test('with the same errors in another order are one group, and others are not', () => {
    const [a, b] = [failing('A', 'main.tf', 1), failing('B', 'main.tf', 2)].map((cell) => cell.diagnostics[0]);
    const cells = [[a, b], [b, a], [a]].map((diagnostics, minor) =>
      makeCell('vpc', `1.${minor}.0`, { ...failing(''), diagnostics }),
    );
    expect(render(makeReport({ cells, exitCode: 1 })).match(/^✗ vpc .*/gm)).toEqual([
      '✗ vpc fails at validate on 1.0.0, 1.1.0',
      '✗ vpc fails at validate on 1.2.0',
    ]);
  });

  test("name the pin of the folder that holds the error, not the example's", () => {
    const [example, module] = [makeScenario('example', '>= 1.5'), makeScenario('module', '>= 0.13')];
    const report = makeReport({
      scenarios: [{ ...example, folders: [{ ...example.folders[0], calls: ['module'] }, ...module.folders] }],
      cells: [makeCell('example', '0.13.7', { ...failing('No', 'module/main.tf'), errorDirs: ['module'] })],
      pins: [makePin('example', '>= 1.5', 'backed', '>= 1.5'), makePin('module', '>= 0.13', 'too-loose', '>= 1.3.0')],
      exitCode: 1,
    });
    expect(render(report)).toContain(
      '">= 0.13" (module/versions.tf:2) admits it: too loose\n    pin it   required_version = ">= 1.3.0"',
    );
    expect(render(report)).not.toContain('>= 1.5');
  });

  test('point to a search when the suggestion gives up passing releases', () => {
    const pins = [makePin('user-data', '>= 0.12', 'too-loose', '>= 1.15.5', { alternatives: ['>= 0.12, < 1.10'] })];
    expect(render(mixedReport({ pins }))).toContain(
      '">= 0.12, < 1.10", which also passes\n    refine   tfmatrix pin user-data',
    );
    expect(render(mixedReport({ pins, settings: { searched: true } }))).not.toContain('refine');
  });

  test('name a proposed pin in place of the declared one', () => {
    const report = mixedReport({ settings: { proposed: { core: '>= 1.0', providers: {} } } });
    expect(render(report)).toContain('the proposed ">= 1.0" admits it');
  });
});

test('the lines that supply several inputs paste as one piece of YAML', () => {
  const suspects = [
    { kind: 'variable', name: 'var.a', yaml: 'vars:\n  a: x' },
    { kind: 'mock', name: 'data.aws_ami.id', yaml: 'mocks:\n  data.aws_ami:\n    id: y\n' },
    { kind: 'variable', name: 'var.b', yaml: 'vars:\n  b:\n    - z\n    - z' },
  ];
  const cells = [
    makeCell('vpc', '1.9.8', { ...failing('Bad CIDR'), ...untested('needs-input', 'Made up.'), suspects }),
  ];
  const [, yaml] = /matrix\.yml:\n(.*?)\n {4}see it/s.exec(render(makeReport({ cells, exitCode: 3 })));
  expect(parse(yaml)).toEqual({ vars: { a: 'x', b: ['z', 'z'] }, mocks: { 'data.aws_ami': { id: 'y' } } });
});

test('one rule is one hazard, with every place that it hits', () => {
  const hazards = [1, 2, 2, 3].map((line) => ({ ...HAZARD, file: 'a.tf', line, message: `Path ${line} breaks.` }));
  expect(render(greenReport({ hazards }))).toContain(
    '▲ Path 1 breaks. Likewise in 2 more places.\n    where    a.tf:1, a.tf:2, a.tf:3\n',
  );
});

test('a function that a tool lacks is not said to show at apply', () => {
  const hazards = ['a', 'b'].map((name) => ({
    ...HAZARD,
    id: 'unknown-function',
    tool: 'tofu',
    message: `No ${name}.`,
  }));
  expect(render(greenReport({ hazards }))).toMatch(
    /this run does not reach\n▲ No a\.\n.*\n +affects +OpenTofu[^▲]*▲ No b/,
  );
});

test('differences are capped', () => {
  const [difference] = mixedReport().differences;
  const text = render(mixedReport({ differences: Array(50).fill(difference) }));
  expect(text.match(/≠/g)).toHaveLength(10);
  expect(text).toContain('and 40 more differences');
});

test('a pin is told briefly, or with allPins in full', () => {
  const notRun = ['1.0.0', '1.0.1', '1.0.2', '1.2.0'];
  const report = greenReport({
    releases: { terraform: [...notRun, '1.1.0'] },
    pins: [
      makePin('vpc', '>= 1.3', 'could-loosen', '>= 1.0', { notRun, alternatives: ['< 0.12'], notes: ['A note.'] }),
    ],
  });
  expect(render(report, { columns: 120 })).toContain('could be loosened; the evidence supports ">= 1.0"');
  expect(render(report)).not.toContain('A note.');
  expect(render(report, { allPins: true })).toContain(`
    pin it   required_version = ">= 1.0"
    or       "< 0.12", which also passes
    not run  4 releases that it admits: 1.0.0 to 1.0.2, 1.2.0
    note     A note.`);
});

test.each([
  [
    'Passed: 3 cells plan, on Terraform 1.3.9 and 1.15.5, and OpenTofu 1.11.5. Not shown: apply (--apply).',
    { pins: [] },
  ],
  [
    'Passed: no release that the pins admit was tested. Not shown: apply (--apply).',
    { cells: [makeCell('a', '1.0.0', { ...failing('x'), ...excluded })] },
  ],
  [
    'Passed: the pins admit no failure but the expected ones. Not shown: apply (--apply).',
    { cells: [makeCell('a', '1.0.0', { ...failing('x'), expected: true })] },
  ],
  [
    'Passed: nothing is new since the baseline. 6 of 14 cells plan, on 4 Terraform releases from 0.11.14 to 1.15.5 but not 1.0.11, 1.1.0, 1.10.0, and OpenTofu 1.11.5 (not every scenario on each), with aws 5.100.0; 5 fail outside the pins; 1 fails inside the pins. Not shown: apply (--apply), the real schema of vsphere, 2 untested cells.',
    mixedReport({ exitCode: 0 }),
  ],
  ['Failed: a pin is malformed.', { exitCode: 1, findings: [makeFinding('malformed-pin', 'No such operator.')] }],
  [
    'Failed: a release fails, and there is no pin to exclude it.',
    mixedReport({ pins: [makePin('a', null, 'no-pin', null)] }),
  ],
  [
    'Failed: a scenario fails on everything that was run; no pin is blamed.',
    { exitCode: 1, findings: [makeFinding('broken', 'x')] },
  ],
  [
    'Failed: a failure is flaky, as it does not happen on every run.',
    { exitCode: 1, findings: [makeFinding('flaky', 'x')] },
  ],
  ['Failed: a hazard applies.', mixedReport({ findings: [], settings: { failOn: ['hazards'] } })],
  ['Incomplete: a shard is missing.', { exitCode: 3, findings: [makeFinding('missing-shard', 'Shard 2 is missing.')] }],
  ['Incomplete: nothing could be tested.', { exitCode: 3, cells: [] }],
  ['Incomplete: 2 cells could not be tested.', mixedReport({ exitCode: 3 })],
  ['Interrupted: these results are partial.', { exitCode: 130 }],
])('the last line reads "%s"', (verdict, fields) => {
  const [, ...lines] = render(greenReport(fields)).trimEnd().split('\n\n').at(-1).split('\n');
  expect(lines.map((line) => line.slice(2)).join(' ')).toBe(verdict);
});
