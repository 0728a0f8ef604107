import type { WorkEvent } from '../support/events.js';
import type { Cell, PlannedCell, Probe } from './cell.js';
import type { Step } from './names.js';
import type { Upgrade } from './upgrade.js';

/** What a run tells its caller as it goes. The status in an event may still change, once other runs have had their say. */
export type RunEvent =
  | WorkEvent
  /** More cells are queued. A search sends it once a round. */
  | { readonly type: 'planned'; readonly cells: readonly PlannedCell[] }
  | { readonly type: 'step'; readonly id: string; readonly step: Step }
  | { readonly type: 'cell'; readonly cell: Cell }
  /** A probe has run. It is not among the planned cells, and has no other events. */
  | { readonly type: 'probe'; readonly probe: Probe }
  | { readonly type: 'upgrade'; readonly upgrade: Upgrade };

export type Emit = (event: RunEvent) => void;
