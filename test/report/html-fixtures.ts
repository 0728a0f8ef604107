import { excluded, failing, makeCell, makeFinding, makeReport, makeScenario, provider } from './fixtures.js';

const TERRAFORM = '0.12.31 0.13.7 1.3.9 1.4.7 1.5.7 1.6.6 1.7.5 1.8.5 1.9.8 1.10.0 1.11.2 1.13.5 1.15.5'.split(' ');
const RELEASES = [...TERRAFORM, 'tofu@1.8.8', 'tofu@1.10.6', 'tofu@1.11.5'];
const AREAS = ['network', 'storage', 'kubernetes_cluster', 'monitoring/dashboards', 'identity', 'load-balancer'];
const STAGES = ['dev', 'test', 'staging', 'production', 'recovery', 'sandbox'];
const NAMES = STAGES.flatMap((stage) => AREAS.map((area) => `${stage}/${area}`));
const CAUSES = 20;

export const NEW_FAILURE = 'staging/storage/terraform@1.15.5';
export const OLD_FAILURE = 'dev/storage/terraform@1.6.6';
export const NEW_OUTSIDE_PIN = 'sandbox/identity/terraform@0.13.7';

/**
 * 36 scenarios on 16 releases, with a baseline. Every network has a row for each of two provider versions.
 * 20 scenarios fail, each with its own error, on one release, and no two neighbours on the same.
 */
export function nightlyReport(fields = {}) {
  const cells = NAMES.flatMap((name, row) => {
    const axis = name.endsWith('network') ? [provider('aws', '5.100.0'), provider('aws', '6.46.0')] : [{}];
    const detail = `An argument named "option_${row}" is not expected here.`;
    const failure = {
      ...failing('Unsupported argument', `${name}/main.tf`, 10 + row, detail),
      log: `Error: ${detail}`,
    };
    const resultAt = (column) => {
      if (column < 2) return { ...failing('Unsupported block type', `${name}/main.tf`), ...excluded };
      return row < CAUSES && column === (row === 13 ? 12 : 2 + ((row * 3) % 14)) ? failure : {};
    };
    return axis.flatMap((providers) =>
      RELEASES.map((release, column) => makeCell(name, release, { ...providers, ...resultAt(column) })),
    );
  });
  const broken = cells.find(({ id }) => id === NEW_FAILURE);
  broken.coverage = { planned: 3, declared: 4 };
  broken.providers = provider('aws', '6.46.0', 'mock', false).providers;
  broken.tests = [{ file: 'tests/defaults.tftest.hcl', run: 'creates_a_bucket_with_the_default_name', status: 'pass' }];
  const repeat = { ...broken, id: `${NEW_FAILURE}#1`, asks: 'repeat', of: NEW_FAILURE, standsInFor: {} };
  return makeReport({
    scenarios: NAMES.map((name) => makeScenario(name, '>= 1.3')),
    releases: { terraform: TERRAFORM },
    cells,
    probes: [repeat],
    findings: cells
      .filter(({ status, pin }) => status === 'fail' && pin === 'allows')
      .map(({ id, scenario }) => makeFinding('too-loose', 'The pin allows it.', { scenario, cells: [id] })),
    changes: {
      newlyFailing: [NEW_FAILURE, NEW_OUTSIDE_PIN],
      newlyFailingProbes: [repeat.id],
      fixed: ['recovery/storage/terraform@1.9.8'],
      newlyReleased: [],
      newlyUntested: [],
    },
    origin: { repository: 'acme/infra', commit: '0123456789ab', folder: 'live' },
    exitCode: 1,
    ...fields,
  });
}
