import { isList, type Value } from './value.js';

/**
 * The steps for one expression, not counting the declarations that it reads, and for all predictions of one module.
 * Large public modules take up to 15 million.
 */
const MOST_STEPS = { expression: 100_000, module: 100_000_000 };
/** Of expressions that wait for each other's value, which is what fills the stack. */
const MOST_DEPTH = 300;
/** Of a value, where an element counts as one. */
export const MOST_SIZE = 10_000;
export const CHARACTERS_OF_SIZE_ONE = 16;
const MOST_LEVELS = 50;

/**
 * Bounds the work of predicting, whatever the code is. What lies past a bound is unknown. It counts steps and not time,
 * so that every machine chooses the same sets.
 */
export class Budget {
  #leftForModule: number;
  #leftForExpression = 0;
  #depth = 0;

  constructor(steps = MOST_STEPS.module) {
    this.#leftForModule = steps;
  }

  /** False once too much has been spent. */
  spend(steps: number): boolean {
    this.#leftForModule -= steps;
    this.#leftForExpression -= steps;
    return this.#leftForModule >= 0 && this.#leftForExpression >= 0;
  }

  /** Starts on a part of an expression, if it may. `leave` has to follow either way. */
  enter(): boolean {
    if (this.#depth++ === 0) this.#leftForExpression = MOST_STEPS.expression;
    return this.spend(1) && this.#depth <= MOST_DEPTH;
  }

  leave(): void {
    this.#depth--;
  }

  /** Gives a declaration steps of its own, so that a costly one leaves the rest of its reader known. */
  separately<Result>(work: () => Result): Result {
    const left = this.#leftForExpression;
    this.#leftForExpression = MOST_STEPS.expression;
    const result = work();
    this.#leftForExpression = left;
    return result;
  }
}

const measures = new WeakMap<object, { readonly size: number; readonly levels: number }>();

/** The size that a value would have if it were written out. Infinite for one that is nested too deep. */
export function sizeOf(value: Value, depth = 0): number {
  if (typeof value === 'string') return 1 + Math.floor(value.length / CHARACTERS_OF_SIZE_ONE);
  if (typeof value !== 'object' || value === null) return 1;
  if (depth > MOST_LEVELS) return Number.POSITIVE_INFINITY;
  const known = measures.get(value);
  if (known) return known.size;
  let size = 1;
  let levels = 0;
  for (const item of isList(value) ? value : Object.entries(value).flat()) {
    size += sizeOf(item, depth + 1);
    if (typeof item === 'object' && item !== null) levels = Math.max(levels, (measures.get(item)?.levels ?? 0) + 1);
  }
  if (levels > MOST_LEVELS) size = Number.POSITIVE_INFINITY;
  measures.set(value, { size, levels });
  return size;
}
