import { mapValues } from '../../../../support/collections.js';
import {
  decodeValue,
  encodeValue,
  isUnknown,
  isWireObject,
  type WireObject,
  type WireValue,
} from '../../../../support/wire/cty-msgpack.js';
import { isEmpty, partOf } from './compare.js';

/** How an object was applied, which tells the values that the module wrote from those that we mocked. */
export interface Origin {
  /** The arguments that the module wrote. */
  readonly config: WireObject;
  /** Its plan. What is unknown here was left to the cloud, so we mocked it. */
  readonly planned: WireObject;
}

const MARK = Buffer.from('tfmatrix origin:');

/**
 * Terraform keeps an object's private bytes in the state, follows it through moves, and hands them back with each plan.
 * So the origin travels there, beside the real provider's own bytes.
 */
export function packOrigin(own: Uint8Array, origin: Origin | undefined): Uint8Array {
  return origin ? Buffer.concat([MARK, encodeValue({ own, ...origin })]) : own;
}

export function unpackOrigin(bytes: Uint8Array): { own: Uint8Array; origin: Origin | undefined } {
  if (!MARK.equals(bytes.subarray(0, MARK.length))) return { own: bytes, origin: undefined };
  const { own, ...origin } = decodeValue(bytes.subarray(MARK.length)) as unknown as Origin & { own: Uint8Array };
  return { own, origin };
}

/** After an update, a value that we mocked earlier is still mocked, unless the module now sets it. */
export function updateOrigin(earlier: Origin | undefined, { config, planned }: Origin): Origin {
  return { config, planned: keepUnknowns(planned, earlier?.planned, config) as WireObject };
}

function keepUnknowns(planned: WireValue, earlier: WireValue | undefined, config: WireValue | undefined): WireValue {
  if (isUnknown(earlier) && isEmpty(config)) return earlier;
  const keep = (part: WireValue, key: string | number): WireValue =>
    keepUnknowns(part, partOf(earlier, key), partOf(config, key));
  if (Array.isArray(planned)) return planned.map(keep);
  return isWireObject(planned) ? mapValues(planned, keep) : planned;
}
