import { posix } from 'node:path';
import type { ExitCode, Report } from '../model/report.js';
import type { FolderInfo, FolderPin, Hazard } from '../model/scenario.js';
import { isTofuPin } from '../pins/pin.js';
import { type PinEdit, planPinEdits } from '../pins/write/edits.js';
import { uniqueBy } from '../support/collections.js';
import { CALLER_FOLDERS, liesIn } from '../support/folder-names.js';
import { hazardsInRange, hazardsOf } from '../verdict/hazards.js';
import { hazardsWithin } from '../verdict/pins/caps.js';
import { rejudge } from '../verdict/rejudge.js';
import { isTool } from '../versions/version.js';
import type { PinSearch } from './pin.js';

export interface PinChange {
  /** Empty when the files already hold the suggestion. */
  readonly edits: readonly PinEdit[];
  /** Those that apply to the new range. A plan cannot show them, so a person should look first. */
  readonly hazards: readonly Hazard[];
  /** What the same results give once the edits are made. A failure in an example's own code, for one, remains. */
  readonly exitCode: ExitCode;
  /** The search's report, judged by the new pins. */
  readonly report?: Report;
  /** The callers whose pins now differ from the module's, each with the reason. */
  readonly leftBehind?: readonly { readonly pin: FolderPin; readonly why: string }[];
}

/** The edits that would apply a search's suggestion, or null when it has none. Writes nothing. */
export function planPinChange({ report, dir, baseDir, subjects, unlisted = [] }: PinSearch): PinChange | null {
  const scenario = report.scenarios.find(({ folders }) => folders.some((folder) => folder.dir === dir));
  const pins = report.pins.filter(
    // A .tofu file hides its .tf twin from OpenTofu, so one is never created.
    (pin) =>
      pin.dir === dir && subjects.includes(pin.subject) && (pin.subject !== 'tofu' || pin.declared.some(isTofuPin)),
  );
  const suggestions = pins.flatMap(({ subject, suggested }) =>
    suggested === null ? [] : { subject, constraint: suggested },
  );
  if (!scenario || report.interrupted || suggestions.length === 0) return null;
  const all = report.scenarios.flatMap((one) => hazardsOf(one, report.cells));
  const own = hazardsWithin(all, scenario.folders, dir);
  const hazards: Hazard[] = [];
  let edits: PinEdit[] = [];
  for (const { subject, constraint } of suggestions) {
    const earlier = edits;
    edits = planPinEdits({ baseDir, scenario, dir, subject, constraint }, earlier);
    // A pin that stays as it is must not hold up the others.
    const moves = edits.some((edit) => !earlier.some(({ path, after }) => path === edit.path && after === edit.after));
    if (isTool(subject) && (moves || suggestions.length === 1))
      hazards.push(...hazardsInRange(own, constraint, report.releases[subject] ?? [], subject));
  }
  let after = rejudge(report, dir, suggestions);
  const leftBehind: { pin: FolderPin; why: string }[] = [];
  for (const { subject, constraint } of suggestions) {
    const differing = (folder: FolderInfo | undefined): FolderPin[] =>
      (folder?.pins ?? []).filter(
        (pin) =>
          pin.constraint !== constraint &&
          (isTool(subject) ? pin.kind === 'core' && isTofuPin(pin) === (subject === 'tofu') : pin.name === subject),
      );
    const leave = (folder: FolderInfo | undefined, why: string): void =>
      void leftBehind.push(...differing(folder).map((pin) => ({ pin, why })));
    for (const folder of unlisted) leave(folder, 'it was not run. List it in matrix.yml');
    for (const caller of uniqueBy(report.scenarios, (some) => some.dir).filter(
      (some) => some.dir !== dir && differing(some.folders[0]).length > 0,
    )) {
      const moved = rejudge(after, caller.dir, [{ subject, constraint }], true);
      const names = report.scenarios.filter((some) => some.dir === caller.dir).map(({ name }) => name);
      const allowed = moved.cells.filter(
        (cell) => names.includes(cell.scenario) && cell.pin === 'allows' && cell.status !== 'not-applicable',
      );
      if (!liesIn(CALLER_FOLDERS, posix.relative(dir, caller.dir))) leave(caller.folders[0], 'it is not an example');
      else if (allowed.length === 0 || allowed.some(({ status }) => status !== 'pass'))
        leave(caller.folders[0], "it does not pass on every version that the module's pin allows");
      else
        edits = planPinEdits({ baseDir, scenario: caller, dir: caller.dir, subject, constraint, alone: true }, edits);
      after = moved;
    }
  }
  return {
    edits,
    leftBehind,
    exitCode: after.exitCode,
    report: { ...after, pins: after.pins.filter((pin) => pin.dir === dir) },
    hazards: uniqueBy(hazards, ({ id, file, line }) => `${id} ${file}:${line}`),
  };
}
