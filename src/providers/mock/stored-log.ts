import type { AddedDefault, AssumedValue, MockFacts } from '../../model/record.js';
import { compareText, remember } from '../../support/collections.js';
import type { WireValue } from '../../support/wire/cty-msgpack.js';

/** An object that another version of its provider may have written. */
export interface Refreshed {
  /** As that version wrote it. */
  readonly written: WireValue;
  /** What this version plans for a new object like it. Undefined if it gave no plan. */
  readonly created: WireValue | undefined;
}

/** Records what one provider's plans showed about the state that an upgrade starts from. */
export class StoredLog {
  /** By type, then by a text of the refreshed object, which is all that a plan is told of it. */
  readonly #refreshed = new Map<string, Map<string, Refreshed>>();
  readonly #assumed = new Map<string, AssumedValue>();
  readonly #defaults = new Map<string, AddedDefault>();

  /** Before 0.14, Terraform reads the state twice. The second time it has been refreshed, so the first one counts. */
  noteRefreshed(type: string, text: string, refreshed: Refreshed): void {
    const ofType = remember(this.#refreshed, type, () => new Map());
    remember(ofType, text, () => refreshed);
  }

  findRefreshed(type: string, textOf: () => string): Refreshed | undefined {
    return this.#refreshed.get(type)?.get(textOf());
  }

  noteAssumed(values: readonly AssumedValue[]): void {
    for (const value of values) this.#assumed.set(JSON.stringify(value), value);
  }

  noteDefaults(values: readonly AddedDefault[]): void {
    for (const value of values) this.#defaults.set(JSON.stringify(value), value);
  }

  facts(): Pick<MockFacts, 'assumed' | 'addedDefaults'> {
    return {
      ...(this.#assumed.size > 0 && { assumed: inOrder(this.#assumed) }),
      ...(this.#defaults.size > 0 && { addedDefaults: inOrder(this.#defaults) }),
    };
  }
}

/** Terraform plans objects in any order. */
function inOrder<Value>(byText: ReadonlyMap<string, Value>): Value[] {
  return [...byText].sort(([a], [b]) => compareText(a, b)).map(([, value]) => value);
}
