import type { Reason } from '../../model/parts.js';
import type { UpgradeChange } from '../../model/upgrade.js';
import { listOf } from '../../support/words.js';

/** Why a change is a "may": it rests on an assumption, so a real plan might not show it. */
export interface ChangeAssumption {
  readonly kind: keyof typeof KINDS;
  /** Completes "may replace ADDRESS, ", and names the attribute: "if its encrypted is true today". */
  readonly condition: string;
  /** It only follows from another may. */
  readonly follows?: boolean;
}

const KINDS = {
  /** The old side left a value to the cloud, and we mocked it. */
  'stored-value': {
    code: 'faked-state',
    remedy:
      'Your state has the real values: run "terraform state pull > pulled.tfstate", and add --state pulled.tfstate',
  },
  /** Our refresh reads no cloud, so it keeps or fills in a value that a real one may set otherwise. */
  refresh: {
    code: 'faked-state',
    remedy: 'Only a real refresh shows this, so --state does not settle it: run "terraform plan" where it is deployed',
  },
  /** An argument is built from a value that we mocked or generated. */
  argument: {
    code: 'faked-state',
    remedy:
      'Give the real values: those of resources with --state, and the others under "mocks" or "vars" in matrix.yml',
  },
  /** We planned the object in place of its provider, which alone knows what forces a replacement. */
  'mocked-plan': {
    code: 'faked-plan',
    remedy:
      'Only the provider knows, so --state does not settle it: give it a profile in matrix.yml, or run "terraform plan" where it is deployed',
  },
} as const satisfies Record<string, { code: Reason['code']; remedy: string }>;

/** For a change that comes only with another uncertain one, whose assumption is of this kind. */
export function followerAssumption(
  kind: ChangeAssumption['kind'],
  { attributes }: Pick<UpgradeChange, 'attributes'>,
): ChangeAssumption {
  const condition = `if the object that gives its ${listOf(attributes) || 'arguments'} changes`;
  return { kind, condition, follows: true };
}

/** Why an upgrade whose every replacement is a may is untested, and how to settle it. */
export function explainMayReplace(
  mays: readonly (Pick<UpgradeChange, 'address'> & { readonly doubt: ChangeAssumption })[],
): Reason {
  const { address, doubt } = (mays.find((may) => !may.doubt.follows) ?? mays[0]) as (typeof mays)[number];
  const others = mays.length > 1 ? ` (and ${mays.length - 1} more)` : '';
  const remedies = [...new Set(mays.map((may) => KINDS[may.doubt.kind].remedy))];
  return {
    code: KINDS[doubt.kind].code,
    message: [`it may replace ${address}, ${doubt.condition}${others}`, ...remedies].join('. '),
  };
}

/** For an upgrade whose plan with other stored values for these attributes did not finish. */
export function explainUntried(attributes: readonly string[]): Reason {
  const { code, remedy } = KINDS['stored-value'];
  return {
    code,
    message: `it depends on the mocked ${listOf(attributes)}, and a plan with other values failed. ${remedy}`,
  };
}
