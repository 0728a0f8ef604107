import type { JsonObject } from '../support/json.js';
import type { Diagnostic } from './diagnostic.js';
import type { Values } from './job.js';

/** What a set of inputs was chosen for: a resource block, an outcome of a condition, or an example. */
export interface Aim {
  /** For a resource block, the id of the block. */
  readonly id: string;
  /** The variables that were changed for it. */
  readonly variables: readonly string[];
  readonly isBlock?: boolean;
}

/** What the next set of inputs is chosen by. */
export interface ExploredSoFar {
  /** Whether the set is to switch on resources, to try optional and listed values, or to switch off a block. */
  readonly goal: 'blocks' | 'values' | 'off';
  /** The addresses of the blocks to switch off, in their own modules. */
  readonly toSwitchOff?: readonly string[] | undefined;
  /** The variables that no set may change. */
  readonly fixed: readonly string[];
  /** The variables of each set that works. The first is the scenario's own. */
  readonly working: readonly JsonObject[];
  /** The ids of the resource blocks that a plan has had. */
  readonly planned: readonly string[];
  /** The aims that are not to be tried again. */
  readonly spent: readonly string[];
  /** The resource blocks that failed whatever was tried. They have to stay off, or they would spoil other sets. */
  readonly avoided: readonly string[];
}

/** What is left of a set once the parts that some errors may come from are taken out. */
export interface Retreat {
  readonly vars: JsonObject;
  /** For each error: the resource blocks that are off now because of it. */
  readonly lost: readonly (readonly string[])[];
}

export interface InputSet {
  /** The index of the working set that it adds to. */
  readonly from: number;
  readonly vars: JsonObject;
  readonly aims: readonly Aim[];
}

/** A place in a set of inputs, from the variable down. */
export type InputPlace = readonly (string | number)[];

/** One choice that a search asked for. */
export interface Choice {
  readonly soFar: Omit<ExploredSoFar, 'working'>;
  /** How many sets had been found to work by then. */
  readonly found: number;
  /** The digest of the answer. */
  readonly chosen: string;
}

/** What a search for sets found. It is plain JSON, so that the next run can start from it. */
export interface FoundSets {
  /** The versions of the tool and the providers that they were tried on. */
  readonly triedOn: string;
  /** Those that plan on the version that they were tried on. */
  readonly working: readonly Values[];
  /** Those that had errors there, before they lost any part. Another version may still have other errors, or none. */
  readonly refused: readonly Values[];
  readonly blockErrors: Readonly<Record<string, Diagnostic>>;
  /** These tell whether a search of edited code would go the same way. */
  readonly choices: readonly Choice[];
  /** For each working set and then each refused one: the digest of its planned blocks and its errors. */
  readonly outcomes: readonly string[];
}

/** What an earlier run found for the same variables, with the digest of the code that it had. */
export interface StoredSets {
  readonly found: FoundSets;
  readonly digest: string;
}
