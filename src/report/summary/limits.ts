import { posix } from 'node:path';
import type { Cell, CellProvider } from '../../model/cell.js';
import { DEFAULT_STEPS, type Step } from '../../model/names.js';
import type { Report } from '../../model/report.js';
import { listOf } from '../../support/words.js';
import { applies, chooseSteps, runsTests } from '../../terraform/steps/choice.js';
import { inStepOrder, isLaterStep } from '../../terraform/steps/step.js';
import { hasVerdict, planKindOf, stepsIn } from '../../verdict/status.js';
import { listedProviders, subjectName } from '../grid.js';
import { count, listSome } from '../text.js';
import { type Item, remark } from './item.js';
import { describeUntestedProbes } from './probes.js';

const UPGRADE_LIMIT =
  'No cloud was read, so an upgrade shows no drift, and nothing that only a real refresh or apply would.';

/** In full, what the run does not show, however green it is. */
export function limitItems(report: Report): Item[] {
  const ofUpgrades = report.upgrades ? [remark([UPGRADE_LIMIT])] : [];
  if (report.upgrades && report.cells.length === 0)
    return [...describeUnreached(report).map((line) => remark([line])), ...ofUpgrades];
  if ((report.unreached || report.excluded) && report.scenarios.length === 0)
    return describeUnreached(report).map((line) => remark([line]));
  const ran = report.cells.filter(hasVerdict);
  const steps = stepsNotRun(report);
  const tests = testFilesOf(report);
  // A run that fails early has asked no provider to plan, whatever its mode.
  const planned = ran.filter(
    (cell) => cell.status === 'pass' || Object.values(cell.providers).some(({ plan }) => plan),
  );
  const offline = nameProviders(planned, (some) => some.mode === 'mock' && planKindOf(some) !== 'faked').join(', ');
  const mocked = nameProviders(
    planned,
    (some) => some.mode !== 'inferred' && planKindOf(some) === 'faked' && !some.faked,
  ).join(', ');
  const inferred = nameProviders(ran, ({ mode }) => mode === 'inferred').join(', ');
  const mockedTypes = ran.flatMap((cell) => Object.values(cell.providers)).flatMap((some) => some.faked ?? []);
  const releases = releasesNotRun(report, [...ran, ...report.probes.filter(hasVerdict)]);
  const redirected = [...new Set(report.scenarios.flatMap((scenario) => scenario.redirected))].join(', ');
  const hooks = hooksOf(report);
  const checked = ran.some((cell) => cell.unchecked);
  const unchecked = [...new Set(ran.flatMap((cell) => cell.unchecked ?? []))];
  const withoutCommand = [
    ...new Set(report.cells.flatMap((cell) => (cell.testsSkipped ? `${subjectName(cell.tool)} ${cell.version}` : []))),
  ];
  const lines = [
    steps.length > 0 && `${steps.length === 1 ? 'Step' : 'Steps'} not run: ${steps.join(', ')}.`,
    hasApplied(report) &&
      'Applied with no cloud: its values are mocked, and no provisioner was executed. No provider refreshed or deleted an object, so a real second plan may have changes, and a real destroy may be refused.',
    withoutCommand.length > 0 &&
      `${listSome(withoutCommand, 5)} ${withoutCommand.length > 1 ? 'have' : 'has'} no test command.`,
    tests.length > 0 && `Test files not run: ${listSome(tests, 3)}.`,
    ...describeUntestedProbes(report),
    releases && `Releases not run: ${releases}.`,
    offline && `Planned by the real provider, but with no cloud: ${offline}.`,
    mockedTypes.length > 0 && `Types with mocked values: ${listSome([...new Set(mockedTypes)].sort(), 5)}.`,
    mocked && `Mocked, so not planned by the real provider: ${mocked}.`,
    inferred && `Mocked from an inferred schema, so arguments go unchecked: ${inferred}.`,
    redirected && `Pointed at local state, so their ${checked ? 'values' : 'settings'} go unchecked: ${redirected}.`,
    hooks.length > 0 && `Terragrunt hooks not run: ${listSome(hooks, 8)}.`,
    unchecked.length > 0 && `Not checked by the release, or only in part: ${listSome(unchecked, 8)}.`,
    ...describeUnreached(report),
    ...report.scenarios.flatMap(describeInputs),
    report.settings.keepPins && 'Pins were kept, so the code was not tried outside them.',
    report.shard && `This is shard ${report.shard.index} of ${report.shard.total}; the other shards hold the rest.`,
  ];
  return [...lines.flatMap((line) => (line ? [remark([line])] : [])), ...ofUpgrades];
}

export function hooksOf({ scenarios }: Pick<Report, 'scenarios'>): string[] {
  return [...new Set(scenarios.flatMap(({ hooksNotRun = [] }) => hooksNotRun))];
}

export function describeUnreached({ unreached, excluded }: Pick<Report, 'unreached' | 'excluded'>): string[] {
  const { ref, scenarios = [] } = unreached ?? {};
  return [
    ...(scenarios.length > 0 ? [`Left out, as no change since ${ref} reaches them: ${listSome(scenarios, 12)}.`] : []),
    ...(excluded ? [`Left out, as Terragrunt excludes them: ${listSome(excluded, 12)}.`] : []),
  ];
}

function describeInputs({ name, madeUp, takenFrom, solved }: Report['scenarios'][number]): string[] {
  const [vars = [], mocks = [], files = []] = [solved?.vars, solved?.mocks, solved?.files].map((some = {}) =>
    Object.keys(some),
  );
  const changed = [...vars.map((key) => `var.${key}`), ...mocks];
  return [
    madeUp.length > 0 &&
      `Variables generated for ${name}${takenFrom ? `, with values from ${takenFrom}` : ''}: ${listSome(madeUp, 8)}.`,
    changed.length > 0 && `Set or changed to get past an error of ${name}: ${listSome(changed, 8)}.`,
    files.length > 0 && `Missing, so ${name} got a generated file: ${listSome(files, 8)}.`,
  ].flatMap((line) => line || []);
}

/** The steps that were not asked for, and those that no run got as far as. */
export function stepsNotRun(report: Report): string[] {
  const { settings, scenarios } = report;
  const unapplied = scenarios.filter(({ name }) => !applies(stepsIn(report, name))).length;
  const share = unapplied < scenarios.length ? ` for ${unapplied} of ${count(scenarios.length, 'scenario')}` : '';
  const run = stepsRun(report, [...report.cells, ...report.probes]);
  const unreached = settings.steps.filter((step) => !run.includes(step) && !runsTests([step]));
  return [
    ...(unreached.length > 0 ? [`${listOf(unreached)} (no run got that far)`] : []),
    ...DEFAULT_STEPS.filter((step) => !settings.steps.includes(step)),
    ...(applies(settings.steps)
      ? chooseSteps({ steps: [], apply: true }).filter((step) => !settings.steps.includes(step))
      : unapplied > 0 || scenarios.length === 0
        ? [`apply${share} (--apply)`]
        : []),
  ];
}

/** The steps that some run really got to. */
export function stepsRun(report: Report, runs: readonly Cell[] = report.cells): Step[] {
  return inStepOrder(
    runs.flatMap(({ scenario, step: last, tests }) =>
      stepsIn(report, scenario).filter((step) =>
        runsTests([step]) ? tests !== undefined : last !== null && !isLaterStep(step, last),
      ),
    ),
  );
}

export function hasApplied(report: Report): boolean {
  return applies(stepsRun(report));
}

/** Those that no cell ran. */
export function testFilesOf({ scenarios, cells }: Report): string[] {
  const dirs = new Map(scenarios.map(({ name, dir }) => [name, dir]));
  const run = new Set(
    cells.flatMap(({ scenario, tests = [] }) => tests.map(({ file }) => posix.join(dirs.get(scenario) ?? '', file))),
  );
  return [...new Set(scenarios.flatMap(({ testFiles }) => testFiles))].filter((file) => !run.has(file));
}

export function nameProviders(cells: readonly Cell[], isMeant: (provider: CellProvider) => boolean): string[] {
  const providers = cells.flatMap((cell) => Object.entries(cell.providers));
  const names = providers.filter(([, provider]) => isMeant(provider)).map(([name]) => name);
  return [...new Set(names)].sort();
}

function releasesNotRun(report: Report, ran: readonly Cell[]): string {
  const run = new Set(
    ran.flatMap((cell) => [[cell.tool, cell.version], ...listedProviders(cell)]).map((pair) => pair.join('@')),
  );
  return Object.entries(report.releases)
    .flatMap(([subject, versions]) => {
      const left = versions.filter((version) => !run.has(`${subject}@${version}`)).length;
      const share = left === versions.length ? `all ${left}` : `${left} of ${versions.length}`;
      return left === 0 ? [] : [`${share} for ${subjectName(subject)}`];
    })
    .join(', ');
}
