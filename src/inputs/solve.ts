import type { Solution } from '../config/matrix.js';
import type { ScenarioView } from '../execution/job.js';
import { uniqueBy } from '../support/collections.js';
import { nameError } from '../terraform/diagnostics.js';
import { type Lead, propose, proposeControl } from './propose.js';
import { applyChange, type Change, overlap } from './slots.js';

export const MOST_TRIES = 12;
export const NO_SOLUTION: Solution = { vars: {}, mocks: {}, files: {} };

/** What one plan showed. */
export interface Trial {
  readonly view: ScenarioView;
  /** Its errors, or null where it had trouble. */
  readonly leads: readonly Lead[] | null;
}

interface Attempt {
  readonly lead: Lead;
  readonly change: Change;
}

export interface Oracle<Tried extends Trial> {
  plan(solution: Solution): Promise<Tried>;
  viewOf(solution: Solution): Promise<ScenarioView>;
  /** Whether the same inputs pass on another version. A default is then not the cause. */
  passesElsewhere(trial: Tried): Promise<boolean>;
}

/**
 * Each try makes one change for each error. A change is kept only if its error is then gone, so every value of the
 * solution was shown to cure one. An error that stays word for word when all its inputs change is settled as the module's.
 * `last` is the trial that is nearest to the solution.
 */
export async function solve<Tried extends Trial>(
  first: Tried,
  start: Solution,
  oracle: Oracle<Tried>,
): Promise<{ solution: Solution; last: Tried }> {
  let [solution, last] = [start, first];
  const spent = new Set<string>();
  const cured: Attempt[] = [];
  const keyOf = (lead: Lead, { slot, value }: Change): string => JSON.stringify([placeOf(lead), slot.path, value]);
  let mayChangeDefaults: boolean | undefined;
  for (let count = 0; count < MOST_TRIES; count++) {
    const open = uniqueBy(last.leads ?? [], placeOf).filter(
      ({ diagnostic }) => !solution.settled?.includes(nameError(diagnostic)),
    );
    const controls = open.flatMap((lead) => {
      const [changes, name] = [proposeControl(lead, last.view), nameError(lead.diagnostic)];
      return changes && spent.size < spent.add(name).size ? { changes, name } : [];
    });
    if (controls.length > 0) {
      const { leads } = await oracle.plan(controls.flatMap(({ changes }) => changes).reduce(applyChange, solution));
      const same = controls
        .map(({ name }) => name)
        .filter((name) => leads?.some(({ diagnostic }) => nameError(diagnostic) === name));
      if (same.length > 0) solution = { ...solution, settled: [...(solution.settled ?? []), ...same] };
      continue;
    }
    const attempts: Attempt[] = [];
    for (const lead of open) {
      for (const change of await propose(lead, last.view)) {
        if (spent.has(keyOf(lead, change))) continue;
        // Another error's change may cure this one too.
        if (attempts.some((other) => overlap(other.change.slot, change.slot))) break;
        if (
          change.slot.isDefault &&
          attempts.some((other) => other.change.slot.isDefault && other.lead.site?.block === lead.site?.block)
        )
          break;
        if (change.slot.isDefault && !lead.isRule) {
          mayChangeDefaults ??= !(await oracle.passesElsewhere(last));
          if (!mayChangeDefaults) continue;
        }
        spent.add(keyOf(lead, change));
        attempts.push({ lead, change });
        break;
      }
    }
    if (attempts.length === 0) break;
    const withAll = (some: readonly Attempt[]): Solution =>
      some.reduce((next, { change }) => applyChange(next, change), solution);
    const trial = await oracle.plan(withAll(attempts));
    if (!trial.leads) break;
    const [left, places] = [new Set(trial.leads.map(gistOf)), new Set(trial.leads.map(placeOf))];
    // An error further up, where one was cured before, hides the others.
    const undoes = ({ lead, change }: Attempt): boolean =>
      cured.some(
        (old) =>
          overlap(change.slot, old.change.slot) &&
          (left.has(gistOf(old.lead)) ||
            (placeOf(old.lead) !== placeOf(lead) &&
              places.has(placeOf(old.lead)) &&
              !last.leads?.some((some) => placeOf(some) === placeOf(old.lead)))),
      );
    const cures = attempts.filter(
      ({ lead, change }) =>
        !left.has(gistOf(lead)) &&
        !undoes({ lead, change }) &&
        !trial.leads?.some((now) => isOfWrongType(now, change, lead)),
    );
    if (cures.length === 0) continue;
    solution = withAll(cures);
    cured.push(...cures);
    // What was taken back has its old error again, and not what it had in this trial.
    const undone = attempts.filter((attempt) => !cures.includes(attempt)).map(({ lead }) => lead);
    const others = trial.leads.filter((lead) => !undone.some((old) => placeOf(old) === placeOf(lead)));
    last =
      undone.length === 0 ? trial : { ...trial, view: await oracle.viewOf(solution), leads: [...undone, ...others] };
    mayChangeDefaults &&= undefined;
  }
  return { solution, last };
}

function placeOf({ diagnostic: { file, line, block, detail }, isRule }: Lead): string {
  return JSON.stringify([file, line, block, isRule && detail.split('\n').at(-1)]);
}

/** An error without the values that it quotes. */
function gistOf(lead: Lead): string {
  const { summary, detail } = lead.diagnostic;
  return (
    placeOf(lead) +
    `${summary} ${lead.missingFile ?? ''} ${detail}`.replace(
      /(?<=attribute named )"(\w+)"|"(?:[^"\\]|\\.)*"|\([^()]*\)|\b(?:got|but have):? .*|\S*\d\S*/g,
      '$1',
    )
  );
}

/** Whether the new value of a variable is refused for its type, which only hides the error that it was for. */
function isOfWrongType(now: Lead, { slot }: Change, old: Lead): boolean {
  return !now.isRule && now.diagnostic.block === `var.${slot.path[1]}` && old.diagnostic.block !== now.diagnostic.block;
}
