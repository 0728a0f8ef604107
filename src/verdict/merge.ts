import { isDeepStrictEqual } from 'node:util';
import type { Cell, Probe } from '../model/cell.js';
import { differInSource } from '../model/digest.js';
import type { Finding, Report, RunSettings, Shard } from '../model/report.js';
import type { ScenarioInfo } from '../model/scenario.js';
import { commonItems, compareText, groupBy, uniqueBy } from '../support/collections.js';
import { UsageError } from '../support/errors.js';
import { listOf, quote } from '../support/words.js';
import { sortVersions } from '../versions/version.js';
import { cures, differencesOf, versionsOf } from './blame.js';
import type { CarriedObservations } from './conclude.js';
import { mergeCoverage } from './coverage.js';
import { hasVerdict } from './status.js';

/** Joins the shards of one matrix, or separate runs on the same files, into one run for `conclude`. */
export function mergeObservations(given: readonly Report[]): CarriedObservations {
  const reports = given.toSorted(
    (a, b) => (a.shard?.index ?? 0) - (b.shard?.index ?? 0) || compareText(a.startedAt, b.startedAt),
  );
  const [first] = reports;
  if (!first) throw new UsageError('There is no report to read.');
  const shards = reports.flatMap(({ shard }) => shard ?? []);
  checkShards(reports, shards);
  const settings = mergeSettings(reports, first.settings, shards.length > 0);

  const positions = new Map(shards[0]?.cellIds.map((id, index) => [id, index]));
  const fullyListed = [...new Set(reports.flatMap((report) => report.fullyListed ?? []))].sort();
  const solved = findSolvedInputs(reports);
  // A shard that never met the error which other inputs cure has kept the first ones, and so plans other values.
  const hasOtherInputs = ({ scenarios }: Report, name: string): boolean =>
    !isDeepStrictEqual(scenarios.find((some) => some.name === name)?.solved, solved.get(name));
  const sourced = reports.flatMap((report) =>
    report.cells.map((cell) => ({
      cell,
      plan: hasOtherInputs(report, cell.scenario) ? undefined : report.plans[cell.id],
    })),
  );
  const uncompared = reports.flatMap((report) =>
    report.cells
      .filter((cell) => report.plans[cell.id] && hasOtherInputs(report, cell.scenario))
      .map(
        ({ scenario }) => `Some shards ran ${scenario} with other generated inputs, so their plans are not compared.`,
      ),
  );
  // Of two runs of one cell the later wins, unless only the earlier has a verdict.
  const kept = [...groupBy(sourced, ({ cell }) => cell.id).values()]
    .flatMap((runs) => runs.findLast(({ cell }) => hasVerdict(cell)) ?? runs.slice(-1))
    .sort((a, b) => (positions.get(a.cell.id) ?? 0) - (positions.get(b.cell.id) ?? 0));
  const cells = kept.map(({ cell }) => cell);
  const whole = reports.filter(({ shard }) => shard === null);
  const releases = groupBy(
    reports.flatMap((report) => Object.entries(report.releases)),
    ([subject]) => subject,
  );
  const upgrades = [
    ...new Map(reports.flatMap((report) => report.upgrades ?? []).map((some) => [some.id, some])).values(),
  ];
  const unjoined = whole.length > 1 ? ['Plans were compared within each report, and not across them.'] : [];
  const excluded = [...new Set(reports.flatMap((report) => report.excluded ?? []))];
  return {
    tfmatrix: first.tfmatrix,
    startedAt: reports.map(({ startedAt }) => startedAt).sort()[0] ?? first.startedAt,
    durationMs: Math.max(...reports.map(({ durationMs }) => durationMs)),
    command: [...new Set(reports.map(({ command }) => command.replace(/ --shard[ =]\d+\/\d+/, '')))].join('; '),
    settings,
    scenarios: mergeScenarios(reports, cells).map((scenario) =>
      solved.has(scenario.name) ? { ...scenario, solved: solved.get(scenario.name) } : scenario,
    ),
    releases: Object.fromEntries(
      [...releases].map(([subject, lists]) => [subject, sortVersions(lists.flatMap(([, versions]) => versions))]),
    ),
    ...(fullyListed.length > 0 && { fullyListed }),
    ...mergeLastReleases(reports),
    cells,
    probes: uniqueBy(
      reports.flatMap(({ probes }) => probes),
      ({ id }) => id,
    ).filter((probe) => !isSuperseded(probe, cells)),
    ...(upgrades.length > 0 && { upgrades }),
    ...(first.unreached && reports.every(({ unreached }) => unreached) && { unreached: first.unreached }),
    ...(excluded.length > 0 && { excluded }),
    ...(first.base && reports.length === 1 && { base: first.base }),
    ...(first.origin && { origin: first.origin }),
    plans: Object.fromEntries(kept.flatMap(({ cell, plan }) => (plan ? [[cell.id, plan]] : []))),
    notices: [...new Set([...reports.flatMap(({ notices }) => notices), ...unjoined, ...uncompared])],
    outages: uniqueBy(
      reports.flatMap(({ outages }) => outages),
      ({ subject, selector }) => `${subject} ${selector}`,
    ),
    shard: null,
    interrupted: reports.some(({ interrupted }) => interrupted),
    differences: whole.flatMap(({ differences }) => differences),
    findings: [...findMissing(shards, cells), ...whole.flatMap(({ findings }) => findings)],
  };
}

/** By scenario: the inputs that the first report which had to solve for any ended with. */
function findSolvedInputs(reports: readonly Report[]): Map<string, ScenarioInfo['solved']> {
  const solved = reports.flatMap(({ scenarios }) => scenarios.filter((scenario) => scenario.solved));
  return new Map(uniqueBy(solved, ({ name }) => name).map((scenario) => [scenario.name, scenario.solved]));
}

function checkShards(reports: readonly Report[], shards: readonly Shard[]): void {
  if (shards.length === 0) return;
  if (shards.length < reports.length) {
    throw new UsageError('Shards cannot be merged with a report of a whole run. Merge all the shards first.');
  }
  if (new Set(shards.map(({ total, cellIds }) => JSON.stringify([total, cellIds]))).size > 1) {
    throw new UsageError(
      'These shards come from different matrices: their runs or their number differ. Give every job the same versions, as `tfmatrix list --github-matrix` does.',
    );
  }
}

function mergeSettings(reports: readonly Report[], first: RunSettings, sharded: boolean): RunSettings {
  const spell = ({ steps, keepPins, proposed, allowMissing, failOn }: RunSettings): Record<string, unknown> => ({
    '--steps': steps,
    '--keep-pins': keepPins,
    '--pin': proposed.core,
    '--provider-pin': Object.entries(proposed.providers).sort(),
    // These two change no cell, so separate runs may differ in them.
    ...(sharded && { '--allow-missing': allowMissing, '--fail-on': failOn.toSorted() }),
  });
  const differing = Object.keys(spell(first)).filter(
    (flag) => new Set(reports.map(({ settings }) => JSON.stringify(spell(settings)[flag]))).size > 1,
  );
  if (differing.length > 0) {
    throw new UsageError(`These reports cannot be merged: their settings differ in ${listOf(differing)}.`);
  }
  const minimums = reports.flatMap(({ settings }) => settings.minCoverage ?? []);
  return {
    ...first,
    ...(minimums.length > 0 && { minCoverage: Math.max(...minimums) }),
    ...(reports.some(({ settings }) => settings.sandbox === 'off') && { sandbox: 'off' }),
    allowMissing: reports.every(({ settings }) => settings.allowMissing),
    failOn: [...new Set(reports.flatMap(({ settings }) => settings.failOn))],
  };
}

function mergeScenarios(reports: readonly Report[], cells: readonly Cell[]): ScenarioInfo[] {
  const byName = groupBy(
    reports.flatMap(({ scenarios }) => scenarios),
    ({ name }) => name,
  );
  for (const [name, copies] of byName) {
    if (new Set(copies.map(({ steps }) => String(steps))).size > 1)
      throw new UsageError(`These reports cannot be merged: the steps of scenario ${quote(name)} differ.`);
    if (copies.some((a) => copies.some((b) => differInSource(a, b)))) {
      throw new UsageError(`These reports cannot be merged: the files or inputs of scenario ${quote(name)} differ.`);
    }
  }
  const complete = reports.find(({ scenarios }) => scenarios.length === byName.size);
  const names = new Set([...cells.map(({ scenario }) => scenario), ...byName.keys()]);
  const merged = complete?.scenarios ?? [...names].flatMap((name) => byName.get(name)?.[0] ?? []);
  return merged.map((scenario) => ({ ...scenario, ...mergeCoverage(byName.get(scenario.name) ?? []) }));
}

function findMissing(shards: readonly Shard[], cells: readonly Cell[]): Finding[] {
  const [first] = shards;
  if (!first) return [];
  const present = new Set(cells.map(({ id }) => id));
  const absentCells = first.cellIds.filter((id) => !present.has(id));
  const absentShards = Array.from({ length: first.total }, (_, index) => index + 1)
    .filter((wanted) => !shards.some(({ index }) => index === wanted))
    .map((index) => `${index}/${first.total}`);
  if (absentCells.length + absentShards.length === 0) return [];
  const cause = absentShards.length > 0 ? `No report for shard ${listOf(absentShards)}` : 'The shards are incomplete';
  const message = `${cause}: ${absentCells.length} of ${first.cellIds.length} runs have no result.`;
  return [
    { kind: 'missing-shard', severity: 'error', scenario: null, message, cells: absentCells, file: null, line: null },
  ];
}

/** A shard that holds no pass seeks one on other releases. Where another shard has it, one run would not have asked. */
function isSuperseded(probe: Probe, cells: readonly Cell[]): boolean {
  if (cells.some(({ id }) => id === probe.id)) return true;
  const failure = cells.find(({ id }) => id === probe.of);
  if (!failure || probe.asks !== 'blame' || (probe.tool === failure.tool && probe.version === failure.version))
    return false;
  const versions = versionsOf(failure);
  return cells.some(
    (cell) => cell.scenario === failure.scenario && cures(cell, failure) && differencesOf(versions, cell).length === 1,
  );
}

/** Every report that ran a provider must agree, since in one of them its name may stand for a fork. */
function mergeLastReleases(reports: readonly Report[]): Pick<Report, 'lastReleases'> {
  const names = new Set(reports.flatMap(({ lastReleases = {} }) => Object.keys(lastReleases)));
  const agreed = [...names].flatMap((name) => {
    const running = reports.filter(({ releases }) => Object.hasOwn(releases, name));
    const last = commonItems(running.map(({ lastReleases }) => lastReleases?.[name] ?? []));
    return last.length > 0 ? [[name, last] as const] : [];
  });
  return agreed.length > 0 ? { lastReleases: Object.fromEntries(agreed) } : {};
}
