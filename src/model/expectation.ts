import type { Selector } from '../versions/selector.js';

/** A known failure. A list that is left out matches every version, but naming one tool leaves out the other. */
export interface Expectation {
  readonly terraform?: readonly Selector[];
  readonly tofu?: readonly Selector[];
  readonly providers?: Readonly<Record<string, readonly Selector[]>>;
  /** Text that one of the errors must hold. */
  readonly error?: string;
}
