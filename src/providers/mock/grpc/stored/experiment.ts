import type { OtherStored } from '../../../../model/job.js';
import type { AssumedValue } from '../../../../model/record.js';
import { isUnknown, type WireObject, type WireValue } from '../../../../support/wire/cty-msgpack.js';
import { type BlockSchema, blockType } from '../../schema.js';
import { isCertain } from '../../values/identifiers.js';
import { unpackObject } from '../dynamic-value.js';
import * as messages from '../messages.js';
import { type Assumed, findAssumed } from './assumed.js';
import { isEmpty, isSame, isSameToOldSdk, partOf, typeOfPart } from './compare.js';
import { restate } from './other-plan.js';
import { type Setting, type Views, withValuesAt } from './settings.js';

export type PlanAnswer = ReturnType<typeof messages.PlanResponse.decode>;

/** An object that exists, with the new side's plan for it. */
export interface PlannedObject {
  readonly type: string;
  readonly block: BlockSchema;
  readonly stored: WireObject;
  readonly config: WireObject;
  readonly answer: PlanAnswer;
  readonly views: Views;
  readonly settings: readonly Setting[];
  /** Whether another version of the provider may have written it. */
  readonly isRefreshed: boolean;
  /** The real provider's plan for other values, or with null for a new object. Undefined if it refuses, or gives no answer. */
  planWith(stored: WireObject | null, config: WireObject): Promise<PlanAnswer | undefined>;
}

/** What the provider plans for an object with other stored values, where that is another action. */
export interface OtherPlan {
  readonly assumed: readonly AssumedValue[];
  /** To give Terraform in place of the first plan. */
  readonly planned: WireObject;
  readonly replacing: readonly Uint8Array[];
}

const NO_CHANGE = 0;
const UPDATE = 1;
const REPLACE = 2;

/**
 * Asks the provider about the mildest case, where each assumed value is what the new side wants, or about the gravest,
 * where none is. Nothing is asked for an object with no assumed value.
 */
export async function planOtherwise(object: PlannedObject, which: OtherStored): Promise<OtherPlan | undefined> {
  const first = gravityOf(object, object.stored, object.answer);
  if (first === (which === 'matching' ? NO_CHANGE : REPLACE)) return undefined;
  const wasSet = (name: string): boolean => !isEmpty(partOf(object.views.oldConfig, name));
  const all = object.settings
    .flatMap((setting) => findAssumed(setting, object.isRefreshed) ?? [])
    .filter(({ setting, source }) => source === 'refresh' || !isCertain(object.type, setting.name, wasSet));
  const isMatch = ({ setting, matching }: Assumed): boolean => isSame(setting.stored, matching, setting.type);
  const differing = all.filter((some) => some.differing !== undefined);
  // A provider may refuse a value that we made to differ. Those of ours that already differ can do without one.
  const attempts =
    which === 'matching'
      ? [(await checkMatching(object, all)).filter((some) => !isMatch(some))]
      : [differing, differing.filter(isMatch)];

  for (const assumed of attempts.filter(({ length }) => length > 0)) {
    const values = assumed.map((some) => [some.setting.path, some[which] ?? null] as const);
    const other = withValuesAt(object.stored, values);
    const answer = await object.planWith(other, object.config);
    const planned = answer && unpackObject(answer.planned);
    if (!answer || !planned) continue;
    if (gravityOf(object, other, answer) === first) return undefined;
    // Beside any real change, the old SDK also turns nulls into zeros, which are no change of their own.
    const isKept = answer.legacy ? isSameToOldSdk : isSame;
    return {
      assumed: assumed.map((some) => describe(object.type, some, which)),
      planned: restate(object.stored, other, planned, blockType(object.block), isKept) as WireObject,
      replacing: answer.replacing,
    };
  }
  return undefined;
}

/**
 * A cloud also fills in settings that no schema calls computed, and the provider then overlooks that the module leaves
 * them out. So each such value is stored, and planned with its argument left out. What the provider keeps of it could
 * be there today. What it removes could not, as the old side's plans would never have been empty.
 */
async function checkMatching(object: PlannedObject, all: readonly Assumed[]): Promise<readonly Assumed[]> {
  const unchecked = all.filter(({ needsCheck }) => needsCheck);
  if (unchecked.length === 0) return all;
  const unset = ({ attribute, stored }: Setting): WireValue => (!attribute && Array.isArray(stored) ? [] : null);
  const answer = await object.planWith(
    withValuesAt(
      object.stored,
      unchecked.map(({ setting, matching }) => [setting.path, matching]),
    ),
    withValuesAt(
      object.config,
      unchecked.map(({ setting }) => [setting.configPath, unset(setting)]),
    ),
  );
  const planned = answer && unpackObject(answer.planned);
  if (!planned) return all;
  return all.flatMap((some) => {
    if (!some.needsCheck) return some;
    const kept = some.setting.path.reduce<WireValue | undefined>(partOf, planned);
    return kept === undefined || isUnknown(kept) ? [] : { ...some, matching: kept };
  });
}

/** As Terraform does, it takes a replacement only for an attribute that changes. */
function gravityOf({ block }: PlannedObject, stored: WireObject, { planned: bytes, replacing }: PlanAnswer): number {
  const planned = unpackObject(bytes) ?? {};
  const type = blockType(block);
  const changed = Object.keys(planned).filter((name) => !isSame(planned[name], stored[name], typeOfPart(type, name)));
  if (changed.length === 0) return NO_CHANGE;
  return replacing.some((path) => changed.includes(messages.firstNameOf(path))) ? REPLACE : UPDATE;
}

function describe(type: string, assumed: Assumed, other: OtherStored): AssumedValue {
  const { setting, source, matching, needsCheck, isNoLongerComputed } = assumed;
  // A boolean that is not computed has a third case: it may be stored as null.
  const isEitherOr = typeof matching === 'boolean' && !needsCheck && !setting.attribute?.sensitive;
  return {
    type,
    attribute: setting.name,
    source,
    other,
    wanted: isEitherOr ? matching : undefined,
    isNoLongerComputed,
  };
}
