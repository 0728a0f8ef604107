import type { ValueChange } from '../model/assumption.js';
import type { Values } from '../model/job.js';
import type { Json } from '../support/json.js';
import { mapText } from '../support/json.js';
import { isListed, suggestCures } from './cures.js';
import { slotsOf } from './slots-of-error.js';
import { contentFor } from './stand-ins.js';
import type { ErrorSource, TracedError } from './traced-error.js';

/**
 * Changes every assumption that reaches an error to another value of the same shape. If the error then stays as it
 * is, it does not come from the values that we chose. Mocked values are changed by the seed, and not here.
 */
export async function suggestControl(error: TracedError, values: Values): Promise<ValueChange[]> {
  const changes = await Promise.all(error.sources.map((source) => changeSource(source, error, values)));
  return changes.flat();
}

async function changeSource(source: ErrorSource, error: TracedError, values: Values): Promise<ValueChange[]> {
  const { kind, name, value = null } = source.assumption;
  const change = (path: readonly string[], other: Json, base: Json = null): ValueChange => ({
    assumption: name,
    path,
    base,
    value: other,
    changesShape: false,
  });
  if (kind === 'workspace') return [change(['workspace'], 'another')];
  if (kind === 'stand-in') return [change(['files', name], contentFor(name, error.seed + 1))];
  if (kind === 'setting') return [change(['settings', source.provider ?? ''], mapText(value, changeLastCharacter))];
  if (kind !== 'variable' && kind !== 'mock') return [];

  const switching = source.role === 'gate' ? await findSwitch(source, error, values) : undefined;
  if (switching) return [switching];
  // A value that already had to be changed to get this far is likely the only one that works.
  if (kind === 'mock' || Object.hasOwn(values.vars, name.slice('var.'.length))) return [];

  const changes = slotsOf(source, error, values).map(async (slot) => {
    if (typeof slot.value !== 'string') return [];
    return (await isListed(slot, error, values)) ? [] : [change(slot.path, changeLastCharacter(slot.value), slot.base)];
  });
  return (await Promise.all(changes)).flat();
}

/** The value that is likeliest to switch the error's block off, short of a choice that is the caller's to make. */
async function findSwitch(source: ErrorSource, error: TracedError, values: Values): Promise<ValueChange | undefined> {
  const ofGate: TracedError = {
    ...error,
    message: '',
    isRule: true,
    isByProvider: false,
    sources: [{ ...source, role: 'used' }],
    expressions: error.gates,
  };
  return (await suggestCures(ofGate, values)).find(({ changesShape }) => !changesShape);
}

/** A digit stays a digit and a letter a letter, so that the text keeps its format. */
function changeLastCharacter(text: string): string {
  return text.replace(/[a-z0-9](?=[^a-z0-9]*$)/i, (last) => {
    if (/\d/.test(last)) return last === '2' ? '1' : '2';
    return last === 'a' ? 'b' : 'a';
  });
}
