import { existsSync, readdirSync, readlinkSync, realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Snapshot } from '../../module/files/snapshot.js';
import { Trouble } from '../../support/errors.js';
import { isInside } from '../../support/paths.js';
import { type Confinement, hiderOf } from '../../support/sandbox.js';
import type { WorkingCopy } from '../copy/working-copy.js';

/** Where Terraform links to providers, and to a module with an absolute source. */
const INSTALLED = /\/\.terraform(\.d)?\//;

/**
 * A program in the sandbox, such as one that a real provider starts, can leave a symlink in the cell. We then
 * read the cell's state, plan and records outside the sandbox, where it would lead anywhere. So call this after each
 * command. Throws `Trouble`.
 */
export function refuseEscapingLinks(confinement: Confinement, { mirror }: WorkingCopy, snapshot: Snapshot): void {
  const cell = dirname(mirror);
  const isOurs = (link: string): boolean => {
    const entry = snapshot.get(link.slice(mirror.length));
    return entry?.kind === 'original' && entry.from === readlinkSync(link);
  };
  const escaping = findLinks(cell).filter((link) => {
    if (isOurs(link) || !existsSync(link)) return false;
    const real = realpathSync.native(link);
    return (
      !isInside(realpathSync(cell), real) && (!INSTALLED.test(link.slice(cell.length)) || hiderOf(confinement)(real))
    );
  });
  for (const link of escaping) rmSync(link);
  if (escaping.length > 0)
    throw new Trouble(
      'sandbox',
      'a program of the module left a symlink that leads out of the sandbox, so no result is read. Stop it from making that link',
    );
}

function findLinks(dir: string): string[] {
  return readdirSync(dir, { withFileTypes: true }).flatMap((item) => {
    const path = join(dir, item.name);
    return item.isDirectory() ? findLinks(path) : item.isSymbolicLink() ? path : [];
  });
}
