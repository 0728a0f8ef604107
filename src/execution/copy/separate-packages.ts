import { dirname, join } from 'node:path';
import { attributeOf } from '../../hcl/query.js';
import { calleeOf, type ModuleCall, type ModuleFolder, type ModuleTree, sitesOf } from '../../module/tree.js';
import { withoutKeys } from '../../terraform/address.js';
import type { Capabilities } from '../../terraform/capabilities.js';

/** A remote module that Terraform installs from a link of ours. To Terraform, any absolute path is a package. */
export interface SeparatePackage {
  readonly link: string;
  /** The place of the folder that holds all remote modules, so that their calls of each other still resolve. */
  readonly place: string;
}

/**
 * The calls of remote modules that must stay separate packages in the working copy. All others become local paths.
 * Some releases refuse a `moved` block that reaches into another package, and they can only do so if it still is one.
 */
export function findSeparatePackages(
  tree: ModuleTree,
  { refusesCrossPackageMoves }: Capabilities,
  dir: string,
): Map<ModuleCall, SeparatePackage> {
  const packages = new Map<ModuleCall, SeparatePackage>();
  if (!refusesCrossPackageMoves) return packages;
  const crossed = tree.folders.flatMap((folder) =>
    sitesOf(folder, 'moved')
      .flatMap(({ block }) => ['from', 'to'].flatMap((name) => attributeOf(block, name)?.value.text ?? []))
      .flatMap((address) => followCalls(folder, callsLeadingTo(address))),
  );
  for (const [index, call] of [...new Set(crossed)].entries()) {
    if (call.target.kind !== 'remote') continue;
    // Terraform's error names the link, so it is named after the call.
    const link = join(dir, 'packages', String(index), call.name.replace(/[^\w-]/g, '_'));
    packages.set(call, { link, place: dirname(call.target.folder.mount.place) });
  }
  return packages;
}

/** `['a']` for both `module.a.aws_vpc.b` and `module.a.module.b`: moving a call does not reach into its module. */
function callsLeadingTo(address: string): string[] {
  const parts = withoutKeys(address.replace(/^"|"$|\s|\\(?=")/g, '')).split('.');
  const names: string[] = [];
  for (let index = 0; parts[index] === 'module' && index + 2 < parts.length; index += 2)
    names.push(parts[index + 1] ?? '');
  return names;
}

function followCalls(folder: ModuleFolder | undefined, [name, ...rest]: readonly string[]): ModuleCall[] {
  const call = folder?.calls.find((some) => some.name === name);
  return call ? [call, ...followCalls(calleeOf(call), rest)] : [];
}
