import type { ValueChange } from '../../model/assumption.js';
import type { Values } from '../../model/job.js';
import { EACH, varsOf } from '../../model/values.js';
import { uniqueBy } from '../../support/collections.js';
import { isJsonObject, isSameJson, type Json } from '../../support/json.js';
import { isSpelledOut } from '../cures.js';
import { generateAs } from '../hint.js';
import { readMessage } from '../message-hints.js';
import type { TracedError } from '../traced-error.js';
import { type Evaluated, findArgumentsOf, formatFor, PLAIN_TEXT } from './arguments.js';
import type { Need } from './scope.js';
import { Subject } from './subject.js';
import { EMPTY, equalTo, FILLED, type Goal, isFilled, isKnown, UNKNOWN } from './value.js';
import { workBack } from './work-back.js';

/** The words of an error only put the changes in order. A run shows whether one helps. */
const CONFLICT =
  /conflicts with|only one of|(can ?not|can't|must not) be (specified|set|used)|Attribute Combination|Too many/i;
const MISSING =
  /required|must be (specified|set|configured|provided)|missing|insufficient|at least one|(not be|is) (empty|null)/i;

const MOST_ARGUMENTS = 4;

/**
 * Changes to an explored set that give the very argument which an error is about another value. The other hints do not
 * know which part of a large variable that is.
 */
export async function suggestExactCures(error: TracedError, values: Values): Promise<ValueChange[]> {
  const subject = new Subject(error.view, error.seed);
  const vars = varsOf(values);
  const all = findArgumentsOf(error, subject, vars);
  const filled = all.filter(
    ({ whole }) => whole !== undefined && whole !== null && (whole === false || isFilled(whole)),
  );
  const unset = all.filter((argument) => !filled.includes(argument));
  const hints = await readMessage(error.message);
  const need = ({ node, scope }: Evaluated, goal: Goal, path: Need['path'] = []): Need => ({ node, scope, goal, path });

  const others = filled.slice(0, 2).flatMap((argument) => {
    const { name, value, path, isBlock } = argument;
    if (isBlock || value === UNKNOWN || !isKnown(value) || typeof value === 'object') return [];
    const type = typeof value === 'number' ? 'number' : typeof value === 'boolean' ? 'bool' : 'string';
    const slot = { ...subject.style, assumption: name, path: [], base: null, name, type, value } as const;
    const hinted = hints
      .flatMap((hint) => hint.values(slot))
      .filter((some) => type !== 'string' || typeof some === 'string' || /^\d+$/.test(String(value)));
    const guessed =
      type === 'bool' ? [!value] : [formatFor(argument, subject) ?? [], generateAs(name, type, slot)].flat();
    const texts = [...hinted, ...guessed].map((some) => (type === 'number' ? Number(some) : some));
    return texts.flatMap((some) =>
      Number.isNaN(some)
        ? []
        : {
            need: need(argument, equalTo(path.length > 0 ? [some] : some)),
            isShape: type === 'bool' || isSpelledOut(value, error),
          },
    );
  });
  const fills = unset.slice(0, MOST_ARGUMENTS).flatMap((argument) => {
    const format = argument.isBlock ? undefined : formatFor(argument, subject);
    return [...(format ? [equalTo(format)] : []), FILLED].map((goal) => ({
      need: need(argument, goal),
      isShape: true,
      of: argument,
    }));
  });
  const removals = filled
    .slice(0, MOST_ARGUMENTS)
    .map((argument) => ({ need: need(argument, argument.isBlock ? EMPTY : equalTo(null)), isShape: true }));
  const isConflict =
    CONFLICT.test(error.message) && (filled.length > 1 || unset.length === 0 || !/one of/.test(error.message));
  const ordered = isConflict
    ? [...removals, ...fills]
    : MISSING.test(error.message) || /one of .*must/.test(error.message)
      ? [...fills, ...others]
      : [...others, ...fills];

  const changes = ordered.flatMap(({ need: wanted, isShape }) => {
    for (const edit of workBack(wanted)) {
      const edited = subject.edit(vars, edit);
      if (edited === undefined) continue;
      const base = subject.valueIn(vars, edit.variable);
      const { path, value } = narrowDown(base, edited);
      return {
        assumption: `var.${edit.variable}`,
        path: ['vars', edit.variable, ...path],
        base,
        value,
        changesShape: isShape,
        isExact: true,
      };
    }
    return [];
  });
  return uniqueBy(changes, ({ path, value }) => JSON.stringify([path, value]));
}

/** The smallest part that differs, so that changes to other parts of the variable can be made in the same run. */
function narrowDown(before: Json | undefined, after: Json): { path: string[]; value: Json } {
  const within = (segment: string, old: Json | undefined, now: Json | undefined): { path: string[]; value: Json } => {
    const { path, value } = narrowDown(old, now ?? null);
    return { path: [segment, ...path], value };
  };
  if (Array.isArray(before) && Array.isArray(after) && before.length === 1 && after.length === 1)
    return within(EACH, before[0], after[0]);
  // The texts of a generated list are all alike, so a provider that refuses one would refuse the next.
  if (isPlainList(before) && Array.isArray(after) && after.length === before.length)
    return { path: [], value: after.filter((item) => !before.includes(item)) };
  if (!isJsonObject(before) || !isJsonObject(after)) return { path: [], value: after };
  const [key, ...others] = Object.keys({ ...before, ...after }).filter(
    (some) => !isSameJson(before[some], after[some]),
  );
  return key !== undefined && others.length === 0 && key in after
    ? within(key, before[key], after[key])
    : { path: [], value: after };
}

function isPlainList(value: Json | undefined): value is Json[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string' && PLAIN_TEXT.test(item));
}
