import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Reason } from '../../model/parts.js';
import { isInside } from '../../support/paths.js';
import { type Confinement, hiderOf, realPaths } from '../../support/sandbox.js';
import { isFromRule } from '../../terraform/diagnostics.js';
import { endingOf } from '../../terraform/steps/ending.js';
import type { WorkingCopy } from '../copy/working-copy.js';
import type { StepResult } from '../result.js';
import type { SandboxMounts } from './mounts.js';

/** A step's own trouble, or new trouble if its result may come from something that the sandbox hid or blocked. */
export function blameSandbox(
  {
    confinement,
    mounts: { hiddenFiles, silentlyHidden },
  }: { readonly confinement: Confinement; readonly mounts: SandboxMounts },
  { cwd, mirror }: WorkingCopy,
  facts: StepResult,
): Reason | null {
  const { diagnostics, trouble, uses } = facts;
  if (trouble?.code === 'module-unavailable')
    return { ...trouble, message: `${trouble.message} (the sandbox has no network: try --sandbox off)` };
  if (trouble) return trouble;
  // A module can name any path in its `error_message`, so those are never searched.
  const errors = diagnostics
    .filter((diagnostic) => diagnostic.severity === 'error' && !isFromRule(diagnostic))
    .map(({ summary, detail }) => `${summary} ${detail}`);
  const hasError = (pattern: RegExp): boolean => errors.some((error) => pattern.test(error));
  if (confinement.network && hasError(/read-only file system/i))
    return {
      code: 'sandbox',
      message: 'a real provider may need to write outside the sandbox. To let it, run with --sandbox off',
    };
  const named = errors
    .flatMap((error) => [...error.split('"'), ...(error.match(/[^\s"':;,]*[^\s"':;,.]/g) ?? [])])
    .map((word) => resolve(cwd, word));
  // The working copy lacks what is hidden, so look where the path leads in the user's own tree too.
  const originals = named.flatMap((path) =>
    isInside(mirror, path) && !existsSync(path) ? path.slice(mirror.length) : [],
  );
  // A real provider may want to create the file.
  const wanted = [...named, ...originals, ...(confinement.network ? named.map(dirname) : [])];
  // A word such as /var/log is mostly about a server, unless the error says that something is missing.
  const missesSomething = hasError(/no such file|no file exists|not exist|not found|cannot find|unreadable/i);
  const quoted = realPaths(wanted)
    .filter(hiderOf(confinement))
    .filter((path) => missesSomething || statSync(path).isFile());
  const namedLinks = [...hiddenFiles].filter(([place]) => named.some((word) => isInside(join(mirror, place), word)));
  const loop = hasError(/too many levels of symbolic links|failed to stat/i)
    ? [...namedLinks, ...hiddenFiles][0]?.[1]
    : undefined;
  const path =
    quoted[0] ??
    loop ??
    (uses.variables || (uses.providers && endingOf(facts) !== 'succeeded') ? silentlyHidden : undefined);
  return path === undefined ? null : describeHidden(path);
}

export function describeHidden(path: string, how = ''): Reason {
  const message = `the module may use ${path}${how}, which the sandbox hides. Move it into the repository, name its path with --var, or run with --sandbox off`;
  return { code: 'sandbox', message };
}
