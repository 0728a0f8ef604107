import { SetChooser } from '../inputs/explore/choose-set.js';
import { retreat } from '../inputs/explore/retreat.js';
import { listRemovable } from '../inputs/explore/smaller.js';
import type { PhaseRecord } from '../model/record.js';
import type { Request } from '../questions/question.js';
import { remember } from '../support/collections.js';
import type { Recorder } from './records/recorder.js';

const choosers = new WeakMap<PhaseRecord, Promise<SetChooser>>();

/** Answers what exploring asks about a module's code. It is loaded only for a module that is explored. */
export async function serveExploring(
  request: Extract<Request, { kind: 'explore' | 'retreat' | 'removable' }>,
  recorder: Recorder,
): Promise<unknown> {
  if (request.kind === 'retreat') {
    const errors = request.errors.flatMap((error) => recorder.tracedErrorOf(error) ?? []);
    return retreat(errors, request.vars, request.foundation, request.isWhole);
  }
  const { view, seed } = recorder.contextOf(request.phase);
  if (request.kind === 'removable') return listRemovable(view.tree.root, request.vars);
  const chooser = await remember(choosers, request.phase, () => SetChooser.create(view, seed, request.soFar.fixed));
  return chooser.choose(request.soFar) ?? null;
}
