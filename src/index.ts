export { type BisectOptions, bisect } from './commands/bisect.js';
export { findCacheDir } from './commands/cache.js';
export { type CheckOptions, check } from './commands/check.js';
export { fetchAll } from './commands/fetch.js';
export { initMatrix } from './commands/init.js';
export { type CellList, listCells } from './commands/list.js';
export { type MergeOptions, mergeReports } from './commands/merge.js';
export type { SessionOptions } from './commands/options.js';
export { findPin, type PinOptions, type PinSearch } from './commands/pin.js';
export { type PinChange, planPinChange } from './commands/pin-edits.js';
export { readReport } from './commands/read-report.js';
export { type InteractiveOptions, reproInteractively } from './commands/repro/interactive.js';
export { type ReproOptions, type ReproUpgradeOptions, repro, reproUpgrade } from './commands/repro/steps.js';
export { type RunOptions, run } from './commands/run.js';
export { type UpgradeOptions, upgrade } from './commands/upgrade.js';
export { matrixJsonSchema } from './config/json-schema.js';
export { loadMatrix, type MatrixRequest } from './config/load.js';
export type { Matrix, Profile, Scenario } from './config/matrix.js';
export {
  type CacheCheck,
  type CacheListing,
  type CachePruning,
  listCache,
  pruneCache,
  verifyCache,
} from './install/maintenance.js';
export type { Base, Move } from './model/base.js';
export type { Bisection } from './model/bisection.js';
export type { Cell, CellProvider, PlannedCell, Probe, Suspect } from './model/cell.js';
export type { ResourceBlock } from './model/coverage.js';
export type { Diagnostic, TestRun } from './model/diagnostic.js';
export type { RunEvent } from './model/events.js';
export type { ProviderMode, SourceName, Status, Step } from './model/names.js';
export type { Reason } from './model/parts.js';
export type { Changes, Difference, ExitCode, Finding, PinReport, Report } from './model/report.js';
export { reportJsonSchema } from './model/report.js';
export type { DeclaredPin, Hazard, ScenarioInfo } from './model/scenario.js';
export type { Break, NewDefault, Side, Upgrade, UpgradeChange } from './model/upgrade.js';
export { checkCoreConstraint } from './pins/core-constraint.js';
export { explainConstraint } from './pins/explain.js';
export { applyPinEdits, type PinEdit } from './pins/write/edits.js';
export type { Fetched } from './report/commands/list.js';
export type { BundleContents, Reproduction } from './report/commands/repro.js';
export { renderAnnotations, renderJobSummary } from './report/github.js';
export { renderHtml } from './report/html.js';
export { renderJunit } from './report/junit.js';
export { renderLcov } from './report/lcov.js';
export { renderMarkdown } from './report/markdown.js';
export { renderTable } from './report/table.js';
export { renderTerminal } from './report/terminal.js';
export { Trouble, UsageError } from './support/errors.js';
export { VERSION } from './support/package-info.js';
export type { ReasonCode } from './support/reason.js';
export type { PinVerdict } from './versions/constraint.js';
export type { Release, Tool } from './versions/version.js';
