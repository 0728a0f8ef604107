import type { PlannedCell } from '../matrix/planned-cell.js';
import type { WorkEvent } from '../support/events.js';
import type { Step } from '../terraform/steps/step.js';
import type { Cell, Probe } from '../verdict/cell/cell.js';
import type { Upgrade } from '../verdict/upgrades/upgrade.js';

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
