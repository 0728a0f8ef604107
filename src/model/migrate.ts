import { mapValues } from '../support/collections.js';
import type { JsonObject } from '../support/json.js';
import { isJsonObject } from '../support/json.js';
import { elementsOf } from '../support/wire/cty.js';
import type { Cell, CellProvider } from './cell.js';
import type { Report } from './report.js';

/** 0.1.0 ran these providers for real unless it was told otherwise. */
const REAL_BY_DEFAULT = ['archive', 'cloudinit', 'local', 'null', 'random', 'time', 'tls', 'template'];

/**
 * Brings a stored report up to today's shape. Nothing else in tfmatrix knows what an older version wrote.
 * `stored` is the file's JSON, and `report` is what the schema made of it.
 */
export function migrateReport(stored: JsonObject, report: Report): Report {
  // 0.1.0 had one list of steps for all scenarios.
  const hasOwnSteps = elementsOf(stored.scenarios).map((scenario) => isJsonObject(scenario) && 'steps' in scenario);
  return {
    ...report,
    scenarios: report.scenarios.map((scenario, index) =>
      hasOwnSteps[index] ? scenario : { ...scenario, steps: report.settings.steps },
    ),
    cells: report.cells.map(migrateCell),
  };
}

function migrateCell(cell: Cell): Cell {
  // Every cell that has run since 0.1.0 says whether it had a sandbox.
  if (cell.sandboxed !== undefined) return cell;
  const providers = mapValues(
    cell.providers,
    (provider, name): CellProvider =>
      provider.mode === 'real' && REAL_BY_DEFAULT.includes(name) ? { ...provider, realByDefault: true } : provider,
  );
  if (cell.blame || (cell.status !== 'fail' && cell.status !== 'crash')) return { ...cell, providers };
  // It counted a failure against every version that the matrix chose.
  const listed = Object.keys(providers).filter((name) => providers[name]?.listed);
  return { ...cell, providers, blame: [cell.tool, ...listed] };
}
