export { initMatrix } from './config/init.js';
export { matrixJsonSchema } from './config/json-schema.js';
export { loadMatrix, type MatrixRequest } from './config/load.js';
export { explainConstraint } from './evidence/explain.js';
export { applyPinEdits, type PinEdit } from './evidence/write-pins.js';
export type { Bisection } from './model/bisection.js';
export type {
  Cell,
  CellProvider,
  Diagnostic,
  ProviderMode,
  Reason,
  ReasonCode,
  SourceName,
  Status,
  Step,
  Suspect,
} from './model/cell.js';
export { Trouble, UsageError } from './model/errors.js';
export type { PlannedCell, RunEvent } from './model/events.js';
export type { Fetched } from './model/fetched.js';
export type { Matrix, Scenario } from './model/matrix.js';
export type { Changes, Difference, ExitCode, Finding, PinReport, Report } from './model/report.js';
export type { BundleContents, Reproduction } from './model/reproduction.js';
export type { DeclaredPin, Hazard, ScenarioInfo } from './model/scenario-info.js';
export {
  type CacheCheck,
  type CacheListing,
  type CachePruning,
  listCache,
  pruneCache,
  verifyCache,
} from './releases/maintenance.js';
export { renderAnnotations, renderJobSummary } from './report/github.js';
export { renderHtml } from './report/html.js';
export { reportJsonSchema } from './report/json-schema.js';
export { renderJunit } from './report/junit.js';
export { renderMarkdown } from './report/markdown.js';
export { readReport } from './report/read-report.js';
export { renderTable } from './report/table.js';
export { renderTerminal } from './report/terminal.js';
export { VERSION } from './system/package-info.js';
export { checkCoreConstraint, type PinVerdict } from './versions/core-constraint.js';
export type { Release, Tool } from './versions/version.js';
export { type BisectOptions, bisect } from './workflows/bisect.js';
export { findCacheDir } from './workflows/cache.js';
export { fetchAll } from './workflows/fetch.js';
export { type CellList, listCells } from './workflows/list.js';
export { type MergeOptions, mergeReports } from './workflows/merge.js';
export type { SessionOptions } from './workflows/options.js';
export { findPin, type PinOptions, type PinSearch } from './workflows/pin.js';
export { type PinChange, planPinChange } from './workflows/pin-edits.js';
export { type InteractiveOptions, reproInteractively } from './workflows/repro/interactive.js';
export { type ReproOptions, repro } from './workflows/repro/steps.js';
export { type RunOptions, run } from './workflows/run.js';
