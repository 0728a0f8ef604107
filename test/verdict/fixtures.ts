import { bundledReleases } from '../../src/install/bundled-releases.js';
import { judgePins } from '../../src/verdict/pins/allowed.js';

export const TERRAFORM = bundledReleases('terraform');
export const TOFU = bundledReleases('tofu');

/** A folder. A pin is a `required_version` string, or the fields that differ from one. */
export function folder(dir, pins = [], calls = []) {
  return {
    dir,
    calls,
    pins: pins.map((pin, index) => ({
      kind: pin.name ? 'provider' : 'core',
      name: 'required_version',
      slot: '',
      readBy: pin.file?.endsWith('.tofu') ? ['tofu'] : ['terraform', 'tofu'],
      override: false,
      file: `${dir}/versions.tf`,
      line: index + 2,
      ...(typeof pin === 'string' ? { constraint: pin } : pin),
    })),
  };
}

export function scenario(name, folders = [folder(name)], more = {}) {
  return {
    name,
    dir: folders[0].dir,
    folders,
    digest: name,
    madeUp: [],
    redirected: [],
    declaresResources: false,
    steps: ['init', 'validate', 'plan'],
    testFiles: [],
    hazards: [],
    ...more,
  };
}

/** A cell at `1.5.7`, `tofu@1.9.1` or `1.5.7 aws@5.1.0`. */
export function cell(name, at, status = 'pass', more = {}) {
  const [release, ...listed] = at.split(' ');
  const [tool, version] = release.includes('@') ? release.split('@') : ['terraform', release];
  const providers = listed.map((word) => word.split('@'));
  const failed = status === 'fail' || status === 'crash';
  return {
    id: [name, `${tool}@${version}`, ...listed].join('/'),
    scenario: name,
    tool,
    selector: version,
    version,
    source: 'official',
    sha256: null,
    providers: Object.fromEntries(
      providers.map(([type, version]) => [type, { version, mode: 'real', listed: true, source: null, sha256: null }]),
    ),
    status,
    step: 'plan',
    errorDirs: [],
    expected: false,
    unmetExpect: null,
    reason: null,
    diagnostics: failed ? [{ severity: 'error', summary: 'Broken', detail: '', file: 'main.tf', line: 3 }] : [],
    suspects: [],
    resources: null,
    cached: false,
    durationMs: 1,
    log: '',
    repro: null,
    ...more,
  };
}

export function untested(name, at, code, more = {}) {
  return cell(name, at, 'untested', { reason: { code, message: code }, ...more });
}

/** Observations whose cells are judged as the runner judges them. */
export function observe(scenarios, cells, { settings: chosen, ...more } = {}) {
  const proposed = { core: null, providers: {} };
  const settings = {
    steps: ['init', 'validate', 'plan'],
    keepPins: false,
    allowMissing: false,
    failOn: [],
    proposed,
    ...chosen,
  };
  const infoOf = (name) => scenarios.find((info) => info.name === name);
  return {
    tfmatrix: '0.0.0',
    startedAt: '2026-01-01T00:00:00.000Z',
    durationMs: 1,
    command: 'tfmatrix run',
    settings,
    scenarios,
    releases: { terraform: TERRAFORM, tofu: TOFU },
    cells: cells.map((one) => ({ ...one, ...judgePins(one, infoOf(one.scenario), settings.proposed) })),
    probes: [],
    plans: {},
    notices: [],
    outages: [],
    shard: null,
    interrupted: false,
    ...more,
  };
}

/** One scenario, `m`, with one pin or none. */
export function observeOne(pin, cells, more = {}) {
  return observe([scenario('m', [folder('m', pin === null ? [] : [pin])])], cells, more);
}

/** A plan from plain values. `UNKNOWN` and `secret(hash)` give the other kinds of leaf. */
export const UNKNOWN = { unknown: true };
export const secret = (hash) => ({ sensitive: hash });
export function plan(values, resources = [], legacy = false) {
  const leafOf = (value) => (value?.unknown || value?.sensitive ? value : { value });
  return {
    resources: Object.fromEntries(resources.map((address) => [address, 'create'])),
    values: Object.fromEntries(Object.entries(values).map(([address, value]) => [address, leafOf(value)])),
    legacy,
  };
}
