import type { ScenarioView } from '../execution/job.js';
import { attributeOf, blocksOf, constantOf, stringOf } from '../hcl/query.js';
import { providerSourcesOf } from '../module/requirements.js';
import type { Origin } from '../module/trace.js';
import { type BlockSite, sitesOf } from '../module/tree.js';
import { variablesOf } from '../module/variables.js';
import { REMOTE_STATE } from '../providers/mock/remote-state.js';
import { findMisfit } from '../providers/mock/rules.js';
import { labelOfBlock } from '../providers/mock/schema.js';
import { uniqueBy } from '../support/collections.js';
import { isJsonObject, type Json } from '../support/json.js';
import type { Diagnostic } from '../terraform/diagnostics.js';
import { findCaller } from './callers.js';
import { readExpression } from './expression-hints.js';
import { fakeAs, type Hint } from './hint.js';
import { complete } from './made-up.js';
import { readExamples, readMessage } from './message-hints.js';
import { type Change, isElement, isEmpty, partsOf, type Slot } from './slots.js';

/** An error, with what flows into it. A value that only switches its block on is no cause of it, and is not here. */
export interface Lead {
  readonly diagnostic: Diagnostic;
  readonly site: BlockSite | undefined;
  /** The variables that nobody set, the values that we faked, and the expressions on the way, the nearest first. */
  readonly origins: readonly Origin[];
  readonly missingFile: string | undefined;
  /** Whether it is the module's own rule on a value that refuses. */
  readonly isRule: boolean;
  /** Whether the real provider refused to plan the block as a whole. */
  readonly isRefusal: boolean;
  /** Those of the origins that flow into an argument which the error points at, or has among its words. */
  readonly named: readonly Origin[];
}

/** What a build or a key generator makes. Any other missing file may be a slip in the module. */
const BUILT =
  /\.(zip|jar|war|t?gz|tar|whl|pub|pem|key|crt|pfx)$|(^|\/)(builds?|dist|target|out|bin|artifacts|\.ssh)(\/|$)/;
const MOST_EXPRESSIONS = 25;

/** The changes that may cure an error, the likeliest first. One that may turn resources off comes after all others. */
export async function propose(lead: Lead, view: ScenarioView): Promise<Change[]> {
  const { diagnostic, site, origins, missingFile, isRule } = lead;
  const slots = uniqueBy(
    origins.flatMap((origin) => slotsOf(origin, view)),
    ({ path }) => path.join('.'),
  );
  if (missingFile !== undefined) return proposeFile(missingFile, slots);
  const message = `${diagnostic.summary}\n${diagnostic.detail}`;
  const expressions = origins
    .filter((origin) => origin.kind === 'expression')
    .slice(0, slots.length && MOST_EXPRESSIONS);
  const read = await Promise.all(expressions.map(({ text, folder }) => readExpression(text, folder)));
  const argument = diagnostic.argument?.split('.').at(-1);
  const usual: Hint = {
    values: (slot) => [
      ...(argument && slot.type !== 'dynamic'
        ? [fakeAs(argument, slot.type, { ...slot, owner: site?.block.labels[0] ?? 'var' })]
        : []),
      slot.type === 'bool' || (isRule && slot.path[0] === 'mocks')
        ? !slot.value
        : slot.type === 'dynamic' && slot.value
          ? null
          : fakeAs(slot.name, slot.type, slot),
      ...(typeof slot.value === 'string' && slot.type !== 'dynamic' ? ['mock'] : []),
    ],
  };
  const written = new Map<Slot, Json>();
  for (const slot of slots.filter(
    ({ isDefault, path, name }) => isDefault && path.length === 2 && !view.inputs.sensitiveVariables.includes(name),
  )) {
    const value = (await findCaller(view.tree.root, [slot.name]))?.values[slot.name];
    if (value !== undefined) written.set(slot, complete(value, slot.name, slot.type, slot));
  }
  const keys = /^Invalid index/.test(message)
    ? slots.filter(({ name }) => name === 'key').map(({ value }) => value)
    : [];
  const hints: (readonly [number, Hint])[] = [
    [4, { values: (slot) => [written.get(slot) ?? null] }],
    [3, { values: () => keys }],
    [isRule ? 9 : 0, { values: (slot) => fillNamed(slot, (name) => has(expressions[0]?.text, name)) }],
    ...(await readMessage(message)).map((hint) => [isRule ? 3 : 6, hint] as const),
    ...read.flatMap((own, depth) => own.map((hint) => [depth === 0 ? 5 : 3, hint] as const)),
    ...(isRule ? [[2, readExamples(diagnostic.detail)] as const] : []),
    [1, usual],
    [
      6.5,
      {
        values: (slot) =>
          slot.value !== false && slot.value !== 0 && isEmpty(slot.value) && slot.path[0] === 'vars'
            ? [fakeAs(slot.name, slot.type, slot)]
            : [],
      },
    ],
  ];

  const has = (text: string | undefined, word: string): boolean =>
    text?.split(/[^\w-]+/).some((some) => some === word || `${some}s` === word) ?? false;
  const isQuoted = ({ value }: Slot): boolean =>
    typeof value === 'string'
      ? value.length > 3 && message.includes(value)
      : typeof value === 'number' && message.includes(`got ${value}`);
  const isNamed = ({ name }: Slot): boolean =>
    name === argument || has(message, name) || has(expressions[0]?.text, name);
  // What is not set can be at fault only where the error points at it.
  const candidates = slots.filter(
    (slot) =>
      !isEmpty(slot.value) ||
      slot.value === false ||
      slot.path[0] === 'mocks' ||
      isNamed(slot) ||
      (slot.path.length === 2 && expressions.length <= 6),
  );
  const scored = candidates.flatMap((slot) => {
    const relevance =
      (isQuoted(slot) ? 8 : 0) +
      (slot.isDefault && slot.path.length > 2 ? -3 : 0) +
      (has(message, slot.name) ? 2 : 0) +
      (isNamed(slot) ? 2 : 0) +
      (slot.value === null && /\bnull\b|required|must be (specified|set|defined)/i.test(message) ? 3 : 0);
    const isOfOther = ({ subject }: Hint): boolean =>
      subject !== slot.name && slots.some(({ name }) => name === subject);
    return [...hints, [1.5, readExamples(describe(slot, view))] as const].flatMap(([weight, hint]) =>
      (isOfOther(hint) ? [] : hint.values(slot))
        .filter(
          (value) =>
            typeof value !== 'number' ||
            hint.subject === slot.name ||
            typeof slot.value !== 'string' ||
            /^\d*$/.test(slot.value),
        )
        .flatMap((value) => fit(value, slot))
        .map((value, rank) => ({
          slot,
          value,
          score:
            relevance +
            weight +
            (hint.subject === slot.name ? 2 : hint.subject && !isElement(slot) ? -1 : 0) -
            rank * 1.5 -
            (isEmpty(value) && !isRule ? 100 : 0),
        })),
    );
  });
  const emptied = slots
    .filter(
      (slot) =>
        slot.path.length === 2 &&
        !slot.isDefault &&
        typeof slot.value === 'object' &&
        !isEmpty(slot.value) &&
        slot.type[0] !== 'object',
    )
    .filter((slot) => isRule || partsOf(slot).some(isQuoted))
    .map((slot) => ({ slot, value: Array.isArray(slot.value) ? [] : {} }));
  return [
    ...scored
      .filter(({ score, slot, value }) => score > -50 || (value === false && has(message, slot.name)))
      .sort((a, b) => b.score - a.score),
    ...emptied,
  ];
}

/**
 * Other values for every input that flows into the arguments of a resource which its provider refuses. Undefined unless
 * those are all plain names and ids that the error does not speak of, so that an equal error shows them to be innocent.
 */
export function proposeControl({ isRefusal, origins, named }: Lead, view: ScenarioView): Change[] | undefined {
  const slots = origins.flatMap((origin) => slotsOf(origin, view)).filter(({ isDefault }) => !isDefault);
  const leaves = slots.filter(
    ({ value, path }) => path[0] === 'mocks' || (value !== null && typeof value !== 'object'),
  );
  if (
    !isRefusal ||
    named.length > 0 ||
    leaves.length === 0 ||
    leaves.some(({ value, path }) => path[0] === 'vars' && typeof value !== 'string')
  )
    return undefined;
  const other = (slot: Slot): Json => {
    const value = slot.value ?? fakeAs(slot.name, 'dynamic', slot);
    return typeof value === 'string'
      ? value.replace(/[a-z0-9](?=[^a-z0-9]*$)/i, (last) =>
          /\d/.test(last) ? (last === '2' ? '1' : '2') : last === 'a' ? 'b' : 'a',
        )
      : null;
  };
  const changes = leaves.map((slot) => ({ slot, value: other(slot) }));
  return changes.every(({ slot, value }) => value !== null && value !== slot.value) ? changes : undefined;
}

/** The value as the slot takes it, if it can, and if that is a change. */
function fit(given: Json, { type, value: now, path }: Slot): Json[] {
  const wanted = type === 'dynamic' && typeof now === 'number' ? 'number' : type;
  const value =
    wanted === 'number' && typeof given === 'string' && Number.isFinite(Number(given)) ? Number(given) : given;
  const isKindOf = typeof value === 'boolean' ? wanted === 'bool' || wanted === 'dynamic' : wanted !== 'bool';
  // A collection stays one, unless it is reshaped.
  const keepsShape =
    typeof now !== 'object' || now === null || typeof value === 'object' || path.length > 2 || type === 'dynamic';
  const fits = value !== null && isKindOf && keepsShape && findMisfit(value, wanted, '') === undefined;
  return fits && JSON.stringify(value) !== JSON.stringify(now) ? [value] : [];
}

function slotsOf(origin: Origin, { tree, inputs }: ScenarioView): Slot[] {
  const common = { owner: 'var', providers: providerSourcesOf(tree).map(({ type }) => type), isDefault: false };
  if (origin.kind === 'attribute') {
    const { block } = origin.site;
    const [owner = '', name] = [block.labels[0], origin.path.at(-1)];
    const steps = owner === REMOTE_STATE && origin.path[0] !== 'outputs' ? ['outputs', ...origin.path] : origin.path;
    // A resource's value is unknown to the real provider too.
    if (block.type === 'resource' || name === undefined) return [];
    return [
      {
        ...common,
        path: ['mocks', labelOfBlock(block), ...steps],
        base: {},
        owner,
        name,
        type: 'dynamic',
        value: null,
      },
    ];
  }
  const variable = origin.kind === 'variable' && variablesOf(tree.root).find(({ name }) => name === origin.name);
  if (!variable) return [];
  const { name, type, fallback } = variable;
  const isDefault = !Object.hasOwn(inputs.madeUp, name);
  const value = (isDefault ? fallback && constantOf(fallback) : inputs.madeUp[name]) ?? null;
  const base = isDefault ? fakeAs(name, type, common) : value;
  return partsOf({ ...common, path: ['vars', name], base, name, type, value, isDefault }, base);
}

/** An object with the optional attributes that a rule reads, where it lacks several: the plain ones, then all. */
function fillNamed(slot: Slot, isRead: (name: string) => boolean): Json[] {
  const { type, value } = slot;
  const lacking =
    type[0] === 'object' && isJsonObject(value)
      ? Object.entries(type[1]).filter(([name]) => (value[name] ?? null) === null && isRead(name))
      : [];
  return [lacking.filter(([, own]) => typeof own === 'string'), lacking]
    .filter(({ length }) => length > 1)
    .map((some) => ({
      ...(value as object),
      ...Object.fromEntries(some.map(([name, own]) => [name, fakeAs(name, own, slot)])),
    }));
}

/** What a variable says of itself. */
function describe({ path: [kind, name] }: Slot, { tree }: ScenarioView): string {
  const own = sitesOf(tree.root, 'variable').filter(({ block }) => kind === 'vars' && block.labels[0] === name);
  return own
    .flatMap(({ block }) => [
      stringOf(block, 'description'),
      ...blocksOf(block, 'validation').map((rule) => attributeOf(rule, 'error_message')?.value.text),
    ])
    .join('\n');
}

function proposeFile(path: string, slots: readonly Slot[]): Change[] {
  const isOurs = slots.some(
    ({ value, isDefault }) =>
      !isDefault && typeof value === 'string' && value !== '' && path.includes(value.replace(/^\.\//, '')),
  );
  if (path.startsWith('/') || !(isOurs || BUILT.test(path))) return [];
  const slot: Slot = {
    path: ['files', path],
    base: null,
    owner: 'var',
    providers: [],
    name: 'file',
    type: 'string',
    value: null,
    isDefault: false,
  };
  const name = /\.pub$/.test(path) ? 'ssh_public_key' : /\.(pem|crt)$/.test(path) ? 'certificate' : 'json';
  return [path, `${path}/stand-in`].map((file) => ({
    slot: { ...slot, path: ['files', file] },
    value: fakeAs(name, 'string', slot),
  }));
}
