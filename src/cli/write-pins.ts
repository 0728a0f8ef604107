import { joinSearches, type PinSearch } from '../commands/pin.js';
import { planPinChange } from '../commands/pin-edits.js';
import { reachableFolders } from '../pins/allows.js';
import { applyPinEdits } from '../pins/write/edits.js';
import {
  describePinsWritten,
  renderLeftBehind,
  renderPinDiff,
  renderPinsRefused,
  renderPinsWritten,
} from '../report/commands/pin.js';
import type { Outcome } from './outputs.js';

interface Written {
  /** With the report that the new pins give. */
  readonly search: PinSearch;
  readonly files: readonly string[];
  readonly text: string;
  readonly exitCode: number;
}

/** Writes what the searches suggest. The outcome judges the pins as they are afterwards. */
export function writePins(searches: readonly PinSearch[], force: boolean): Outcome {
  // A folder's pin is also written into the modules that it calls, whose own then come last.
  const sizeOf = ({ report, dir }: PinSearch): number =>
    reachableFolders(report.scenarios[0]?.folders ?? [], dir).length;
  const results = searches.toSorted((a, b) => sizeOf(b) - sizeOf(a)).map((search) => writePinsOf(search, force));
  const codes = results.map(({ exitCode }) => exitCode);
  const exitCode = codes.includes(1) ? 1 : Math.max(...codes);
  const files = new Set(results.flatMap((result) => result.files));
  return {
    report: joinSearches(results.map(({ search }) => search)),
    verdict: exitCode === 0 && files.size > 0 ? describePinsWritten(files.size) : undefined,
    text: results.map(({ text }) => text).join(''),
    exitCode,
  };
}

function writePinsOf(search: PinSearch, force: boolean): Written {
  const change = planPinChange(search);
  if (!change) {
    const text = '\nNothing was written, as there is no pin to suggest.\n';
    return { search, files: [], text, exitCode: search.report.exitCode || 1 };
  }
  const { edits, hazards, leftBehind = [], exitCode, report = search.report } = change;
  const diff = renderPinDiff(edits);
  if (edits.length > 0 && hazards.length > 0 && !force)
    return { search, files: [], text: diff + renderPinsRefused(hazards), exitCode: 1 };
  applyPinEdits(edits);
  const files = edits.map(({ file }) => file);
  const text = diff + renderPinsWritten(files) + renderLeftBehind(leftBehind);
  return { search: { ...search, report }, files, text, exitCode };
}
