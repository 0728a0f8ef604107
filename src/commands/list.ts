import { describeCell } from '../matrix/cell-job.js';
import { encodeResolution } from '../matrix/selection.js';
import type { PlannedCell } from '../model/cell.js';
import { describeUnreached } from '../report/summary/limits.js';
import type { SessionOptions } from './options.js';
import { expandMatrix, narrowToChange, type ShardOptions, takeShard } from './run.js';
import { type Session, withSession } from './session.js';

export interface CellList {
  readonly cells: readonly PlannedCell[];
  /** Pass it as `resolved` to run exactly these versions later or elsewhere. */
  readonly resolved: string;
}

/** The cells that `run` would run. Downloads no binary. */
export function listCells(options: SessionOptions & ShardOptions = {}): Promise<CellList> {
  const list = async (opened: Session): Promise<CellList> => {
    const session = await narrowToChange(opened);
    for (const message of describeUnreached(session)) session.emit({ type: 'notice', message });
    const jobs = takeShard(await expandMatrix(session), options);
    session.signal.throwIfAborted();
    return { cells: jobs.map(describeCell), resolved: encodeResolution(await session.selection.export()) };
  };
  return withSession(options, list, { runsCells: false });
}
