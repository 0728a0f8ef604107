import { leavesOf } from '../module/inputs.js';
import { findSensitive } from '../module/sensitive.js';
import { labelOf, labelOfBlock } from '../providers/mock/schema.js';
import type { MockSession } from '../providers/mock/types.js';
import { createMasker, type Mask, SHORTEST_SECRET } from '../support/secrets.js';
import type { Phase } from './job.js';

/** What a phase must not show: the scenario's secrets, and what goes into an attribute that a schema marks sensitive. */
export interface Secrets {
  readonly values: readonly string[];
  readonly variables: readonly string[];
  readonly mask: Mask;
}

export function findSecrets({ prepared, release }: Phase, mocks: Pick<MockSession, 'sensitive'> | null): Secrets {
  const { tree, inputs } = prepared.viewFor(release);
  const isMarked = (label: string, name: string): boolean => mocks?.sensitive.get(label)?.includes(name) ?? false;
  const { names, values: written } = mocks?.sensitive.size
    ? findSensitive(tree, (block, name) => isMarked(labelOfBlock(block), name))
    : { names: [], values: [] };
  const mocked = prepared.rules.flatMap(({ kind, type, values }) =>
    Object.entries(values).flatMap(([name, value]) => (isMarked(labelOf(kind, type), name) ? [value] : [])),
  );
  const more = [...[...written, ...mocked].flatMap(leavesOf), ...[...names].flatMap(inputs.valuesOf)].filter(
    ({ length }) => length >= SHORTEST_SECRET,
  );
  const mask = createMasker(more);
  return {
    values: [...inputs.secrets, ...more],
    variables: [...inputs.sensitiveVariables, ...names],
    mask: more.length === 0 ? prepared.mask : (text) => mask(prepared.mask(text)),
  };
}
