import type { Solution } from '../config/matrix.js';
import type { ScenarioView } from '../execution/job.js';
import { uniqueBy } from '../support/collections.js';
import { type Lead, propose } from './propose.js';
import { applyChange, type Change, overlap } from './slots.js';

export const MOST_TRIES = 12;
export const NO_SOLUTION: Solution = { vars: {}, mocks: {}, files: {} };

/** What one plan showed. */
export interface Trial {
  readonly view: ScenarioView;
  /** Its errors, or null where it had trouble. */
  readonly leads: readonly Lead[] | null;
}

export interface Oracle<Tried extends Trial> {
  plan(solution: Solution): Promise<Tried>;
  viewOf(solution: Solution): Promise<ScenarioView>;
  /** Whether the same inputs pass on another version. A default is then not the cause. */
  passesElsewhere(trial: Tried): Promise<boolean>;
}

/**
 * Each try makes one change for each error. A change is kept only if its error is then gone, so every value of the
 * solution was shown to cure one. `last` is the trial that is nearest to the solution.
 */
export async function solve<Tried extends Trial>(
  first: Tried,
  start: Solution,
  oracle: Oracle<Tried>,
): Promise<{ solution: Solution; last: Tried }> {
  let [solution, last] = [start, first];
  const spent = new Set<string>();
  const keyOf = (lead: Lead, { slot, value }: Change): string => JSON.stringify([placeOf(lead), slot.path, value]);
  let mayChangeDefaults: boolean | undefined;
  for (let count = 0; count < MOST_TRIES; count++) {
    const attempts: { lead: Lead; change: Change }[] = [];
    for (const lead of uniqueBy(last.leads ?? [], placeOf)) {
      for (const change of await propose(lead, last.view)) {
        if (spent.has(keyOf(lead, change))) continue;
        // Another error's change may cure this one too.
        if (attempts.some((other) => overlap(other.change.slot, change.slot))) break;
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
    const withAll = (some: typeof attempts): Solution =>
      some.reduce((next, { change }) => applyChange(next, change), solution);
    const trial = await oracle.plan(withAll(attempts));
    if (!trial.leads) break;
    const left = new Set(trial.leads.map(gistOf));
    const cures = attempts.filter(
      ({ lead, change }) => !left.has(gistOf(lead)) && !trial.leads?.some((now) => isRefusal(now, change, lead)),
    );
    if (cures.length === 0) continue;
    solution = withAll(cures);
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
      /(?<=attribute named )"(\w+)"|"(?:[^"\\]|\\.)*"|\([^()]*\)|\bgot:? .*|\S*\d\S*/g,
      '$1',
    )
  );
}

/** Whether the new value of a variable is refused for its type, which only hides the error that it was for. */
function isRefusal(now: Lead, { slot }: Change, old: Lead): boolean {
  return !now.isRule && now.diagnostic.block === `var.${slot.path[1]}` && old.diagnostic.block !== now.diagnostic.block;
}
