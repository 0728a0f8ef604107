import type { ScenarioView } from '../execution/job.js';
import { SetChooser } from '../inputs/explore/choose-set.js';
import { suggestExactCures } from '../inputs/explore/cures.js';
import { retreat } from '../inputs/explore/retreat.js';
import { listRemovable } from '../inputs/explore/smaller.js';
import type { TracedError } from '../inputs/traced-error.js';
import type { ValueChange } from '../model/assumption.js';
import type { InputPlace, InputSet, Retreat } from '../model/exploration.js';
import type { Values } from '../model/job.js';
import type { PhaseRecord } from '../model/record.js';
import type { Request, RetreatRequest } from '../questions/question.js';
import { remember } from '../support/collections.js';
import { messageOf } from '../support/errors.js';
import type { Recorder } from './records/recorder.js';

type ExploringRequest = Extract<Request, { kind: 'explore' | 'retreat' | 'removable' }>;

/**
 * Answers what exploring asks about a module's code. It is loaded only for a module that is explored. Its answers only
 * choose inputs, so a crash in it ends nothing but the search for more sets of that module.
 */
export class Predictor {
  readonly #recorder: Recorder;
  readonly #onCrash: (notice: string) => void;
  readonly #choosers = new WeakMap<PhaseRecord, Promise<SetChooser>>();
  readonly #crashedOn = new Set<string>();

  constructor(recorder: Recorder, onCrash: (notice: string) => void) {
    this.#recorder = recorder;
    this.#onCrash = onCrash;
  }

  async serve(request: ExploringRequest): Promise<InputSet | null | Retreat | InputPlace[]> {
    if (request.kind === 'retreat') return this.#retreat(request);
    const { view, seed } = this.#recorder.contextOf(request.phase);
    if (request.kind === 'removable') return this.#guard(view, [], () => listRemovable(view.tree.root, request.vars));
    if (this.#crashedOn.has(view.tree.root.label)) return null;
    const { phase, soFar } = request;
    return this.#guard(view, null, async () => {
      const chooser = await remember(this.#choosers, phase, () => SetChooser.create(view, seed, soFar.fixed));
      return chooser.choose(soFar) ?? null;
    });
  }

  suggestCures(error: TracedError, values: Values): Promise<ValueChange[]> {
    return this.#guard(error.view, [], () => suggestExactCures(error, values));
  }

  async #retreat({ errors, vars, foundation, isWhole }: RetreatRequest): Promise<Retreat> {
    const traced = errors.flatMap((error) => this.#recorder.tracedErrorOf(error) ?? []);
    const givenUp: Retreat = { vars: foundation, lost: [] };
    const [first] = traced;
    return first ? this.#guard(first.view, givenUp, () => retreat(traced, vars, foundation, isWhole)) : givenUp;
  }

  async #guard<Answer>(view: ScenarioView, fallback: Answer, predict: () => Answer | Promise<Answer>): Promise<Answer> {
    try {
      return await predict();
    } catch (error) {
      const { label } = view.tree.root;
      if (!this.#crashedOn.has(label))
        this.#onCrash(`${label}: No more inputs are explored, because of a bug in tfmatrix: ${messageOf(error)}`);
      this.#crashedOn.add(label);
      return fallback;
    }
  }
}
