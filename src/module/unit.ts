import { isConfigFile } from '../hcl/file-names.js';
import { parseHclBytes, type SourceFile } from '../hcl/read.js';
import type { Sample } from '../model/record.js';
import { compareText } from '../support/collections.js';
import type { JsonObject } from '../support/json.js';
import { type ModuleFile, toModuleFile, withOverridesLast } from './folder.js';
import type { CallTarget, ModuleCall, Mount } from './tree.js';

/** A file that Terragrunt puts beside the module's own: one that it generates, or one from the unit's folder. */
export interface UnitFile {
  /** The name to report it by. */
  readonly label: string;
  readonly bytes: Buffer;
  readonly mode: number;
  /** What we mocked in its text. */
  readonly mocked: readonly MockedValue[];
}

/** A value that Terragrunt would have read from the cloud. */
export interface MockedValue {
  /** As Terragrunt's files write it, such as `dependency.vpc.outputs.id`. */
  readonly name: string;
  /** For a dependency: the path within its outputs, and all of those that we mocked. */
  readonly output?: { readonly path: readonly string[]; readonly samples: Readonly<Record<string, Sample>> };
}

/** What Terragrunt would hand to Terraform for one unit. */
export interface Unit {
  /** The unit's folder, as reports name it. */
  readonly label: string;
  /** The module that Terraform runs in. A remote one keeps its own path in the working copy. */
  readonly module: { readonly dir: string; readonly mount: Mount };
  /** By path from the module's folder. They replace its files of the same name. */
  readonly files: ReadonlyMap<string, UnitFile>;
  /** The folder that has its lock file, unless that is the module's. */
  readonly lockFolder?: { readonly dir: string; readonly label: string } | undefined;
  /** Terragrunt passes these as `TF_VAR_*`, so a variable file wins over them. */
  readonly inputs: JsonObject;
  /** From its `extra_arguments`. */
  readonly varFiles: readonly string[];
  /** From a `-var` in those. */
  readonly flagVars: Readonly<Record<string, string>>;
  /** The remote packages that its module and its own files come from. */
  readonly packages: readonly string[];
  /** The inputs that the unit's own file sets, and not one that it shares with other units. */
  readonly ownInputs: readonly string[];
  /** What we mocked in the inputs, by input. */
  readonly mocked: ReadonlyMap<string, readonly MockedValue[]>;
  /** Stands for a module that could not be had, or a unit that could not be rendered. */
  readonly missing?:
    | (ModuleCall & { readonly target: Extract<CallTarget, { kind: 'refused' | 'unavailable' }> })
    | undefined;
}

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
