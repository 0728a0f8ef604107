import type { Phase, PreparedScenario } from '../execution/job.js';
import type { ResultCache, StoredValues } from '../execution/result-cache.js';
import { FIRST_VALUES } from '../matrix/cell-job.js';
import { prepareScenario } from '../matrix/prepare.js';
import type { FoundSets, StoredSets } from '../model/exploration.js';
import type { Values } from '../model/job.js';
import { isSameValues } from '../model/values.js';
import { remember } from '../support/collections.js';
import type { EngineContext } from './context.js';

/** The scenarios of a command, each read once for every set of values that it runs with. */
export class Scenarios {
  savesSets = true;
  readonly #context: EngineContext;
  readonly #cache: ResultCache;
  readonly #first: ReadonlyMap<string, PreparedScenario>;
  readonly #others = new Map<string, Promise<PreparedScenario>>();

  constructor(context: EngineContext, cache: ResultCache) {
    this.#context = context;
    this.#cache = cache;
    this.#first = new Map(context.scenarios.map((prepared) => [prepared.scenario.name, prepared]));
  }

  async prepare(name: string, values: Values): Promise<PreparedScenario> {
    const first = this.#named(name);
    if (isSameValues(values, FIRST_VALUES)) return first;
    return remember(this.#others, JSON.stringify([name, values]), async () => {
      const scenario = { ...first.scenario, solved: values };
      const prepared = await prepareScenario(scenario, this.#context.preparing, first.info.steps);
      // The digest stands for the user's source, which is the same.
      return { ...prepared, info: { ...prepared.info, digest: first.info.digest } };
    });
  }

  loadValues(name: string): StoredValues | undefined {
    return this.#cache.loadValues(this.#named(name));
  }

  saveValues(name: string, stored: StoredValues | undefined): void {
    this.#cache.saveValues(this.#named(name), stored);
  }

  loadSets(name: string, purpose: string): StoredSets | undefined {
    return this.#cache.loadSets(this.#named(name), purpose);
  }

  saveSets(name: string, purpose: string, found: FoundSets): void {
    const prepared = this.#named(name);
    if (this.savesSets) this.#cache.saveSets(prepared, purpose, { found, digest: prepared.info.digest });
  }

  #named(name: string): PreparedScenario {
    const prepared = this.#first.get(name);
    if (!prepared) throw new Error(`there is no scenario "${name}"`);
    return prepared;
  }
}

/** A phase that is shown only the files which its module names. Its result is not cached. */
export function withNamedFilesOnly({ prepared, ...phase }: Phase): Phase {
  const project = { ...prepared.project, forCell: () => prepared.project.named };
  return { ...phase, prepared: { ...prepared, project, hashFor: () => null } };
}
