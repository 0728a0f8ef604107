// A 0.11 plan is one gob value.
import { decodeGob } from '../../support/wire/gob-decode.js';
import { GobInterface, type GobValue } from '../../support/wire/gob-types.js';
import { UNKNOWN_TEXT } from '../../support/wire/legacy-unknown.js';
import { expandFlatmap } from './flatmap.js';
import { type Plan, type Planned, type PlannedItem, UNKNOWN } from './planned.js';

interface AttributeDiff {
  readonly New?: string;
  readonly NewComputed?: boolean;
  readonly NewRemoved?: boolean;
  readonly RequiresNew?: boolean;
  readonly Sensitive?: boolean;
}

interface ResourceDiff {
  readonly Attributes?: ReadonlyMap<string, AttributeDiff>;
  readonly Destroy?: boolean;
  readonly DestroyTainted?: boolean;
}

interface Module {
  /** Starts with `root`. */
  readonly Path?: readonly string[];
  readonly Resources?: ReadonlyMap<string, ResourceDiff>;
  readonly Outputs?: ReadonlyMap<string, { readonly Sensitive?: boolean; readonly Value?: GobValue }>;
}

type LegacyPlan = Partial<Record<'Diff' | 'State', { readonly Modules?: readonly Module[] }>>;

export function readLegacyPlan(gob: Buffer): Plan {
  const { Diff, State } = decodeGob(gob) as LegacyPlan;
  if (!Diff) throw new Error('It holds no diff.');
  const resources = (Diff.Modules ?? []).flatMap(({ Path = [], Resources = [] }) => {
    const prefix = Path.slice(1).map((name) => `module.${name}.`);
    return [...Resources]
      .filter(([key]) => !key.startsWith('data.'))
      .flatMap(([key, diff]) => readResource(prefix.join('') + key.replace(/^([^.]+\.[^.]+)\.(\d+)$/, '$1[$2]'), diff));
  });
  // The state is that of the refresh before the plan, so it holds only outputs that need no resource.
  const root = State?.Modules?.find((module) => module.Path?.length === 1);
  const outputs: PlannedItem[] = [...(root?.Outputs ?? [])].map(([name, { Value = null, Sensitive }]) => ({
    name,
    value: convertOutput(Value),
    sensitivePaths: Sensitive ? [[]] : [],
  }));
  return { resources, outputs, legacy: true };
}

function readResource(name: string, diff: ResourceDiff): Plan['resources'] {
  const attributes = [...(diff.Attributes ?? [])];
  const destroys = diff.Destroy || diff.DestroyTainted;
  if (attributes.length === 0 && !destroys) return [];
  const creates = attributes.some(([, attribute]) => attribute.RequiresNew);
  const action = destroys ? (creates ? 'replace' : 'delete') : creates ? 'create' : 'update';
  const value = expandFlatmap(
    attributes
      .filter(([, { NewRemoved }]) => !NewRemoved)
      .map(([key, { New = '', NewComputed }]) => [key, NewComputed || New.includes(UNKNOWN_TEXT) ? UNKNOWN : New]),
  );
  const sensitivePaths = attributes
    .filter(([, { Sensitive }]) => Sensitive)
    .map(([key]) => key.replace(/\.[#%]$/, '').split('.'))
    .map((path) => path.map((step) => (/^\d{1,4}$/.test(step) ? Number(step) : step)));
  // A diff holds only what differs, so with nothing before it all of an update's attributes count as changed.
  const forcing = attributes.flatMap(([key, { RequiresNew }]) =>
    action === 'replace' && RequiresNew && key !== 'id' ? key.split('.', 1) : [],
  );
  return [{ name, action, value, sensitivePaths, forcing }];
}

function convertOutput(value: GobValue): Planned {
  if (value instanceof GobInterface) return convertOutput(value.value);
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, convertOutput(item)]));
  if (Array.isArray(value)) {
    const items = value.map(convertOutput);
    // An unknown element may be a whole list, to be spliced in.
    return items.includes(UNKNOWN) ? UNKNOWN : items;
  }
  if (typeof value === 'string' || typeof value === 'bigint') return value === UNKNOWN_TEXT ? UNKNOWN : String(value);
  return typeof value === 'object' ? null : value;
}
