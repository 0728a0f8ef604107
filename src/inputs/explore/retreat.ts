import type { InputPlace, Retreat } from '../../model/exploration.js';
import { restorePlaces } from '../../model/values.js';
import type { JsonObject } from '../../support/json.js';
import type { TracedError } from '../traced-error.js';
import { findArgumentsOf, sitesOfError } from './arguments.js';
import { Prediction } from './prediction.js';
import { listRemovable } from './smaller.js';
import { Subject } from './subject.js';
import { ANY, isSame, type Path, partAt } from './value.js';
import { ANYTHING_ELSE, workBack } from './work-back.js';

const MOST_PLACES = 80;

/**
 * Takes out of a set the least that may rid it of some errors, back to the `foundation` that it was built on. That is
 * the value which an error is about, or else what switches its block on, or else every variable that reaches it.
 */
export function retreat(
  errors: readonly TracedError[],
  vars: JsonObject,
  foundation: JsonObject,
  isWhole: boolean,
): Retreat {
  const [first] = errors as [TracedError];
  const subject = new Subject(first.view, first.seed);
  const changed = listRemovable(subject.root, vars).filter(
    (place) => !isSame(partAt(vars, place), partAt(foundation, place)),
  );
  const now = new Prediction(subject, vars);
  const before = new Prediction(subject, foundation, now);
  const without = (places: readonly InputPlace[]): Prediction =>
    new Prediction(subject, restorePlaces(vars, places, foundation), now);

  function findValue(error: TracedError): InputPlace[] {
    for (const { node, scope } of findArgumentsOf(error, subject, vars)) {
      for (const edit of workBack({ node, scope, goal: ANYTHING_ELSE })) {
        const place = changed.findLast((some) => leadsTo(some, [edit.variable, ...edit.path]));
        if (place) return [place];
      }
    }
    return [];
  }

  function findSwitch(error: TracedError): InputPlace[] {
    const sites = sitesOfError(error, subject).filter((site) => now.isOn(site) && !before.isOn(site));
    const reads = new Set(sites.flatMap((site) => [...(now.outcomes.get(site)?.reads ?? [])]));
    const [best] = changed
      .filter(([name]) => reads.has(String(name)))
      .slice(0, MOST_PLACES)
      .map((place) => ({ place, left: without([place]) }))
      .filter(({ left }) => sites.every((site) => !left.isOn(site)))
      .sort((a, b) => b.left.resources.length - a.left.resources.length || b.place.length - a.place.length);
    return best ? [best.place] : [];
  }

  function findVariables({ sources }: TracedError, role?: 'used'): InputPlace[] {
    const names = sources.flatMap((source) => (role && source.role !== role ? [] : source.assumption.name));
    return changed.filter((place) => place.length === 1 && names.includes(`var.${place[0]}`));
  }

  const found = errors.map((error) => {
    const ways = isWhole
      ? [findVariables]
      : [findValue, findSwitch, (some: TracedError) => findVariables(some, 'used'), findVariables];
    for (const way of ways) {
      const places = way(error);
      if (places.length > 0) return places;
    }
    return [];
  });
  // With nothing to go by, half of the variables go.
  const variables = changed.filter(({ length }) => length === 1);
  const places = found.flat().length > 0 ? found.flat() : variables.slice(variables.length >> 1);
  const left = without(places);
  const lost = errors.map((error, index) => {
    const own = sitesOfError(error, subject).flatMap((site) =>
      site.resource && !left.isOn(site) ? site.resource : [],
    );
    const alone = own.length > 0 ? left : without(found[index]?.length ? (found[index] as InputPlace[]) : places);
    return own.length > 0 ? own : now.resources.filter((id) => !alone.resources.includes(id));
  });
  return { vars: left.vars, lost };
}

function leadsTo(place: InputPlace, path: Path): boolean {
  return place.every((segment, index) => path[index] === ANY || String(segment) === String(path[index] ?? ''));
}
