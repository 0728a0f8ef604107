import type { Cell } from '../model/cell.js';
import type { Diagnostic } from '../model/diagnostic.js';
import type { Report } from '../model/report.js';
import { groupBy, remember, uniqueBy } from '../support/collections.js';
import { failuresOf } from '../verdict/blame.js';
import { errorKey } from '../verdict/same-error.js';
import { isProbe } from '../verdict/status.js';
import { explainingLine } from '../verdict/why/explain.js';
import { labelOf } from '../verdict/words.js';
import { isTool } from '../versions/version.js';
import { errorsOf, type FailureKind, failureKindOf } from './failures.js';

/** One mistake, with each place where it was made. */
export interface Mistake {
  readonly error: Diagnostic;
  /** The run that gave `error`. */
  readonly run: Cell;
  readonly otherPlaces: readonly Diagnostic[];
}

/** One reason for failing, however many scenarios and releases show it. */
export interface Cause {
  readonly kind: FailureKind;
  /** The cells and probes that fail for it. */
  readonly runs: readonly Cell[];
  /** The run whose inputs and command stand for them all. */
  readonly sample: Cell;
  /** Several, where they always come together. None, where Terraform printed no error. */
  readonly mistakes: readonly Mistake[];
}

/** A cell, a probe or an upgrade. */
type Failed = Pick<Cell, 'scenario' | 'step'>;

/** An error of a run. Undefined where Terraform printed none. */
export interface Sighting<Run extends Failed = Cell> {
  readonly run: Run;
  readonly error: Diagnostic | undefined;
}

export interface MistakeRules<Run> {
  /** The errors of a run that are to be told. */
  errorsOf(run: Run): readonly Diagnostic[];
  /** Whether one line may fail in the run for another reason than in others. If not, releases only word it differently. */
  needsHeading(run: Run): boolean;
}

const CELL_RULES: MistakeRules<Cell> = {
  // One error is enough for a failure that needs no action.
  errorsOf: (run) => errorsOf(run).slice(0, failureKindOf(run) === 'allowed' ? undefined : 1),
  needsHeading: (run) => failureKindOf(run) === 'allowed' && Boolean(run.blame?.length),
};

const found = new WeakMap<Report, Cause[]>();

export function findCauses(report: Report): Cause[] {
  return remember(found, report, () =>
    [...groupBy(failuresOf(report), classOf).values()].flatMap((failures) => groupIntoCauses(failures)),
  );
}

/** Failures that call for different fixes are never one cause, even with the same error. */
function classOf(run: Cell): string {
  const kind = failureKindOf(run);
  const blamed = (kind === 'excluded' ? run.excludedBy : (run.blame ?? [])).map((name) => (isTool(name) ? '' : name));
  // Several values of one variable often trip over the same lines, and then the first is enough to show them.
  const variables = isProbe(run) && run.vars && Object.keys(run.vars);
  return JSON.stringify([kind, run.pin, run.status, blamed, variables || null]);
}

/** Groups the errors of some runs by place, and then the places by what is wrong there. */
export function findMistakes<Run extends Failed>(
  failures: readonly Run[],
  rules: MistakeRules<Run>,
): { runs: Run[]; places: Sighting<Run>[][] }[] {
  const sightings = failures.flatMap((run): Sighting<Run>[] => {
    const errors = rules.errorsOf(run);
    return errors.length === 0 ? [{ run, error: undefined }] : errors.map((error) => ({ run, error }));
  });
  const all = [...groupBy(sightings, (sighting) => placeKey(sighting, rules.needsHeading(sighting.run))).values()];
  return [...groupBy(all, ([first]) => wordingKey(first as Sighting<Run>)).values()].map((places) => ({
    runs: [...new Set(places.flat().map(({ run }) => run))],
    places,
  }));
}

function groupIntoCauses(failures: readonly Cell[]): Cause[] {
  const mistakes = findMistakes(failures, CELL_RULES).map(({ runs, places }) => ({
    runs,
    told: places.map(chooseWording),
  }));
  const versionsOf = ({ runs }: { runs: readonly Cell[] }): string =>
    JSON.stringify([...new Set(runs.map((run) => `${run.scenario} ${labelOf(run)}`))].sort());
  return [...groupBy(mistakes, versionsOf).values()].flatMap((together): Cause[] => {
    const runs = [...new Set(together.flatMap((mistake) => mistake.runs))];
    const sample = together[0]?.told[0]?.run;
    const kind = sample && failureKindOf(sample);
    return sample && kind ? [{ kind, runs, sample, mistakes: together.flatMap(({ told }) => toMistake(told)) }] : [];
  });
}

/** The oldest release to blame shows where a pin goes wrong. For code that fails everywhere, the newest words it best. */
function chooseWording(sightings: readonly Sighting[]): Sighting {
  const [first] = sightings as [Sighting];
  if (first.run.blame?.length || failureKindOf(first.run) !== 'allowed') return first;
  return sightings.findLast(({ run }) => run.scenario === first.run.scenario && run.tool === first.run.tool) ?? first;
}

function placeKey(sighting: Sighting<Failed>, needsHeading: boolean): string {
  const { error } = sighting;
  if (!error || error.file === null) return wordingKey(sighting);
  return needsHeading || error.line === null ? errorKey(error) : JSON.stringify([error.file, error.line]);
}

function wordingKey({ run, error }: Sighting<Failed>): string {
  if (!error) return JSON.stringify([run.scenario, run.step]);
  const type = error.block?.replace(/\.[^.]*$/, '');
  return JSON.stringify([error.summary, explainingLine(error), error.argument, type, error.test]);
}

function toMistake([first, ...others]: readonly Sighting[]): Mistake[] {
  if (!first?.error) return [];
  const places = uniqueBy(
    [first.error, ...others.flatMap(({ error }) => error ?? [])],
    ({ file, line }) => `${file}:${line}`,
  );
  return [{ error: first.error, run: first.run, otherPlaces: places.slice(1) }];
}
