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
  largeReport,
  makeCell,
  makePin,
  makeReport,
  makeScenario,
  mixedReport,
  provider,
  reportFilledWith,
  searchReport,
  untested,
} from './fixtures.js';

const render = (report, options) => renderTerminal(report, { columns: 80, color: false, ...options });
const widest = (text) => Math.max(...text.split('\n').map((line) => line.length));
const matrixOf = (length, name = 'a-scenario-with-a-long-name') =>
  makeReport({ cells: Array.from({ length }, (_, minor) => makeCell(name, `1.${minor}.11`)) });

const full = (report, options) => render(report, { verbose: true, ...options });
const red = (fields) => mixedReport({ changes: null, ...fields });

test('a green run is short', () => {
  expect(render(greenReport())).toMatchInlineSnapshot(`
    "✓ Passed: vpc plans on Terraform 1.3.9 and 1.15.5, and OpenTofu 1.11.5.

         Terraform      OpenTofu
         1.3.9, 1.15.5  1.11.5
    vpc  ✓              ✓

    Not tested: apply (--apply).
    "
  `);
});

test('a red run opens with its verdict, and tells each cause once', () => {
  expect(render(red(), { columns: 120 })).toMatchInlineSnapshot(`
    "✗ required_version ">= 0.12" is too loose: 1.10.0 fails in user-data.

    ✗ user-data/main.tf:7 Error in function call: Call to "templatefile" failed
        fails  in user-data, at validate on 1.10.0; passes on 1.15.5
        fix    Change the code, or set required_version = ">= 0.12, != 1.10.0, != 1.10.1" in user-data/versions.tf:2
        try    tfmatrix repro user-data 1.10.0

    ? Release unavailable: user-data on 1.0.11, 1.1.0
        why    No source has Terraform 1.0.11; likewise for the rest.

               Terraform                                               OpenTofu
               0.11.14  0.12.31  1.0.11, 1.1.0  1.9.8  1.10.0  1.15.5  1.11.5
    quoted     ✓       (✗)                     (✗)    (✗)     (✗)     (✗)
    user-data (✓)       ✓        ?              ✓      ✗       ✓       ✓
    ✓ passes   ✗ fails   (✓) passes outside the pin   (✗) fails outside the pin   ? untested

    ▲ user-data/main.tf:30 $HOME in a destination is no longer expanded. (Terraform >= 1.1.0)
    (✗) quoted: fails on 0.12.31, 1.9.8, 1.10.0, 1.15.5, tofu 1.11.5, which the pin excludes: quoted/main.tf:4 Invalid
        argument name

    Not tested: apply (--apply); the arguments of vsphere (no real provider was used); 2 runs with no verdict. --verbose
    also shows 1 plan difference.
    "
  `);
});

test('with a baseline, only what is new is told', () => {
  expect(render(mixedReport(), { columns: 120 })).toMatchInlineSnapshot(`
    "✗ New since the baseline: required_version ">= 0.12" is too loose: 1.10.0 fails in user-data.

    ✗ user-data/main.tf:7 Error in function call: Call to "templatefile" failed
        fails  in user-data, at validate on 1.10.0; passes on 1.15.5
        fix    Change the code, or set required_version = ">= 0.12, != 1.10.0, != 1.10.1" in user-data/versions.tf:2
        try    tfmatrix repro user-data 1.10.0

    + Newly released: 1.15.5 (1 passed)

               Terraform                                               OpenTofu
               0.11.14  0.12.31  1.0.11, 1.1.0  1.9.8  1.10.0  1.15.5  1.11.5
    user-data (✓)       ✓        ?              ✓      ✗       ✓       ✓
    ✓ passes   ✗ fails   (✓) passes outside the pin   ? untested
    Not shown: 1 scenario with nothing new.

    Not tested: apply (--apply); the arguments of vsphere (no real provider was used); 2 runs with no verdict. --verbose
    also shows 1 hazard and 1 plan difference.
    "
  `);
});

test('the full report has every section, and repeats its verdict last', () => {
  expect(full(mixedReport(), { columns: 120 })).toMatchInlineSnapshot(`
    "✗ New since the baseline: required_version ">= 0.12" is too loose: 1.10.0 fails in user-data.

    Since the baseline
    ✗ Newly failing: user-data on 1.10.0
    + Newly released: 1.15.5 (1 passed)

    Failures
    ✗ user-data/main.tf:7 Error in function call: Call to "templatefile" failed
        fails   in user-data, at validate on 1.10.0; passes on 1.15.5
        fix     Change the code, or set required_version = ">= 0.12, != 1.10.0, != 1.10.1" in user-data/versions.tf:2
        not run 2 releases that it allows: 1.0.11, 1.1.0
        try     tfmatrix repro user-data 1.10.0

    Untested
    ? Release unavailable: user-data on 1.0.11, 1.1.0
        why    No source has Terraform 1.0.11; likewise for the rest.

               Terraform                                               OpenTofu
               0.11.14  0.12.31  1.0.11  1.1.0  1.9.8  1.10.0  1.15.5  1.11.5
    quoted     ✓       (✗)                     (✗)    (✗)     (✗)     (✗)
    user-data (✓)       ✓*       ?       ?      ✓      ✗       ✓       ✓
    ✓ passes   ✗ fails   (✓) passes outside the pin   (✗) fails outside the pin   ? untested   * cached

    Hazards that show only at apply
    ▲ user-data/main.tf:30 $HOME in a destination is no longer expanded. (Terraform >= 1.1.0)
        rule   provisioner-remote-path
        source https://developer.hashicorp.com/terraform/language/v1.1.x/upgrade-guides

    Pins
    ✓ quoted: required_version "< 0.12" is verified on 0.11.14.
    ✗ user-data: required_version ">= 0.12" is too loose. The runs support
      required_version = ">= 0.12, != 1.10.0, != 1.10.1", but mind the hazard.
        not run 2 releases that it allows: 1.0.11, 1.1.0

    Failures that a pin already excludes
    (✗) quoted: fails on 0.12.31, 1.9.8, 1.10.0, 1.15.5, tofu 1.11.5, which the pin excludes: quoted/main.tf:4 Invalid
        argument name
        step   validate
        try    tfmatrix repro quoted 0.12.31

    Plan differences
    ≠ user-data: output.quota
        "25_000" on 1.9.8
        25000 on 1.15.5
        absent on tofu 1.11.5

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

    Not tested
    · Step not run: apply (--apply).
    · Releases not run: 3 of 8 for Terraform.
    · Mocked, so not planned by the real provider: aws.
    · Mocked from an inferred schema, so arguments go unchecked: vsphere.
    · Variables generated for user-data: name.

    14 runs (1 cached) in 14 s: 6 passed, 1 failed, 5 failed outside the pins, 2 untested. Not tested: apply (--apply); the
    arguments of vsphere (no real provider was used); 2 runs with no verdict.

    ✗ New since the baseline: required_version ">= 0.12" is too loose: 1.10.0 fails in user-data.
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
    const text = render(reportFilledWith(AWKWARD), { columns, verbose: columns % 2 === 0 });
    expect(text).not.toMatch(/(?!\n)\p{Cc}|^\s*::|##\[/mu);
    expect(text).toContain('\\x1b[31mred');
  }
});

describe('the grid', () => {
  test.each([1, 6, 9, 14, 20])('shows all of %i releases within 80 columns', (length) => {
    const text = full(matrixOf(length));
    expect(widest(text)).toBeLessThanOrEqual(80);
    expect(text.match(/ ✓/g)).toHaveLength(length);
  });

  test('gives releases that behave alike one column', () => {
    expect(render(searchReport(), { columns: 120 })).toContain(
      'Terraform  1.0.0 to 1.1.9 (20)  1.2.0 to 1.9.9 (80)  1.10.0  1.10.1 to 1.19.9 (99)\nvpc       (✗)                   ✓                    ✗       ✓\n',
    );
  });

  test('turns all of 200 releases into ranges', () => {
    expect(full(searchReport())).toContain(
      'vpc\n   ✓  1.2.0 to 1.9.9 (80 releases), 1.10.1 to 1.19.9 (99 releases)\n   ✗  1.10.0\n  (✗) 1.0.0 to 1.1.9 (20 releases)\n',
    );
  });

  test('of a large matrix has only the rows that need attention', () => {
    expect(render({ ...largeReport(), changes: null }, { columns: 120 })).toMatch(
      /\ns07 +✓ +! +✓ +✓\ns41 and 1 more +✓ +✓ +✓ +✗\n.*\nNot shown: 57 scenarios with nothing to fix\.\n/,
    );
  });

  test('has a row for an extra run that fails, so that it never looks green under a red verdict', () => {
    const cell = makeCell('vpc', '1.9.8');
    const probe = (asks, version, fields) => ({
      ...makeCell('vpc', version, fields),
      id: asks + version,
      asks,
      of: cell.id,
      standsInFor: {},
    });
    const probes = [
      probe('floor', '1.9.8', { ...provider('aws', '4.0.0'), ...failing('A'), blame: ['aws'] }),
      probe('explore', '1.9.8', { ...failing('B'), vars: { cache: {} } }),
      probe('explore', '1.15.5', { vars: { cache: {} } }),
    ];
    expect(render(makeReport({ cells: [cell], probes, exitCode: 1 }))).toContain(
      'Terraform     1.9.8  1.15.5\nvpc           ✓\n  with cache  ✗      ✓\n  aws 4.0.0   ✗\n',
    );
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
    expect(render(makeReport({ cells }))).toContain('日本語     ✓\nabcdef     ✓');
  });

  test('counts the cache in place of starring every cell', () => {
    const text = full(greenReport({ cells: [makeCell('vpc', '1.9.8', { cached: true })] }));
    expect(text).toContain('1 run (1 cached)');
    expect(text).not.toContain('*');
  });
});

describe('causes', () => {
  const errorOf = (summary, file, line, detail) => failing(summary, file, line, detail).diagnostics[0];
  const failsWith = (name, version, ...diagnostics) => makeCell(name, version, { ...failing(''), diagnostics });
  const told = (cells, fields) =>
    render(makeReport({ cells, exitCode: 1, ...fields }), { columns: 120 })
      .match(/^(✗ \S+:\d+| {4}(and|also|fails)) .*/gm)
      .map((line) => line.trim().replace(/ +/g, ' '));
  const a = errorOf('A', 'main.tf', 1);
  const b = errorOf('B', 'main.tf', 2);

  test('are told once each, in whatever order and company a release gives them', () => {
    expect(
      told([failsWith('vpc', '1.0.0', a, b), failsWith('vpc', '1.1.0', b, a), failsWith('vpc', '1.2.0', a)]),
    ).toEqual([
      '✗ main.tf:1 A',
      'fails at validate on 1.0.0, 1.1.0, 1.2.0',
      '✗ main.tf:2 B',
      'fails at validate on 1.0.0, 1.1.0',
    ]);
  });

  test('that always come together share their versions and their fix', () => {
    expect(told([failsWith('vpc', '1.0.0', a, b, errorOf('A', 'main.tf', 9))])).toEqual([
      '✗ main.tf:1 A',
      'also at line 9',
      'and main.tf:2 B',
      'fails at validate on 1.0.0',
    ]);
  });

  test('with one heading and other explanations stay apart', () => {
    const cells = ['x', 'y'].map((name) => failsWith(name, '1.0.0', errorOf('A', `${name}.tf`, 1, `No ${name}.`)));
    expect(told(cells).filter((line) => line.startsWith('✗'))).toEqual(['✗ x.tf:1 A: No x', '✗ y.tf:1 A: No y']);
  });

  test('on one line that fails everywhere are one, however each release words it', () => {
    const cells = [failsWith('vpc', '1.0.0', a), failsWith('vpc', '1.1.0', { ...a, summary: 'Another A' })];
    expect(told(cells.map((cell) => ({ ...cell, blame: [] })))).toEqual([
      '✗ main.tf:1 Another A',
      'fails at validate on 1.0.0, 1.1.0',
    ]);
  });

  test('that several values of one variable trip over are one, and those of another variable another', () => {
    const probes = [
      [{ cache: {} }, a, b],
      [{ cache: { size: 1 } }, a],
      [{ queue: {} }, errorOf('C', 'main.tf', 3)],
    ].map(([vars, ...errors], index) => ({
      ...failsWith('vpc', '1.0.0', ...errors),
      id: `set${index}`,
      asks: 'explore',
      of: '',
      standsInFor: {},
      vars,
    }));
    expect(told([makeCell('vpc', '1.0.0')], { probes }).filter((line) => !line.startsWith('fails'))).toEqual([
      '✗ main.tf:1 A',
      'and main.tf:2 B',
      '✗ main.tf:3 C',
    ]);
  });

  test('are said to be as on another release only where the whole error is the same', () => {
    const scenarios = ['x', 'y'].map((name) => makeScenario(name, null));
    const cells = ['Too old.', 'Too old.', 'Too new.'].map((detail, minor) =>
      failsWith('x', `1.${minor}.0`, { ...a, detail }),
    );
    expect(full(makeReport({ scenarios, cells, exitCode: 1 })).match(/Terraform \S+:.*\n +as on .*/g)).toEqual([
      'Terraform 1.1.0: 0 of 1 pass, 1 fail\n    as on Terraform 1.0.0',
    ]);
  });
});

describe('the fix', () => {
  const fixOf = (report) => /fix {4}(.*?)\n {4}\w/s.exec(render(report, { columns: 120 }))[1].replace(/\s+/g, ' ');

  test("names the pin of the folder that holds the error, not the example's", () => {
    const [example, module] = [makeScenario('example', '>= 1.5'), makeScenario('module', '>= 0.13')];
    const report = makeReport({
      scenarios: [{ ...example, folders: [{ ...example.folders[0], calls: ['module'] }, ...module.folders] }],
      cells: [makeCell('example', '0.13.7', { ...failing('No', 'module/main.tf'), errorDirs: ['module'] })],
      pins: [makePin('example', '>= 1.5', 'backed', '>= 1.5'), makePin('module', '>= 0.13', 'too-loose', '>= 1.3.0')],
      exitCode: 1,
    });
    expect(fixOf(report)).toBe('Change the code, or set required_version = ">= 1.3.0" in module/versions.tf:2');
    expect(render(report)).not.toContain('>= 1.5');
  });

  test('points to a search when the suggestion gives up passing releases', () => {
    const pins = [makePin('user-data', '>= 0.12', 'too-loose', '>= 1.15.5', { alternatives: ['>= 0.12, < 1.10'] })];
    expect(fixOf(red({ pins }))).toContain('(tfmatrix pin user-data may find a wider range)');
    expect(full(red({ pins }))).toContain('">= 0.12, < 1.10", which also passes');
    expect(fixOf(red({ pins, settings: { searched: true } }))).not.toContain('tfmatrix pin');
  });

  test('differs from a proposed pin, though it is what the files hold', () => {
    const pins = [makePin('user-data', '>= 1.11', 'too-loose', '>= 1.11')];
    const settings = { proposed: { core: '>= 1.0', providers: {} } };
    expect(fixOf(red({ pins, settings }))).toBe('Change the code, or set required_version = ">= 1.11"');
  });

  test.each([
    [
      'below',
      { above: '1.10.0', upTo: '1.15.5' },
      'raise the minimum version in user-data/versions.tf:2 (tfmatrix pin user-data finds it)',
    ],
    ['above', { above: '0.12.31', upTo: '1.9.8' }, 'exclude 1.10.0 with a narrower pin in user-data/versions.tf:2'],
  ])('speaks of the minimum version only for a failure below it: %s', (_, gap, advice) => {
    expect(fixOf(red({ pins: [makePin('user-data', '>= 0.12', 'too-loose', null, { gap })] }))).toContain(
      `or ${advice}`,
    );
  });
});

test('of the failures that a pin excludes, only those at its edge keep a line', () => {
  const cells = [
    makeCell('vpc', '0.11.14', { ...failing('Far', 'main.tf', 1), ...excluded }),
    makeCell('vpc', '0.13.7', { ...failing('Near', 'main.tf', 2), ...excluded }),
    makeCell('vpc', '1.3.9'),
  ];
  expect(render(greenReport({ cells })).match(/^\(✗\) Fails.*/gm)).toEqual([
    '(✗) Fails on 0.13.7, which the pin excludes: main.tf:2 Near',
  ]);
  expect(full(greenReport({ cells }))).toContain('main.tf:1 Far');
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
  const [, yaml] = /matrix\.yml:\n(.*?)\n {4}try/s.exec(render(makeReport({ cells, exitCode: 3 })));
  expect(parse(yaml)).toEqual({ vars: { a: 'x', b: ['z', 'z'] }, mocks: { 'data.aws_ami': { id: 'y' } } });
});

test('one error is told once, though releases trace it to more of our values or fewer', () => {
  const suspect = (name) => ({ kind: 'variable', name, yaml: `vars:\n  ${name}: x` });
  const cells = [['a'], ['a', 'b']].map((names, minor) =>
    makeCell('vpc', `1.${minor}.0`, {
      ...failing('Bad CIDR'),
      ...untested('needs-input', String(names)),
      suspects: names.map(suspect),
    }),
  );
  expect(render(makeReport({ cells, exitCode: 3 })).match(/Bad CIDR/g)).toHaveLength(1);
});

test('one rule is one hazard, with every place that it hits', () => {
  const hazards = [1, 2, 2, 3].map((line) => ({ ...HAZARD, file: 'a.tf', line, message: `Path ${line} breaks.` }));
  expect(render(greenReport({ hazards }))).toContain(
    '▲ a.tf:1 Path 1 breaks. (Terraform >= 1.1.0)\n    also   at lines 2, 3\n',
  );
});

test('a function that a tool lacks is not said to show at apply', () => {
  const hazards = ['a', 'b'].map((name) => ({
    ...HAZARD,
    id: 'unknown-function',
    tool: 'tofu',
    message: `No ${name}.`,
  }));
  expect(full(greenReport({ hazards }))).toMatch(/this run does not reach\n▲ \S+ No a\. \(OpenTofu[^▲]*▲ \S+ No b/);
});

test('differences are capped', () => {
  const [difference] = mixedReport().differences;
  const report = red({ differences: Array(90).fill(difference) });
  expect(render(report).replaceAll('\n', ' ')).toContain('--verbose also shows 90 plan differences.');
  expect(full(report).match(/≠/g)).toHaveLength(50);
  expect(full(report)).toContain('and 40 more differences');
});

test('a pin is told briefly, or in the full report with all that is known', () => {
  const notRun = ['1.0.0', '1.0.1', '1.0.2', '1.2.0'];
  const report = greenReport({
    releases: { terraform: [...notRun, '1.1.0'] },
    pins: [
      makePin('vpc', '>= 1.3', 'could-loosen', '>= 1.0', { notRun, alternatives: ['< 0.12'], notes: ['A note.'] }),
    ],
  });
  expect(render(report, { columns: 120 })).toContain(
    'could be loosened. The runs support required_version = ">= 1.0".',
  );
  expect(render(report)).not.toContain('A note.');
  expect(full(report)).toContain(`
    or      "< 0.12", which also passes
    not run 4 releases that it allows: 1.0.0 to 1.0.2, 1.2.0
    note    A note.`);
});

test.each(['examples/basic', 'vpc/modules/child'])('the pin of %s is left to the full report', (dir) => {
  const scenarios = ['vpc', 'examples/basic'].map((name) => makeScenario(name, '>= 1.3'));
  const report = greenReport({ scenarios, pins: [makePin(dir, '>= 1.3', 'could-loosen', '>= 1.0')] });
  expect([render(report), full(report)].map((text) => text.includes('loosened'))).toEqual([false, true]);
});
