import { posix } from 'node:path';
import type { Diagnostic } from '../terraform/diagnostics.js';
import type { Cell } from './cell/cell.js';

/** Positions, times, memory addresses and ids, which change while the error stays. */
const UNSTEADY =
  /\d{4}-\d\d-\d\dT[\d:.]+|\b(?:0x)?[\da-f]{8,}(?:-[\da-f]+)*\b|(?<=[\w)]:|\bline )\d+(?:[,:-]\d+)*|\b\d+:\d+/g;

/** An error's text without what differs between two runs that fail alike. */
export function steadyText(text: string): string {
  return text
    .replace(/Did you mean [^?]*\?/g, '')
    .replace(UNSTEADY, '')
    .replaceAll('OpenTofu', 'Terraform')
    .replace(/\s+/g, ' ')
    .trim();
}

/** Whether two diagnostics lie in one place, wherever its lines have moved. Reports of 0.1.0 know only the file. */
export function isSamePlace(a: Diagnostic, b: Diagnostic): boolean {
  if (a.block === undefined || b.block === undefined) return a.file === b.file;
  // An argument is not named on every layout of its block.
  const isSameArgument = (a.argument ?? b.argument) === (b.argument ?? a.argument);
  return a.block === b.block && isSameArgument && posix.dirname(a.file ?? '') === posix.dirname(b.file ?? '');
}

type Failed = Pick<Cell, 'step' | 'diagnostics'> & { readonly status: string };

export function hasSameVersions(cell: Cell, other: Cell): boolean {
  const versionsOf = ({ tool, version, providers }: Cell): string =>
    [tool, version, ...Object.values(providers).map((provider) => provider.version)].join();
  return versionsOf(cell) === versionsOf(other);
}

/** Whether a failure has an error that an earlier one lacked. Each old error accounts for one new one. */
export function hasNewError(cell: Failed, old: Failed, onSameVersions: boolean): boolean {
  const stageOf = ({ status, step }: Failed): string => `${status} ${step}`;
  if (stageOf(cell) !== stageOf(old)) return true;
  // Another version may word an explanation anew, but it quotes the same names.
  const gistOf = ({ summary, detail }: Diagnostic): string =>
    `${steadyText(summary)} ${onSameVersions ? steadyText(detail) : steadyText(detail).match(/"[^"]*"/g)}`;
  const errorsIn = ({ diagnostics }: Failed): Diagnostic[] =>
    diagnostics.filter(({ severity }) => severity === 'error');
  const unclaimed = errorsIn(old).map((error) => ({ error, gist: gistOf(error) }));
  return errorsIn(cell).some((error) => {
    const gist = gistOf(error);
    const index = unclaimed.findIndex((known) => known.gist === gist && isSamePlace(known.error, error));
    if (index >= 0) unclaimed.splice(index, 1);
    return index < 0;
  });
}
