import { existsSync, readFileSync } from 'node:fs';
import type { PlanSnapshot } from '../../model/plan.js';
import { isJsonObject, type Json } from '../../support/json.js';
import type { Masking } from './masking.js';
import type { Planned, PlannedItem } from './planned.js';
import { takeSnapshot } from './snapshot.js';

interface WithOutputs {
  readonly outputs?: Readonly<Record<string, { readonly value: Json; readonly sensitive?: boolean }>>;
}

/** 0.11 keeps outputs by module, and its root's path is `root` alone. */
type State = WithOutputs & { readonly modules?: readonly (WithOutputs & { readonly path: readonly string[] })[] };

/** A plan with the outputs of a state file in place of its own. */
export function withOutputs(plan: PlanSnapshot, file: string, masking: Masking): PlanSnapshot {
  const state = JSON.parse((existsSync(file) && readFileSync(file, 'utf8')) || '{}') as State;
  const { outputs = {} } = state.modules?.find(({ path }) => path.length === 1) ?? state;
  const items = Object.entries(outputs).map(
    ([name, { value, sensitive }]): PlannedItem => ({
      name,
      value: toPlanned(value),
      sensitivePaths: sensitive ? [[]] : [],
    }),
  );
  const { values } = takeSnapshot({ resources: [], outputs: items, legacy: plan.legacy }, masking);
  const others = Object.entries(plan.values).filter(([address]) => !address.startsWith('output.'));
  return { ...plan, values: { ...Object.fromEntries(others), ...values } };
}

function toPlanned(value: Json): Planned {
  if (isJsonObject(value)) return new Map(Object.entries(value).map(([key, item]) => [key, toPlanned(item)]));
  return typeof value === 'object' && value !== null ? value.map(toPlanned) : value;
}
