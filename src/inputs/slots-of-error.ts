import { constantOf } from '../hcl/query.js';
import type { Values } from '../model/job.js';
import { EACH } from '../model/values.js';
import { providerSourcesOf } from '../module/requirements.js';
import { variablesOf } from '../module/variables.js';
import { hasFixedForm } from '../providers/mock/values/identifiers.js';
import { isJsonObject, overlay } from '../support/json.js';
import { generateAs } from './hint.js';
import type { Slot, ValueStyle } from './slot.js';
import { partsOf, typeOfPart } from './slot.js';
import type { ErrorSource, MockedAttribute, TracedError } from './traced-error.js';

/** The slots of a variable or of a mocked attribute, as they are with these values. */
export function slotsOf({ assumption, mocked }: ErrorSource, { view, seed }: TracedError, values: Values): Slot[] {
  const providers = providerSourcesOf(view.tree).map(({ type }) => type);
  const common = { assumption: assumption.name, owner: 'var', providers, seed };
  if (mocked) return slotsOfMock(mocked, common, values);
  const variable = variablesOf(view.tree.root).find(({ name }) => `var.${name}` === assumption.name);
  if (!variable) return [];

  const { name, type, fallback } = variable;
  const generated = { ...view.inputs.firstGenerated, ...values.vars };
  const isDefault = !Object.hasOwn(generated, name);
  const value = (isDefault ? fallback && constantOf(fallback) : generated[name]) ?? null;
  const base = isDefault ? generateAs(name, type, common) : value;
  const overrides = isDefault ? ({ kind: 'default', isSetByExample: false } as const) : undefined;
  return partsOf({ ...common, path: ['vars', name], base, name, type, value, overrides }, base);
}

function slotsOfMock(
  { label, path: steps, sample, isResource }: MockedAttribute,
  common: ValueStyle & Pick<Slot, 'assumption'>,
  values: Values,
): Slot[] {
  const [attribute, ...rest] = steps;
  if (attribute === undefined) return [];
  const changed = values.mocks[label];
  const path = ['mocks', label, attribute];
  let type = sample?.type ?? 'dynamic';
  let value = overlay(sample?.value, isJsonObject(changed) ? changed[attribute] : undefined);
  // A rule replaces a list whole, so a change to one element has to start from all of it.
  let needsWhole = Array.isArray(value);
  const base = { [attribute]: value };
  for (const step of rest) {
    for (; Array.isArray(value); value = value[0] ?? null) {
      path.push(EACH);
      type = typeOfPart(type, '0');
    }
    path.push(step);
    type = typeOfPart(type, step);
    value = isJsonObject(value) ? (value[step] ?? null) : null;
    needsWhole ||= typeof value === 'object' && value !== null;
  }
  // An id of another form would cure nothing that happens in a cloud. Another seed still changes its digits.
  if (isResource && hasFixedForm(value)) return [];
  return partsOf({
    ...common,
    owner: label.split('.').at(-1) ?? label,
    path,
    base: needsWhole || (rest.length === 0 && isJsonObject(value)) ? base : {},
    name: steps.at(-1) ?? attribute,
    type,
    value,
    overrides: isResource ? { kind: 'applied-value' } : undefined,
  });
}
