import type { MockFacts, Sample } from '../../model/record.js';
import { compareText, remember } from '../../support/collections.js';
import type { Json, JsonObject } from '../../support/json.js';
import type { Given } from './rules.js';
import { type BlockSchema, blockType, sensitiveNamesOf } from './schema.js';
import { type Usage, usageAt } from './usage.js';
import { withoutGiven } from './values/lay-over.js';

/** The values that we mocked for one object. */
export interface MockedObject {
  /** Undefined where the provider has no schema. */
  readonly block: BlockSchema | undefined;
  readonly usage: Usage;
  /** They must not quote the module's arguments or the provider's settings, as any of those may be a secret. */
  readonly values: JsonObject;
  readonly given: Given;
}

/** Keeps one mocked value for each attribute that the module may read. */
export class Samples {
  readonly #byLabel = new Map<string, Map<string, Sample>>();

  add(label: string, { block, usage, values, given }: MockedObject): void {
    const types = block ? blockType(block)[1] : {};
    for (const [name, whole] of Object.entries(values)) {
      if (!usageAt(usage, name)) continue;
      // A `*.tfmock.hcl` may hold a secret too.
      const value = withoutGiven(whole, (block && holdsSensitive(block, name) ? given.all : given.byUser)[name]);
      if (value === undefined || value === null) continue;
      const samples = remember(this.#byLabel, label, () => new Map());
      const kept = samples.get(name);
      // Terraform asks for the instances in any order, so keep the value that sorts first.
      if (!kept || compareText(JSON.stringify(value), JSON.stringify(kept.value)) < 0)
        samples.set(name, { type: types[name] ?? 'dynamic', value });
    }
  }

  facts(): MockFacts['samples'] {
    return sorted([...this.#byLabel].map(([label, samples]) => [label, sorted([...samples])]));
  }
}

/** The parts of an object's values that its arguments do not set. An unset argument is null or left out. */
export function withoutArguments(values: JsonObject, config: JsonObject): JsonObject {
  const set = JSON.parse(JSON.stringify(config, (_, value: Json) => value ?? undefined)) as JsonObject;
  return (withoutGiven(values, set) ?? {}) as JsonObject;
}

function holdsSensitive({ attributes, blocks }: BlockSchema, name: string): boolean {
  const nested = blocks[name] ?? attributes[name]?.nested;
  return attributes[name]?.sensitive || (nested !== undefined && sensitiveNamesOf(nested.block).length > 0);
}

function sorted<Value>(entries: (readonly [string, Value])[]): Record<string, Value> {
  return Object.fromEntries(entries.sort(([a], [b]) => compareText(a, b)));
}
