import type { ScenarioView } from '../execution/job.js';
import { stringOf } from '../hcl/query.js';
import type { ValueChange } from '../model/assumption.js';
import type { Values } from '../model/job.js';
import { sitesOf } from '../module/tree.js';
import { findMisfit } from '../providers/mock/rules.js';
import { FILLER_KEY } from '../providers/mock/values/fake-value.js';
import { remember, uniqueBy } from '../support/collections.js';
import type { Json } from '../support/json.js';
import { isJsonObject } from '../support/json.js';
import { findCaller } from './callers.js';
import { readExpression } from './expression-hints.js';
import { complete, listedValues } from './first-values.js';
import type { Hint } from './hint.js';
import { generateAs } from './hint.js';
import { readExamples, readMessage } from './message-hints.js';
import type { Slot } from './slot.js';
import { isElement, isEmpty, partsOf } from './slot.js';
import { slotsOf } from './slots-of-error.js';
import type { TracedError } from './traced-error.js';

const MOST_EXPRESSIONS = 25;

/** Pushes a value that may switch resources off behind all others. */
const SWITCH_OFF_PENALTY = 100;

/** Every candidate for a cure asks about the same few texts, and each answer means reading the whole module. */
const spelledOut = new WeakMap<ScenarioView['files'], Map<string, boolean>>();

/** A hint, with how far it is to be trusted. */
type Weighted = readonly [weight: number, hint: Hint];

interface Candidate {
  readonly slot: Slot;
  readonly value: Json;
}

/** Other values for the variables and mocked attributes that flow into an error, the likeliest cure first. */
export async function suggestCures(error: TracedError, values: Values): Promise<ValueChange[]> {
  const slots = uniqueBy(
    error.sources.filter(({ role }) => role !== 'gate').flatMap((source) => slotsOf(source, error, values)),
    ({ path }) => path.join('.'),
  );
  if (slots.length === 0) return [];
  const fromExamples = await findExampleValues(slots, error);
  const hints = await gatherHints(error, slots, fromExamples);
  const candidates = [...rankCandidates(error, slots, hints), ...emptyCollections(error, slots)];
  const isSetByExample = (name: string): boolean => [...fromExamples.keys()].some((slot) => slot.assumption === name);
  return Promise.all(
    candidates.map(async ({ slot, value }) => {
      const { assumption, path, base, overrides } = slot;
      return {
        assumption,
        path,
        base,
        value,
        changesShape: await changesShape(slot, value, error, values),
        overrides:
          overrides?.kind === 'default' ? { ...overrides, isSetByExample: isSetByExample(assumption) } : overrides,
      };
    }),
  );
}

/** What an example or a test gives each variable that is left at its default. A secret of theirs is not taken. */
async function findExampleValues(slots: readonly Slot[], { view }: TracedError): Promise<Map<Slot, Json>> {
  const found = new Map<Slot, Json>();
  for (const slot of slots.filter((some) => isDefault(some) && isWholeVariable(some))) {
    const caller = await findCaller(view.tree.root, [slot.name], { isComputedEnough: true });
    if (!caller) continue;
    const written = view.inputs.sensitiveVariables.includes(slot.name) ? undefined : caller.values[slot.name];
    found.set(slot, complete(written, slot.name, slot.type, slot));
  }
  return found;
}

async function gatherHints(
  { diagnostic, site, message, isRule, expressions }: TracedError,
  slots: readonly Slot[],
  fromExamples: ReadonlyMap<Slot, Json>,
): Promise<Weighted[]> {
  const read = expressions.slice(0, MOST_EXPRESSIONS).map(({ text, folder }) => readExpression(text, folder));
  const argument = diagnostic.argument?.split('.').at(-1);
  const keys = /^Invalid index/.test(message) ? slots.filter(({ name }) => name === 'key') : [];

  const fitsArgument = (slot: Slot): Json[] =>
    argument && slot.type !== 'dynamic'
      ? [generateAs(argument, slot.type, { ...slot, owner: site?.block.labels[0] ?? 'var' })]
      : [];
  const isFlag = (slot: Slot): boolean =>
    slot.type === 'bool' || (isRule && slot.path[0] === 'mocks' && slot.type === 'dynamic');
  const fitsName = (slot: Slot): Json[] =>
    slot.type === 'dynamic' && slot.value ? [] : [generateAs(slot.name, slot.type, slot)];
  const plainText = (slot: Slot): Json[] => (typeof slot.value === 'string' && slot.type !== 'dynamic' ? ['mock'] : []);
  // An applied id has the cloud's form, so a text of another form is tried only where the error asks for one.
  const anyOther = (slot: Slot): Json[] => {
    if (isFlag(slot)) return [...fitsArgument(slot), !slot.value, ...plainText(slot)];
    return slot.overrides?.kind === 'applied-value'
      ? []
      : [...fitsArgument(slot), ...fitsName(slot), ...plainText(slot)];
  };
  const isUnset = ({ value, path }: Slot): boolean =>
    value !== false && value !== 0 && isEmpty(value) && path[0] === 'vars';

  return [
    [7, { values: (slot) => [fromExamples.get(slot) ?? null] }],
    [3, { values: () => keys.map(({ value }) => value) }],
    [isRule ? 9 : 0, { values: (slot) => setOptionalAttributes(slot, expressions[0]?.text) }],
    ...(await readMessage(message)).map((hint): Weighted => [6, hint]),
    ...read.flatMap((own, depth) => own.map((hint): Weighted => [depth === 0 ? 5 : 3, hint])),
    [1, { values: anyOther }],
    [6.5, { values: (slot) => (isUnset(slot) ? [generateAs(slot.name, slot.type, slot)] : []) }],
  ];
}

/** Scores each hint's values for each slot, by the hint's weight and by how clearly the error points at the slot. */
function rankCandidates(error: TracedError, slots: readonly Slot[], hints: readonly Weighted[]): Candidate[] {
  const { diagnostic, message, isRule, expressions, view } = error;
  const argument = diagnostic.argument?.split('.').at(-1);
  const isNamed = ({ name }: Slot): boolean =>
    name === argument || hasWord(message, name) || hasWord(expressions[0]?.text, name);
  // What is not set can be at fault only where the error points at it.
  const mayBeAtFault = (slot: Slot): boolean =>
    !isEmpty(slot.value) ||
    slot.value === false ||
    slot.path[0] === 'mocks' ||
    isNamed(slot) ||
    (isWholeVariable(slot) && expressions.length <= 6);
  const relevanceOf = (slot: Slot): number =>
    (isQuoted(slot, message) ? 8 : 0) +
    (isDefault(slot) && !isWholeVariable(slot) ? -3 : 0) +
    (hasWord(message, slot.name) ? 2 : 0) +
    (isNamed(slot) ? 2 : 0) +
    (slot.value === null && /\bnull\b|required|must be (specified|set|defined)/i.test(message) ? 3 : 0);

  const scored = slots.filter(mayBeAtFault).flatMap((slot) => {
    const own: Weighted[] = [...hints, [1.5, readExamples(descriptionOf(slot, view))]];
    return own.flatMap(([weight, hint]) => {
      const isAboutIt = hint.subject === slot.name;
      if (!isAboutIt && slots.some(({ name }) => name === hint.subject)) return [];
      // A bound is no value for a name, unless the hint is about that very slot.
      const isText = typeof slot.value === 'string' && !/^\d*$/.test(slot.value);
      const bonus = isAboutIt ? 2 : hint.subject && !isElement(slot) ? -1 : 0;
      return hint
        .values(slot)
        .filter((value) => typeof value !== 'number' || isAboutIt || !isText)
        .flatMap((value) => fit(value, slot))
        .map((value, rank) => {
          const penalty = rank * 1.5 + (maySwitchOff(slot, value) && !isRule ? SWITCH_OFF_PENALTY : 0);
          return { slot, value, score: relevanceOf(slot) + weight + bonus - penalty };
        });
    });
  });
  const mayBeFalse = ({ slot, value }: Candidate): boolean =>
    value === false && (slot.path[0] === 'mocks' || hasWord(message, slot.name));
  return scored
    .filter((candidate) => candidate.score > -SWITCH_OFF_PENALTY / 2 || mayBeFalse(candidate))
    .sort((a, b) => b.score - a.score);
}

/** An object whose attributes are all optional is set even when it is empty. */
function maySwitchOff({ type, value: now }: Slot, value: Json): boolean {
  return isEmpty(value) && !(type[0] === 'object' && now === null);
}

/** The last resort for a generated collection whose elements are refused: to have none. */
function emptyCollections({ isRule, message }: TracedError, slots: readonly Slot[]): Candidate[] {
  return slots
    .filter((slot) => isWholeVariable(slot) && !isDefault(slot) && slot.type[0] !== 'object')
    .filter(({ value }) => typeof value === 'object' && !isEmpty(value))
    .filter((slot) => isRule || partsOf(slot).some((part) => isQuoted(part, message)))
    .map((slot) => ({ slot, value: Array.isArray(slot.value) ? [] : {} }));
}

/** Whether a change is one that any caller is free to make, so that a failure without it is the module's. */
async function changesShape(slot: Slot, value: Json, error: TracedError, values: Values): Promise<boolean> {
  if (slot.path[0] !== 'vars') return false;
  if (isDefault(slot) || isEmpty(slot.value) !== isEmpty(value)) return true;
  if (isExplored(slot, values) && losesChoice(slot.value, value, error)) return true;
  // The only way to change an object whole is to set more of its optional attributes.
  return slot.type[0] === 'object' || (await isListed(slot, error, values));
}

/** Whether another collection lacks what an explored one was chosen for: a bool, a listed value, or an attribute that is set. */
function losesChoice(old: Json, now: Json | undefined, error: TracedError): boolean {
  if (old === null || old === now) return false;
  if (now === undefined || now === null) return true;
  if (typeof old !== 'object') return typeof old === 'boolean' || isSpelledOut(old, error);
  // We may have guessed the type wrongly.
  if (typeof now !== 'object' || Array.isArray(old) !== Array.isArray(now)) return false;
  return Object.entries(old).some(([key, part]) => {
    const others = isJsonObject(now) && key !== FILLER_KEY ? [now[key]] : Object.values(now);
    return others.every((other) => losesChoice(part, other, error));
  });
}

function isExplored({ path }: Slot, { explored = {} }: Values): boolean {
  return Object.hasOwn(explored, path[1] ?? '');
}

/** Whether a slot has one of the values that the module lists. */
export async function isListed(slot: Slot, error: TracedError, values: Values): Promise<boolean> {
  return (
    (isExplored(slot, values) && isSpelledOut(slot.value, error)) ||
    listedValues(slot, error.view.tree.root).includes(slot.value)
  );
}

/**
 * An explored value was chosen for a condition, so a text that the code spells out counts as listed. So does a number,
 * unless it is a provider that refuses it.
 */
export function isSpelledOut(value: Json, { view, isByProvider }: TracedError): boolean {
  if (typeof value === 'number') return !isByProvider;
  if (typeof value !== 'string') return false;
  const known = remember(spelledOut, view.files, () => new Map<string, boolean>());
  return remember(known, value, () => view.files.some(({ text }) => text.includes(`"${value}"`)));
}

/** The value as the slot takes it, if it can, and if that is a change. */
function fit(given: Json, { type, value: now, path }: Slot): Json[] {
  const wanted = type === 'dynamic' && typeof now === 'number' ? 'number' : type;
  const value =
    wanted === 'number' && typeof given === 'string' && Number.isFinite(Number(given)) ? Number(given) : given;
  const isOfKind = typeof value === 'boolean' ? wanted === 'bool' || wanted === 'dynamic' : wanted !== 'bool';
  // A collection stays one, unless it has no declared type.
  const staysCollection =
    typeof now !== 'object' || now === null || typeof value === 'object' || path.length > 2 || type === 'dynamic';
  const fits = value !== null && isOfKind && staysCollection && findMisfit(value, wanted, '') === undefined;
  return fits && JSON.stringify(value) !== JSON.stringify(now) ? [value] : [];
}

/** An object with the optional attributes that an expression reads, where it lacks several: the simple ones, then all. */
function setOptionalAttributes(slot: Slot, expression: string | undefined): Json[] {
  const { type, value } = slot;
  if (type[0] !== 'object' || !isJsonObject(value)) return [];
  const lacking = Object.entries(type[1]).filter(
    ([name]) => (value[name] ?? null) === null && hasWord(expression, name),
  );
  return [lacking.filter(([, own]) => typeof own === 'string'), lacking]
    .filter(({ length }) => length > 1)
    .map((some) => ({
      ...value,
      ...Object.fromEntries(some.map(([name, own]) => [name, generateAs(name, own, slot)])),
    }));
}

function descriptionOf({ assumption }: Slot, { tree }: ScenarioView): string {
  return sitesOf(tree.root, 'variable')
    .filter(({ block }) => `var.${block.labels[0]}` === assumption)
    .map(({ block }) => stringOf(block, 'description'))
    .join('\n');
}

function isDefault({ overrides }: Slot): boolean {
  return overrides?.kind === 'default';
}

function isWholeVariable({ path }: Slot): boolean {
  return path.length === 2;
}

function hasWord(text: string | undefined, word: string): boolean {
  return text?.split(/[^\w-]+/).some((some) => some === word || `${some}s` === word) ?? false;
}

function isQuoted({ value }: Slot, message: string): boolean {
  if (typeof value === 'string') return value.length > 3 && message.includes(value);
  return typeof value === 'number' && message.includes(`got ${value}`);
}
