import { realpathSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Scenario } from '../config/matrix.js';
import { toolOf } from '../module/load-tree.js';
import { LOCAL_MOUNT } from '../module/mounts.js';
import { type ModuleFetcher, Refusal } from '../module/remote/outcome.js';
import { mapSource, withoutSubdirAndSecrets } from '../module/remote/source.js';
import type { Unit } from '../module/tree.js';
import { statOf } from '../support/files.js';
import { splitSource } from '../support/module-address.js';
import { isInside } from '../support/paths.js';

export interface SourceContext {
  readonly baseDir: string;
  readonly fetcher: ModuleFetcher;
  /** For another version of the repository: the folder that it is written beneath. */
  readonly prefix?: string | undefined;
}

/** `mappedFrom` is the source as it is written, if `modules:` gives its folder. */
export type FoundSource = Unit['module'] & { readonly mappedFrom?: string };

/** The folder that a Terragrunt `source` in `from` names. Rejects with `Refusal` if there is none, or with `Trouble`. */
export async function findSource(
  written: string,
  from: string,
  scenario: Scenario,
  { fetcher, prefix = '' }: SourceContext,
): Promise<FoundSource> {
  const { base, subdir } = splitSource(written);
  if (isPath(base) || (!base.includes(':') && statOf(resolve(from, base))))
    return { ...findFolder(resolve(from, base), subdir, written), mount: LOCAL_MOUNT };
  const { source, version } = toTerraformSource(written, from, prefix);
  const name = withoutSubdirAndSecrets(source);
  const mapped = mapSource(source, scenario.modules);
  // A key of `modules` may stand for a folder within the package.
  if (mapped)
    return { ...findFolder(mapped.packageDir, mapped.subdir, name), top: '/', mappedFrom: written, mount: LOCAL_MOUNT };
  const fetched = await fetcher.fetch({ source, version, tool: toolOf(scenario) });
  if (fetched.kind === 'refused') throw new Refusal(fetched.message);
  const found = findFolder(fetched.packageDir, fetched.subdir, name);
  if (!isInside(found.top, found.dir)) throw new Refusal(`${name} has no folder ${fetched.subdir}`);
  const label = name.startsWith('git::file:') ? withoutSubdirAndSecrets(written) : name;
  return { ...found, mount: { dir: found.top, place: found.top, source: label } };
}

function findFolder(top: string, subdir: string, name: string): Omit<FoundSource, 'mount'> {
  if (!statOf(join(top, subdir))?.isDirectory())
    throw new Refusal(name.endsWith(subdir) ? `there is no folder ${name}` : `${name} has no folder ${subdir}`);
  return { top: realpathSync(top), dir: realpathSync(join(top, subdir)) };
}

function isPath(base: string): boolean {
  return isAbsolute(base) || /^\.\.?(\/|$)/.test(base);
}

/** Terragrunt has a scheme of its own for a registry, and takes a git repository by a relative path. */
function toTerraformSource(written: string, from: string, prefix: string): { source: string; version?: string } {
  const { base, subdir, query } = splitSource(written.replace(/^tfr:\/\/\//, 'tfr://'));
  const inner = subdir && `//${subdir}`;
  if (base.startsWith('tfr://')) {
    const version = new URLSearchParams(query).get('version');
    return { source: base.slice('tfr://'.length) + inner, ...(version && { version }) };
  }
  if (!base.startsWith('git::') || !isPath(base.slice('git::'.length))) return { source: written };
  // A copy of a ref has no history.
  const repository = resolve(from, base.slice('git::'.length)).replace(prefix, '');
  return { source: `git::${pathToFileURL(repository)}${inner}${query}` };
}
