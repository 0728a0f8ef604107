/** What any layer may tell the user while it works. */
export type WorkEvent =
  /** The command prints a `minor` notice only with `--verbose`. Reports keep it. */
  | { readonly type: 'notice'; readonly message: string; readonly minor?: true }
  /** Sent again as bytes arrive. `total` is null when the size is not known. */
  | { readonly type: 'download'; readonly label: string; readonly received: number; readonly total: number | null }
  | { readonly type: 'download-end'; readonly label: string; readonly ok: boolean };
