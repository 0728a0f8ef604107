import { isDeepStrictEqual } from 'node:util';
import type { AddedDefault } from '../../../../model/record.js';
import type { JsonObject } from '../../../../support/json.js';
import { holdsUnknown, isWireObject, type WireValue } from '../../../../support/wire/cty-msgpack.js';
import { fingerprint } from '../../../../terraform/plan/masking.js';
import { unpackObject } from '../dynamic-value.js';
import { isSet } from './assumed.js';
import { isEmpty, isSame, isZero } from './compare.js';
import type { PlannedObject } from './experiment.js';
import { listSettings, type Setting } from './settings.js';

/** The settings of an object that the module leaves out, and for which the new provider adds or changes a default. */
export async function findAddedDefaults(object: PlannedObject, providerSettings: JsonObject): Promise<AddedDefault[]> {
  const isCandidate = (setting: Setting): boolean => getsNewValue(setting, providerSettings);
  if (!object.settings.some(isCandidate)) return [];
  // A value is a default only if a new object gets it too, as an upgrader may have taken it from the state.
  const answer = await object.planWith(null, object.config);
  return listSettings(object.block, { ...object.views, created: answer && unpackObject(answer.planned) })
    .filter(isCandidate)
    .flatMap((setting) => describeDefault(object.type, setting));
}

/** Whether the new provider plans a value for a setting that the module leaves out, where the old one stored none or another. */
function getsNewValue(setting: Setting, providerSettings: JsonObject): boolean {
  const { name, attribute, type, config, planned, written, oldConfig, oldPlanned } = setting;
  if (!attribute?.optional || isSet(setting, config) || isSet(setting, oldConfig)) return false;
  if (planned === undefined || isZero(planned) || holdsUnknown(planned) || isSame(planned, written, type)) return false;
  // The provider's own region or project is no default of its making, and nor are its default tags.
  if (providerSettings[name] === planned || type[0] === 'map') return false;
  // A state of the user's does not show whether the module wrote a value, and has only now dropped the argument.
  return isEmpty(written) || oldPlanned !== undefined;
}

/** One for each part of a setting's value, if a new object gets the same. */
function describeDefault(type: string, { name, planned, created }: Setting): AddedDefault[] {
  const listParts = (attribute: string, value: WireValue | undefined): AddedDefault[] => {
    if (isZero(value)) return [];
    if (Array.isArray(value)) return value.flatMap((item) => listParts(attribute, item));
    if (isWireObject(value))
      return Object.entries(value).flatMap(([key, item]) => listParts(`${attribute}.${key}`, item));
    return [{ type, attribute, fingerprint: fingerprint(String(value)) }];
  };
  const ofNewObject = listParts(name, created);
  return listParts(name, planned).filter((part) => ofNewObject.some((some) => isDeepStrictEqual(some, part)));
}
