import type { InputPlace } from '../../model/exploration.js';
import type { ModuleFolder } from '../../module/tree.js';
import { variablesOf } from '../../module/variables.js';
import { isJsonObject, type Json, type JsonObject } from '../../support/json.js';
import type { CtyType } from '../../support/wire/cty.js';
import { typeOfPart } from '../slot.js';

/** What can be left out of a set, the largest first: variables, optional attributes, and all elements but the first. */
export function listRemovable(root: ModuleFolder, vars: JsonObject): InputPlace[] {
  const visit = (value: Json, type: CtyType, place: InputPlace): InputPlace[] => {
    if (typeof value !== 'object' || value === null) return [];
    const entries = Object.entries(value);
    return entries.flatMap(([key, item], index) => {
      const own = [...place, isJsonObject(value) ? key : index];
      const isOptional = type[0] === 'object' ? type[2]?.includes(key) : type[0] !== 'tuple' && entries.length > 1;
      // Of a list, one element is tried whole, and the others are left out.
      if (Array.isArray(value) && type[0] !== 'tuple' && index > 0) return [own];
      return [...(isOptional && isJsonObject(value) ? [own] : []), ...visit(item, typeOfPart(type, key), own)];
    });
  };
  return variablesOf(root)
    .filter(({ name }) => Object.hasOwn(vars, name))
    .flatMap(({ name, type }) => [[name], ...visit(vars[name] ?? null, type, [name])])
    .sort((a, b) => a.length - b.length);
}
