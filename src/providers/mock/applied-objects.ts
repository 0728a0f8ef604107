import { isDeepStrictEqual } from 'node:util';
import type { MockFacts } from '../../model/record.js';
import { remember } from '../../support/collections.js';
import type { JsonObject } from '../../support/json.js';
import type { MockRequest } from './types.js';
import { reseed, seedOf } from './values/seed.js';

/** What one provider remembers of the objects that it applied in one cell. Their values are in Terraform's state. */
export class AppliedObjects {
  /** The types whose real plan claimed the old SDK's type system. */
  readonly legacyTypes = new Set<string>();
  readonly #addressOf: MockRequest['addressOf'];
  readonly #runSeed: number;
  readonly #counts = new Map<string, number>();
  /** By type and id. */
  readonly #configs = new Map<string, JsonObject[]>();
  readonly #invented: Set<string>;
  readonly #drifted = new Set<string>();

  constructor(addressOf: MockRequest['addressOf'], invented: readonly string[] = [], runSeed = 0) {
    this.#runSeed = runSeed;
    this.#addressOf = addressOf;
    this.#invented = new Set(invented);
  }

  /** A seed from the object's address. Where that is unavailable, as in a test, from its arguments and a count of equal objects. */
  async seedOf(type: string, config: JsonObject, isNew: boolean): Promise<string> {
    const address = isNew ? await this.#addressOf?.(type) : undefined;
    if (address !== undefined) return reseed(address, this.#runSeed);
    const key = `${type}/${seedOf(config)}`;
    this.#counts.set(key, (this.#counts.get(key) ?? 0) + 1);
    return reseed(`${key}/${this.#counts.get(key)}`, this.#runSeed);
  }

  /** Records a mocked apply. `mocked` names the attributes that it filled in. */
  noteApplied(type: string, { id }: JsonObject, config: JsonObject, mocked: readonly string[]): void {
    remember(this.#configs, `${type}/${id}`, () => []).push(config);
    for (const name of mocked) this.#invented.add(`${type}.${name}`);
  }

  /** Records a plan that changes an object. Under `ignore_changes`, Terraform sends the prior value as the argument. */
  noteChange(type: string, prior: JsonObject, config: JsonObject): void {
    const isSame = (applied: JsonObject): boolean =>
      Object.keys({ ...applied, ...config }).every((name) =>
        [applied[name], prior[name]].some((value) => isDeepStrictEqual(value, config[name])),
      );
    if (this.#configs.get(`${type}/${prior.id}`)?.some(isSame)) this.#drifted.add(type);
  }

  /** Records that the provider refused an object because of its state. */
  noteRefusal(type: string): void {
    if (this.mockedNames(type).length > 0) this.#drifted.add(type);
  }

  /** The attributes of a type that a mocked apply filled in. None if the state is the user's. */
  mockedNames(type: string): string[] {
    return [...this.#invented].filter((name) => name.startsWith(`${type}.`)).map((name) => name.slice(type.length + 1));
  }

  /** For when the real plans that drifted are thrown away. */
  forgetDrift(): void {
    this.#drifted.clear();
  }

  facts(): Pick<MockFacts, 'invented' | 'drifted'> {
    return { invented: [...this.#invented].sort(), drifted: [...this.#drifted].sort() };
  }
}
