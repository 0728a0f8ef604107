import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { GENERATED } from '../../module/generated.js';
import { variableAtLine } from '../../module/inputs.js';
import { labelOf, mountAt } from '../../module/mounts.js';
import { isInside } from '../../support/paths.js';
import { withoutKeys } from '../../terraform/address.js';
import type { RawDiagnostic } from '../../terraform/diagnostics.js';
import type { OpenPhase } from '../open-phase.js';

/** Turns the paths of a working copy back into those that the user knows. */
export interface PathNames {
  /**
   * The diagnostic with the user's paths and no secrets. One that points into our generated tfvars file gets that
   * variable's address.
   */
  place(diagnostic: RawDiagnostic): RawDiagnostic;
  /** The user's name for a file. Null for a file that we generated. */
  label(path: string): string | null;
  /** What to replace in text and in plan values, longest first. */
  readonly replacements: Readonly<Record<string, string>>;
  /** Replaces the copy's paths in a text, and masks secrets. */
  tidy(text: string): string;
}

/** Call it after `init`, which on 0.11 puts every module behind a link named by a hash. */
export function namePaths({
  copy: { mirror, cwd, home, sharedPlace },
  phase: { prepared, release },
  provisioners,
  secrets,
}: OpenPhase): PathNames {
  const view = prepared.viewFor(release);
  const { root } = view.tree;
  const linkDir = join(cwd, '.terraform/modules');
  const links = (existsSync(linkDir) ? readdirSync(linkDir) : [])
    .filter((name) => /^[0-9a-f]{32}$/.test(name) && existsSync(join(linkDir, name)))
    .map((name) => [join(linkDir, name), relative(cwd, realpathSync(join(linkDir, name))) || '.'] as const);
  const replacements = Object.fromEntries([
    ...links.flatMap(([link, target]) => [
      [link, target],
      [relative(cwd, link), target],
    ]),
    [cwd, '.'],
    ...(sharedPlace ? [[sharedPlace, '.']] : []),
    ...(isInside(prepared.baseDir, root.dir)
      ? [[join(mirror, prepared.baseDir), relative(root.dir, prepared.baseDir) || '.']]
      : []),
    [home, '~'],
    [mirror, ''],
    [dirname(mirror), '$COPY'],
  ]) as Record<string, string>;

  function locate(path: string): string {
    const dir = dirname(resolve(cwd, path));
    return join(existsSync(dir) ? realpathSync(dir) : dir, basename(path));
  }

  function labelFile(path: string): string | null {
    if (path.startsWith('<')) return null;
    const name = basename(path);
    if (name.includes(GENERATED)) return view.inputs.files.find((file) => file.name === name)?.label ?? null;
    const place = join('/', relative(mirror, locate(path)));
    const ofUnit = root.unit?.files.get(relative(root.dir, place));
    if (ofUnit) return ofUnit.label;
    const mount = mountAt(view.tree, place);
    return labelOf(mount, join(mount.dir, relative(mount.place, place)), prepared.baseDir);
  }

  const tidy = (text: string): string =>
    secrets.mask(Object.entries(replacements).reduce((result, [from, to]) => result.replaceAll(from, to), text));
  function place({ severity, summary, detail, file, line, address, similar, test }: RawDiagnostic): RawDiagnostic {
    const label = file === null ? null : labelFile(file);
    const variable =
      basename(file ?? '') === view.inputs.valuesFile
        ? variableAtLine(view.inputs, line ?? 0)
        : /^<value for var\.(.*)>$/.exec(file ?? '')?.[1];
    return {
      severity,
      summary: tidy(summary).slice(0, 2000),
      detail: tidy(detail).slice(0, 4000),
      file: label,
      line: label === null ? null : line && (provisioners?.lineOf(locate(file ?? ''), line) ?? line),
      ...(similar && { similar }),
      ...(test && { test }),
      ...(severity === 'warning' && label === null && !variable && file?.includes(GENERATED) && { incidental: true }),
      // An instance's key may be a secret.
      address: variable === undefined ? address && withoutKeys(address) : `var.${variable}`,
    };
  }
  return { place, label: labelFile, replacements, tidy };
}
