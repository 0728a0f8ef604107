import { createHash } from 'node:crypto';
import type { AssumedValue } from '../../../../model/record.js';
import { mapValues } from '../../../../support/collections.js';
import type { CtyType } from '../../../../support/wire/cty.js';
import { fromJson, isUnknown, isWireObject, type WireValue } from '../../../../support/wire/cty-msgpack.js';
import { zeroOf } from '../../values/created.js';
import { fillUnknowns } from '../apply.js';
import { isEmpty, isSame, isZero, typeOfPart } from './compare.js';
import type { Setting } from './settings.js';

/** A stored value that a plan depends on, and that a real cloud may have otherwise. */
export interface Assumed extends Pick<AssumedValue, 'source' | 'isNoLongerComputed'> {
  readonly setting: Setting;
  /** The stored value with which the new side would change nothing. */
  readonly matching: WireValue;
  /** One that the new side would have to change. Undefined where ours is such a value, and no other is likely. */
  readonly differing?: WireValue | undefined;
  /** Nothing says that the cloud fills this in, so the provider has to show that `matching` could be stored. */
  readonly needsCheck?: boolean;
}

/**
 * Whether the stored value of a setting is an assumption that matters to the new side's plan. `isRefreshed` says that
 * another version of the provider may have written it.
 */
export function findAssumed(setting: Setting, isRefreshed: boolean): Assumed | undefined {
  const { stored, config, planned, type } = setting;
  const isChanged = !isSame(stored, planned, type);
  if (isRefreshed && isChanged && typeof config === 'string' && mayBeRewritten(setting, config))
    return { setting, source: 'refresh', matching: config };
  if (isSet(setting, setting.oldConfig) || isUnknown(config) || isUnknown(planned)) return undefined;
  const wanted = withoutUnknowns((isChanged || !isSet(setting, config) ? planned : config) ?? null, type);
  if (!isSet(setting, config)) return findLeftUnset(setting, wanted, isChanged, isRefreshed);
  return findNewlySet(setting, wanted, isRefreshed && setting.written === undefined);
}

/** Terraform sends a nested block that is not written as an empty list. */
export function isSet({ attribute }: Setting, config: WireValue | undefined): boolean {
  return attribute ? config !== undefined && config !== null : !isEmpty(config);
}

/** The new side sets what the old side did not. */
function findNewlySet(setting: Setting, matching: WireValue, isNewInProvider: boolean): Assumed | undefined {
  const { stored, oldPlanned, attribute, type } = setting;
  const differing = otherThan(matching, type);
  if (isUnknown(oldPlanned)) return { setting, source: 'cloud', matching, differing };
  // A default of the old provider, and a value of the user's state, are what is really stored.
  if (!isNewInProvider && (oldPlanned === undefined || !isEmpty(oldPlanned))) return undefined;
  const source = isNewInProvider ? 'refresh' : 'cloud';
  if (attribute?.computed && isZero(stored)) return { setting, source, matching, differing };
  return isSame(stored, matching, type) ? undefined : { setting, source, matching, needsCheck: true };
}

/** Neither side sets a value that we mocked. It matters where the new provider no longer leaves it to the cloud. */
function findLeftUnset(
  setting: Setting,
  matching: WireValue,
  isChanged: boolean,
  isRefreshed: boolean,
): Assumed | undefined {
  const { oldPlanned, created, attribute, type } = setting;
  if (!isUnknown(oldPlanned)) return undefined;
  // A schema does not say whether a block is computed, but the plan of a new object does.
  const isComputed = !isRefreshed || (attribute ? attribute.computed : created === undefined || isUnknown(created));
  if (!isComputed)
    return { setting, source: 'cloud', matching, differing: otherThan(matching, type), isNoLongerComputed: true };
  // A provider works out a map such as tags_all from the arguments, so a change to one is the module's.
  const isWorkedOut = typeof type !== 'string' && type[0] === 'map';
  return isChanged && !isWorkedOut ? { setting, source: 'cloud', matching } : undefined;
}

/**
 * A provider may store an argument in a form of its own, such as a hash. A later version that drops that form rewrites
 * it when it reads the object from the cloud, which our refresh does not do.
 */
function mayBeRewritten({ stored, oldConfig }: Setting, config: string): boolean {
  if (typeof stored !== 'string' || stored === '' || stored === config) return false;
  return oldConfig === config || digestsOf(config).includes(stored);
}

function digestsOf(text: string): string[] {
  return [Buffer.from(text), Buffer.from(text, 'base64')].flatMap((bytes) =>
    ['md5', 'sha1', 'sha256', 'sha512'].flatMap((algorithm) => {
      const digest = createHash(algorithm).update(bytes).digest();
      return [digest.toString('hex'), digest.toString('base64')];
    }),
  );
}

function withoutUnknowns(value: WireValue, type: CtyType): WireValue {
  return fillUnknowns(value, type, (_, own) => fromJson(zeroOf(own), own));
}

/** A value of the same shape that differs in every part that is set. A number or a version is higher, since many can only grow. */
function otherThan(value: WireValue, type: CtyType): WireValue {
  if (type === 'bool') return !value;
  if (type === 'number') return Number(value) + 1;
  if (typeof type === 'string') {
    const text = typeof value === 'string' ? value : '';
    return /\d$/.test(text) ? text.replace(/\d+$/, (digits) => String(BigInt(digits) + 1n)) : `${text}other`;
  }
  if (isEmpty(value)) return oneOf(type);
  const change = (part: WireValue, key: string | number): WireValue =>
    isEmpty(part) ? part : otherThan(part, typeOfPart(type, String(key)));
  return Array.isArray(value) ? value.map(change) : isWireObject(value) ? mapValues(value, change) : value;
}

/** A collection with one element, or a block that is there. */
function oneOf(type: Exclude<CtyType, string>): WireValue {
  if (type[0] === 'tuple') return null;
  if (type[0] === 'object') return mapValues(type[1], (own) => fromJson(zeroOf(own), own));
  const element = otherThan(null, type[1]);
  return type[0] === 'map' ? { other: element } : [element];
}
