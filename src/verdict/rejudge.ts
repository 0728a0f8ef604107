import type { Cell } from '../model/cell.js';
import type { Report } from '../model/report.js';
import type { FolderInfo, FolderPin } from '../model/scenario.js';
import { reachableFolders } from '../pins/allows.js';
import { isTofuPin } from '../pins/pin.js';
import { isTool, TOOLS } from '../versions/version.js';
import { conclude } from './conclude.js';
import { judgePins } from './pins/allowed.js';

export interface NewPin {
  readonly subject: string;
  readonly constraint: string;
}

/** The report that the same results would give, had these pins been written into a folder and, unless `alone`, the modules it calls. */
export function rejudge(report: Report, dir: string, written: readonly NewPin[], alone = false): Report {
  const scenarios = report.scenarios.map((scenario) => {
    const reached = reachableFolders(scenario.folders, dir).slice(0, alone ? 1 : undefined);
    return {
      ...scenario,
      folders: scenario.folders.map((folder) =>
        reached.includes(folder)
          ? written.reduce((changed, pin) => withPin(changed, pin, folder.dir === dir), folder)
          : folder,
      ),
    };
  });
  const again = <Ran extends Cell>(cell: Ran): Ran => {
    const scenario = scenarios.find(({ name }) => name === cell.scenario);
    return scenario ? { ...cell, ...judgePins(cell, scenario, report.settings.proposed) } : cell;
  };
  return conclude({ ...report, scenarios, cells: report.cells.map(again), probes: report.probes.map(again) });
}

function withPin(folder: FolderInfo, { subject, constraint }: NewPin, isTop: boolean): FolderInfo {
  const kind = isTool(subject) ? 'core' : 'provider';
  const isReplaced = (pin: FolderPin): boolean =>
    pin.kind === kind && (kind === 'core' ? isTofuPin(pin) === (subject === 'tofu') : pin.name === subject);
  if (!isTop || folder.pins.some(isReplaced))
    return { ...folder, pins: folder.pins.map((pin) => (isReplaced(pin) ? { ...pin, constraint } : pin)) };
  return {
    ...folder,
    pins: [
      ...folder.pins,
      { kind, name: subject, slot: '', constraint, file: 'versions.tf', line: 1, readBy: TOOLS, override: false },
    ],
  };
}
