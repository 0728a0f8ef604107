import {
  existsSync,
  lstatSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join, posix, relative, resolve } from 'node:path';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { hasTerraformFiles } from '../../config/folders.js';
import { isTerragruntFolder } from '../../config/units.js';
import type { SourceFile } from '../../hcl/read.js';
import { scanHcl } from '../../hcl/scan.js';
import type { FolderInfo } from '../../model/scenario.js';
import { type ModuleFile, readModuleFiles } from '../../module/folder.js';
import { uniqueBy } from '../../support/collections.js';
import { messageOf, UsageError } from '../../support/errors.js';
import { isTool } from '../../versions/version.js';
import { reachableFolders } from '../allows.js';
import { explainMalformed } from '../explain-malformed.js';
import { addCorePin, addProviderPin, type Rewrite } from './add-pin.js';
import { replacePins } from './rewrite-folder.js';

export interface PinRequest {
  /** What `dir` and the scenario's folders are relative to. */
  readonly baseDir: string;
  readonly scenario: { readonly name: string; readonly folders: readonly FolderInfo[] };
  readonly dir: string;
  /** `terraform`, `tofu` or a provider's name. */
  readonly subject: string;
  readonly constraint: string;
  /** Leave the modules that the folder calls as they are. */
  readonly alone?: boolean;
}

export interface PinEdit extends Pick<SourceFile, 'encoding'> {
  /** As reports name it. */
  readonly file: string;
  /** Absolute, with symlinks followed. */
  readonly path: string;
  /** The file's whole text. Null for a new file. */
  readonly before: string | null;
  readonly after: string;
  readonly diff: string;
}

/**
 * The changes that put a constraint on a folder and on each local module that it reaches and that has a pin. They
 * build on the `earlier` ones and include them, so that each file is written once.
 */
export function planPinEdits(
  { baseDir, scenario, dir, subject, constraint, alone }: PinRequest,
  earlier: readonly PinEdit[] = [],
): PinEdit[] {
  const malformed = explainMalformed(constraint, subject);
  if (malformed) throw new UsageError(malformed);
  const reached = reachableFolders(scenario.folders, dir).slice(0, alone ? 1 : undefined);
  // Real callers get a mapped module from its remote source, so its folder is written only when it is the one named.
  const folders = reached.filter(({ mappedFrom }) => mappedFrom === undefined || mappedFrom === reached[0]?.mappedFrom);
  if (folders.length === 0) throw new UsageError(`Scenario ${scenario.name} does not use the folder ${dir}.`);
  const edits = folders.flatMap((folder) => {
    const location = resolve(baseDir, folder.dir);
    // Terragrunt would lay a new file of ours over the module's.
    if ((isTerragruntFolder(location) && !hasTerraformFiles(location)) || !existsSync(location)) {
      if (folder.dir !== dir) return [];
      throw new UsageError(
        `${dir} is a Terragrunt unit, and has no Terraform files to hold a pin. Pin its module's folder, or edit the block that generates the pin.`,
      );
    }
    const onDisk = readModuleFiles(location, (path) => posix.join(folder.dir, relative(location, path)));
    const files = onDisk.map((file) => {
      const edit = earlier.find(({ path }) => path === realpathSync(join(location, file.name)));
      return edit ? { ...file, ...scanHcl(file.path, edit.after) } : file;
    });
    files.forEach(refuseUnreadable);
    const rewrites = replacePins(files, subject, constraint);
    if (rewrites.length === 0 && folder.dir === dir) {
      rewrites.push(
        ...(isTool(subject) ? [addCorePin(files, subject, constraint)] : addProviderPin(files, subject, constraint)),
      );
    }
    return rewrites.map(({ name, text }) =>
      toEdit({ name, text, original: onDisk.find((file) => file.name === name) }, folder.dir, location),
    );
  });
  if (edits.length === 0) {
    throw new UsageError(`${dir} has no required_providers entry for ${subject} to hold a version. Add one first.`);
  }
  const changed = edits.filter(({ before, after }) => before !== after);
  // Folders may share one file through symlinks.
  return uniqueBy([...changed, ...earlier], ({ path }) => path);
}

/** After a syntax error a pin could be missed, or a second one added. */
function refuseUnreadable({ path, error, text }: ModuleFile): void {
  if (error && /\bterraform\b|version/.test(text)) {
    throw new UsageError(`${path}:${error.line}: ${error.message}. No pin was written.`);
  }
}

function toEdit({ name, original, text }: Rewrite, dir: string, location: string): PinEdit {
  const file = posix.join(dir, name);
  const before = original?.text ?? null;
  return {
    file,
    path: original ? realpathSync(join(location, name)) : join(realpathSync(location), name),
    before,
    after: text,
    encoding: original?.encoding ?? 'utf8',
    diff: createTwoFilesPatch(
      original ? `a/${file}` : '/dev/null',
      `b/${file}`,
      before ?? '',
      text,
      undefined,
      undefined,
      {
        context: 3,
        headerOptions: FILE_HEADERS_ONLY,
      },
    ),
  };
}

/** Writes every file or none. */
export function applyPinEdits(edits: readonly PinEdit[]): void {
  const distinct = uniqueBy(edits, ({ path, after }) => `${path}\0${after}`);
  for (const edit of distinct) {
    if (distinct.some((other) => other !== edit && other.path === edit.path)) {
      throw new UsageError(`Two pins would rewrite ${edit.file}. Write one at a time.`);
    }
    if (!isUnchanged(edit)) throw new UsageError(`${edit.file} changed after it was read. No pin was written.`);
    if (edit.before !== null && (statSync(edit.path).mode & 0o222) === 0)
      throw new UsageError(`${edit.file} is read-only. No pin was written.`);
  }
  const written: PinEdit[] = [];
  for (const edit of distinct) {
    try {
      written.push(edit);
      write(edit, edit.after);
    } catch (error) {
      for (const done of written) if (!isUnchanged(done)) write(done, done.before);
      throw new UsageError(`Cannot write ${edit.file}: ${messageOf(error)}. No pin was written.`, { cause: error });
    }
  }
}

function isUnchanged({ path, before, encoding }: PinEdit): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (before === null) return stats === undefined;
  return stats?.isFile() === true && readFileSync(path).equals(Buffer.from(before, encoding));
}

function write({ path, encoding }: PinEdit, text: string | null): void {
  if (text === null) {
    rmSync(path, { force: true });
    return;
  }
  // In place, which keeps its owner and hard links. It is cut to length only once the new text is there.
  const bytes = Buffer.from(text, encoding);
  writeFileSync(path, bytes, { flag: existsSync(path) ? 'r+' : 'wx' });
  truncateSync(path, bytes.length);
}
