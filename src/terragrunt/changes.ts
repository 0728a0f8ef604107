import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { hasTerraformFiles } from '../config/folders.js';
import type { Scenario } from '../config/matrix.js';
import { isTerragruntFile, UNIT_FILE } from '../config/units.js';
import { isConfigFile } from '../hcl/file-names.js';
import { attributeOf, blocksOf, stringOf } from '../hcl/query.js';
import type { SourceFile } from '../hcl/read.js';
import { loadTree, type TreeContext } from '../module/load-tree.js';
import { LOCK_FILE } from '../module/lock-file.js';
import { isLocalSource } from '../module/remote/source.js';
import { calleeOf } from '../module/tree.js';
import { statOf } from '../support/files.js';
import { splitSource } from '../support/module-address.js';
import { isInside } from '../support/paths.js';
import { createNameTest, findRelatedFiles } from './project-files.js';

/** With one of these, the text does not show which files are read. */
const READS_ANYTHING = /\b(fileset|templatefile)\s*\(/;
/** A command may read any file too. It is taken to leave alone the folders of Terraform code that are not the unit's. */
const RUNS_COMMAND = /\brun_cmd\s*\(/;
/** A module call in generated code, or a file function on anything but a literal name with no extension. */
const MAY_READ_CODE = /\bmodule\s|\bfile\w*\s*\((?!\s*"(\.\.\/)*[\w-]+"\s*\))/;
const BESIDE_CODE = [LOCK_FILE, 'README.md'];

/**
 * Whether a unit's text alone shows that none of these paths matters to it, so that it need not be rendered. When
 * unsure, it says no. `files` are the project's Terragrunt files.
 */
export async function isOutOfReach(
  scenario: Scenario,
  changed: readonly string[],
  files: readonly SourceFile[],
  context: TreeContext,
): Promise<boolean> {
  const { dir, stackMember } = scenario;
  const own = files.find(({ path }) => path === join(dir, UNIT_FILE));
  if (!own || stackMember !== undefined) return false;
  const related = findRelatedFiles(own, files);
  const text = related.map((file) => file.text).join('\n');
  const isLinked = related.some(({ path }) => realpathSync(path) !== path);
  if (isLinked || READS_ANYTHING.test(text)) return false;

  const isNamed = createNameTest(text, dir);
  const codeFolders = new Set(
    changed.filter((path) => isConfigFile(basename(path)) || hasTerraformFiles(dirname(path))).map(dirname),
  );
  // Any other file may be read by a module, through a path that only the render shows.
  const isAmongCode = (path: string): boolean =>
    isConfigFile(basename(path)) ||
    (BESIDE_CODE.includes(basename(path)) && !isInside(dirname(path), dir) && codeFolders.has(dirname(path)));
  const modules =
    changed.some(isAmongCode) && !MAY_READ_CODE.test(text) ? await findModules(scenario, own, context) : undefined;
  return changed.every((path) => {
    const name = basename(path);
    if (isInside(dir, path)) return false;
    if (isAmongCode(path)) return modules?.every((module) => !isInside(module, path)) ?? false;
    if (RUNS_COMMAND.test(text)) return false;
    if (name === LOCK_FILE)
      return files.some((file) => file.path === join(dirname(path), UNIT_FILE)) && !hasTerraformFiles(dirname(path));
    return isTerragruntFile(name) && !isNamed(path);
  });
}

/** The local folders whose code a unit runs. Undefined unless its own file spells out a source that tells. */
async function findModules(scenario: Scenario, own: SourceFile, context: TreeContext): Promise<string[] | undefined> {
  const [written] = blocksOf(own, 'terraform').flatMap((block) => attributeOf(block, 'source')?.value ?? []);
  if (written?.kind !== 'literal' && written?.kind !== 'template') return undefined;
  if (Object.keys(scenario.modules).length > 0 || hasTerraformFiles(scenario.dir)) return undefined;
  // How a source starts shows that it is remote, even if its ref is computed.
  const source = String(written.value);
  if (/^(git::|git@|github\.com\/|tfr:|https:)/.test(source)) return [];
  if (written.kind === 'template' || !isLocalSource(source)) return undefined;
  const { base, subdir } = splitSource(source);
  const path = resolve(scenario.dir, base, subdir);
  if (!statOf(path)?.isDirectory()) return undefined;
  const { folders } = await loadTree({ ...scenario, dir: realpathSync(path) }, context);
  const isKnown = folders.every(({ calls }) =>
    calls.every(
      (call) => calleeOf(call) ?? call.blocks.every(({ block }) => !isLocalSource(stringOf(block, 'source') ?? './')),
    ),
  );
  // A module's file may be a link to one elsewhere.
  const targets = folders.flatMap(({ dir, files }) => files.map(({ name }) => realpathSync(join(dir, name))));
  return isKnown ? [path, ...folders.map(({ dir }) => dir), ...targets] : undefined;
}
