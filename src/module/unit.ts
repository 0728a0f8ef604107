import { isDeepStrictEqual } from 'node:util';
import { isConfigFile } from '../hcl/file-names.js';
import { parseHclBytes, type SourceFile } from '../hcl/read.js';
import { compareText } from '../support/collections.js';
import { type ModuleFile, toModuleFile, withOverridesLast } from './folder.js';
import type { MockedValue, ModuleFolder, Unit } from './tree.js';

/** The files that a unit puts right in the module's folder and that have such a name, by name. */
export function scanUnitFiles(unit: Unit | undefined, isWanted: (name: string) => boolean): Map<string, SourceFile> {
  const files = [...(unit?.files ?? [])].filter(([name]) => !name.includes('/') && isWanted(name));
  return new Map(files.map(([name, { label, bytes }]) => [name, parseHclBytes(label, bytes)]));
}

/** The module's configuration files together with the unit's, in the order that Terraform reads them. */
export function addUnitFiles(own: readonly ModuleFile[], unit: Unit): ModuleFile[] {
  if (unit.missing) return [];
  const files = new Map([...own.map((file) => [file.name, file] as const), ...scanUnitFiles(unit, isConfigFile)]);
  const sorted = [...files].sort(([a], [b]) => compareText(a, b));
  return withOverridesLast(sorted.map(([name, file]) => toModuleFile(name, file, [...files.keys()])));
}

/** Whether two roots are renders of a unit that give Terraform the same. The first lies beneath `prefix`. */
export function isSameUnit({ unit: old }: ModuleFolder, { unit }: ModuleFolder, prefix = ''): boolean {
  if (!old || !unit || old.missing || unit.missing) return false;
  const essenceOf = ({
    module,
    files,
    inputs,
    flagVars,
    varFiles,
    packages,
    mappedSources,
    lockFolder,
    hooks,
    exclusion,
  }: Unit): unknown => [
    [module.dir, lockFolder?.dir ?? '', ...varFiles].map((path) => path.replace(prefix, '')),
    [...files].map(([name, { bytes }]) => [name, bytes]),
    [inputs, flagVars, packages, mappedSources, hooks, exclusion],
  ];
  return isDeepStrictEqual(essenceOf(old), essenceOf(unit));
}

/** The names of a unit's hooks that may write files before the plan. */
export function listEarlyHooks(unit: Unit | undefined): string[] {
  return (unit?.hooks ?? []).flatMap(({ name, precedesPlan }) => (precedesPlan ? name : []));
}

/** What was mocked in an expression, if it stands in a file that a unit generates. */
export function findMockedInExpression({
  folder,
  text,
}: {
  readonly folder: ModuleFolder;
  readonly text: string;
}): MockedValue[] {
  const files = [...(folder.unit?.files.values() ?? [])];
  return files.flatMap(({ bytes, mocked }) => (mocked.length > 0 && Buffer.from(bytes).includes(text) ? mocked : []));
}
