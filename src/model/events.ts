import type { Cell, Step } from './cell.js';

/** What is known of a cell before it runs. `providers` holds the listed versions only. */
export interface PlannedCell extends Pick<Cell, 'id' | 'scenario' | 'tool' | 'selector' | 'version'> {
  readonly providers: Readonly<Record<string, string>>;
}

export type RunEvent =
  | { readonly type: 'notice'; readonly message: string }
  /** Sent again as bytes arrive. `total` is null when the size is not known. */
  | { readonly type: 'download'; readonly label: string; readonly received: number; readonly total: number | null }
  | { readonly type: 'download-end'; readonly label: string; readonly ok: boolean }
  /** More cells are queued. A search sends it once a round. */
  | { readonly type: 'planned'; readonly cells: readonly PlannedCell[] }
  | { readonly type: 'step'; readonly id: string; readonly step: Step }
  | { readonly type: 'cell'; readonly cell: Cell };

export type Emit = (event: RunEvent) => void;
