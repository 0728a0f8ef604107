/** Text that some format would obey if it were not escaped. */
export const AWKWARD =
  '<script>alert(1)</script> ]]> a|b `x` ``` "q" & %0A \x1b[31mred\x07\r\n::error::no ##[error]no\n# big';

export function makeCell(scenario, release, fields = {}) {
  const [tool, version] = release.startsWith('tofu@') ? release.split('@') : ['terraform', release];
  const listed = Object.entries(fields.providers ?? {}).filter(([, provider]) => provider.listed);
  return {
    id: [scenario, `${tool}@${version}`, ...listed.map(([name, provider]) => `${name}@${provider.version}`)].join('/'),
    scenario,
    tool,
    selector: version,
    version,
    source: 'official',
    sha256: 'ab'.repeat(32),
    providers: {},
    status: 'pass',
    step: 'plan',
    pin: 'allows',
    excludedBy: [],
    errorDirs: [],
    expected: false,
    unmetExpect: null,
    reason: null,
    diagnostics: [],
    suspects: [],
    resources: 2,
    cached: false,
    durationMs: 1200,
    log: '$ terraform init\nInitialized.',
    repro: `tfmatrix repro ${scenario} ${release}`,
    ...(/fail|crash/.test(fields.status) && { blame: [tool, ...listed.map(([name]) => name)] }),
    ...fields,
  };
}

export function failing(summary, file = 'main.tf', line = 7, detail = '') {
  const diagnostics = [{ severity: 'error', summary, detail, file, line }];
  return { status: 'fail', step: 'validate', resources: null, diagnostics };
}

export function untested(code, message) {
  return { status: 'untested', step: null, resources: null, log: '', reason: { code, message } };
}

export const excluded = { pin: 'excludes', excludedBy: ['terraform'] };

export function provider(name, version, mode = 'mock', listed = true) {
  return { providers: { [name]: { version, mode, listed, source: null, sha256: null } } };
}

export function makeScenario(name, constraint, fields = {}) {
  const pin = { constraint, file: `${name}/versions.tf`, line: 2, kind: 'core', name: 'required_version', slot: '' };
  const pins = constraint === null ? [] : [{ ...pin, readBy: ['terraform', 'tofu'], override: false }];
  const folders = [{ dir: name, calls: [], pins }];
  return {
    name,
    dir: name,
    folders,
    digest: 'd',
    madeUp: [],
    redirected: [],
    declaresResources: true,
    steps: ['init', 'validate', 'plan'],
    testFiles: [],
    hazards: [],
    ...fields,
  };
}

export function makePin(dir, constraint, standing, suggested, fields = {}) {
  const declared = constraint === null ? [] : [{ constraint, file: `${dir}/versions.tf`, line: 2 }];
  return {
    dir,
    subject: 'terraform',
    declared,
    standing,
    suggested,
    notRun: [],
    alternatives: [],
    notes: [],
    ...fields,
  };
}

export function makeFinding(kind, message, fields = {}) {
  return { kind, severity: 'error', scenario: null, message, cells: [], file: null, line: null, ...fields };
}

export function makeReport({ settings, ...fields } = {}) {
  return {
    schemaVersion: 1,
    tfmatrix: '0.1.0',
    startedAt: '2026-08-01T03:17:00.000Z',
    durationMs: 14_000,
    command: 'tfmatrix run',
    settings: {
      steps: ['init', 'validate', 'plan'],
      keepPins: false,
      allowMissing: false,
      failOn: [],
      proposed: { core: null, providers: {} },
      ...settings,
    },
    scenarios: [],
    releases: {},
    cells: [],
    probes: [],
    plans: {},
    notices: [],
    outages: [],
    shard: null,
    interrupted: false,
    differences: [],
    hazards: [],
    pins: [],
    findings: [],
    changes: null,
    exitCode: 0,
    ...fields,
  };
}

export function greenReport(fields = {}) {
  return makeReport({
    scenarios: [makeScenario('vpc', '>= 1.3')],
    cells: ['1.3.9', '1.15.5', 'tofu@1.11.5'].map((release) => makeCell('vpc', release)),
    pins: [makePin('vpc', '>= 1.3', 'backed', '>= 1.3')],
    ...fields,
  });
}

export const HAZARD = {
  scenario: 'user-data',
  id: 'provisioner-remote-path',
  affects: '>= 1.1.0',
  file: 'user-data/main.tf',
  line: 30,
  message: '$HOME in a destination is no longer expanded.',
  source: 'https://developer.hashicorp.com/terraform/language/v1.1.x/upgrade-guides',
};

/** A little of everything: a loose pin, justified failures, a missing release, a difference and a hazard. */
export function mixedReport(fields = {}) {
  const missing = (version) => untested('unavailable', `No source has Terraform ${version}.`);
  const badName = { ...failing('Invalid argument name', 'quoted/main.tf', 4), ...excluded };
  const badCall = failing('Error in function call', 'user-data/main.tf', 7, 'Call to "templatefile" failed.');
  const cells = [
    makeCell('quoted', '0.11.14', provider('vsphere', null, 'inferred', false)),
    ...['0.12.31', '1.9.8', '1.10.0', '1.15.5', 'tofu@1.11.5'].map((release) => makeCell('quoted', release, badName)),
    makeCell('user-data', '0.11.14', excluded),
    makeCell('user-data', '0.12.31', { cached: true, ...provider('aws', '5.100.0', 'mock', false) }),
    ...['1.0.11', '1.1.0'].map((version) => makeCell('user-data', version, missing(version))),
    makeCell('user-data', '1.10.0', badCall),
    ...['1.9.8', '1.15.5', 'tofu@1.11.5'].map((release) => makeCell('user-data', release)),
  ];
  const broken = ['user-data/terraform@1.10.0'];
  const values = [
    { cells: ['user-data/terraform@1.9.8'], value: '25_000' },
    { cells: ['user-data/terraform@1.15.5'], value: 25000 },
    { cells: ['user-data/tofu@1.11.5'], value: null, absent: true },
  ];
  return makeReport({
    scenarios: [makeScenario('quoted', '< 0.12'), makeScenario('user-data', '>= 0.12', { madeUp: ['name'] })],
    releases: { terraform: ['0.11.14', '0.12.31', '1.0.11', '1.1.0', '1.9.8', '1.10.0', '1.10.1', '1.15.5'] },
    cells,
    pins: [
      makePin('quoted', '< 0.12', 'backed', '< 0.12'),
      makePin('user-data', '>= 0.12', 'too-loose', '>= 0.12, != 1.10.0, != 1.10.1', { notRun: ['1.0.11', '1.1.0'] }),
    ],
    findings: [makeFinding('too-loose', 'The pin admits 1.10.0.', { scenario: 'user-data', cells: broken })],
    differences: [{ scenario: 'user-data', address: 'output.quota', values }],
    hazards: [HAZARD],
    changes: { newlyFailing: broken, fixed: [], newlyReleased: ['user-data/terraform@1.15.5'], newlyUntested: [] },
    exitCode: 1,
    ...fields,
  });
}

/** 200 releases, as a search gives: the first 20 fail outside the pin and one fails inside it. */
export function searchReport() {
  const versions = Array.from({ length: 200 }, (_, index) => `1.${Math.floor(index / 10)}.${index % 10}`);
  const resultOf = (index) =>
    index < 20 ? { ...failing('Too old'), ...excluded } : index === 100 ? failing('Bug') : {};
  return makeReport({
    scenarios: [makeScenario('vpc', '>= 1.2')],
    releases: { terraform: versions },
    cells: versions.map((version, index) => makeCell('vpc', version, resultOf(index))),
    findings: [makeFinding('too-loose', 'The pin admits 1.10.0.', { cells: ['vpc/terraform@1.10.0'] })],
    exitCode: 1,
  });
}

/** Every field that a user or Terraform can fill holds `text`. */
export function reportFilledWith(text) {
  const common = { log: text, repro: text };
  const cells = [
    makeCell(text, '1.9.8', { ...failing(text, text, 1, text), ...common, ...provider(text, '1.0.0') }),
    makeCell(text, '1.10.0', {
      ...untested('needs-input', text),
      ...common,
      suspects: [{ kind: 'variable', name: text, yaml: text }],
    }),
    makeCell(text, '1.12.0', {
      ...provider(text, '1.0.0'),
      diagnostics: [
        { severity: 'warning', summary: text, detail: text, file: text, line: 1, block: text, argument: text },
      ],
    }),
    makeCell(text, '1.11.0', { ...untested('unavailable', text), version: null, selector: text }),
  ];
  const ids = [cells[0].id];
  return makeReport({
    tfmatrix: text,
    startedAt: text,
    command: text,
    scenarios: [makeScenario(text, null, { madeUp: [text], testFiles: [text] })],
    cells,
    probes: cells.map((cell) => ({
      ...cell,
      id: `${cell.id}/p`,
      asks: 'floor',
      of: cell.id,
      standsInFor: { [text]: text },
    })),
    notices: [text],
    outages: [{ subject: text, selector: text, message: text }],
    differences: [{ scenario: text, address: text, values: [{ cells: ids, value: text }] }],
    hazards: [{ scenario: text, id: text, affects: text, file: text, line: 1, message: text, source: text }],
    pins: [makePin(text, text, 'too-loose', text, { notes: [text], alternatives: [text] })],
    findings: [makeFinding('unmet-expect', text, { scenario: text, file: text, line: 1 })],
    changes: { newlyFailing: ids, fixed: [], newlyReleased: ids, newlyUntested: [] },
    exitCode: 1,
  });
}

/** 60 roots on 25 releases. Two fail in a module that they share, one of them newly, and one crashes. */
export function largeReport(detail = '') {
  const names = Array.from({ length: 60 }, (_, index) => `s${String(index).padStart(2, '0')}`);
  const shared = failing('Unsupported argument', 'modules/db/main.tf', 7, detail);
  const odd = { 's41 24': shared, 's50 24': shared, 's07 1': { ...failing('panic'), status: 'crash' } };
  const cells = names.flatMap((name) =>
    Array.from({ length: 25 }, (_, minor) => makeCell(name, `1.${minor}.0`, odd[`${name} ${minor}`])),
  );
  const crash = cells.find(({ status }) => status === 'crash');
  return makeReport({
    scenarios: names.map((name) => makeScenario(name, '>= 1.0')),
    cells,
    probes: [{ ...crash, id: `${crash.id}#1`, asks: 'repeat', of: crash.id, standsInFor: {} }],
    pins: [makePin('s41', '>= 1.0', 'too-loose', '>= 1.0, < 1.24.0')],
    changes: { newlyFailing: ['s41/terraform@1.24.0'], fixed: [], newlyReleased: [], newlyUntested: [] },
    origin: { repository: 'acme/infra', commit: '0123456789ab', folder: 'live' },
    exitCode: 1,
  });
}
