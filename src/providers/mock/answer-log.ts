import type { MockFacts } from '../../model/record.js';
import { NoAnswer } from './real/configured.js';
import { Samples } from './samples.js';
import { StoredLog } from './stored-log.js';

/** Records which answers were real and which were mocked, for one provider in one cell. */
export class AnswerLog {
  readonly samples = new Samples();
  readonly stored = new StoredLog();
  readonly #rejected = new Set<string>();
  readonly #types = { real: new Set<string>(), refused: new Set<string>(), faked: new Set<string>() };
  readonly #fallbacks = new Map<string | null, string>();
  readonly #defaulted = new Set<string>();
  readonly #mayReplace = new Set<string>();
  readonly #listsReplacements = new Set<string>();
  readonly #fromEmptySettings = new Set<string>();
  #provisional = false;

  note(label: string, by: 'real' | 'refused' | 'faked'): void {
    this.#types[by].add(label);
    if (by === 'refused') this.#types.real.add(label);
  }

  noteRejected(label: string): void {
    this.#rejected.add(label);
  }

  noteDefaults(names: readonly string[]): void {
    for (const name of names) this.#defaulted.add(name);
  }

  noteMayReplace(type: string, names: readonly string[]): void {
    for (const name of names) this.#mayReplace.add(`${type}.${name}`);
  }

  noteListedReplacements(type: string): void {
    this.#listsReplacements.add(type);
  }

  noteFromEmptySettings(type: string, names: readonly string[]): void {
    for (const name of names) this.#fromEmptySettings.add(`${type}.${name}`);
  }

  markProvisional(): void {
    this.#provisional = true;
  }

  /** Mocks a type for the rest of the cell, since a real plan after a mocked one would show false changes. */
  fallBack(label: string | null, error: unknown): null {
    if (!(error instanceof NoAnswer)) throw error;
    this.#fallbacks.set(label, error.message);
    this.#provisional ||= !error.isLasting;
    return null;
  }

  isReal(label: string): boolean {
    return this.#types.real.has(label) && !this.#types.faked.has(label);
  }

  /** Unlike `isReal`, also where a rule lays values over those answers. */
  hasRealAnswers(label: string): boolean {
    return this.#types.real.has(label) && !this.hasFallenBack(label);
  }

  hasFallenBack(label: string | null): boolean {
    return this.#fallbacks.has(label);
  }

  /** Forgets the real answers of each type that fell back, since call order decided which objects got them. With `isAll`, of every type. True if there were any. */
  settle(isAll: boolean): boolean {
    const mixed = [...this.#types.real].filter((label) => isAll || this.hasFallenBack(label));
    for (const label of mixed) for (const types of [this.#types.real, this.#types.refused]) types.delete(label);
    return mixed.length > 0;
  }

  facts(): Omit<MockFacts, 'invented' | 'drifted'> {
    const { real, refused, faked } = this.#types;
    return {
      real: [...real].sort(),
      refused: [...refused].sort(),
      rejected: [...this.#rejected].sort(),
      faked: [...faked].sort(),
      fallbacks: [...this.#fallbacks].sort().map(([type, why]) => ({ type, why })),
      ...(this.#mayReplace.size > 0 && { mayReplace: [...this.#mayReplace].sort() }),
      ...(this.#listsReplacements.size > 0 && { listsReplacements: [...this.#listsReplacements].sort() }),
      ...(this.#fromEmptySettings.size > 0 && { fromEmptySettings: [...this.#fromEmptySettings].sort() }),
      defaulted: [...this.#defaulted].sort(),
      samples: this.samples.facts(),
      ...this.stored.facts(),
      provisional: this.#provisional,
    };
  }
}
