import { existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quoteHcl } from '../../hcl/strings.js';
import { createCatalog } from '../../install/catalog.js';
import { runProcess } from '../../support/process.js';
import { isPrerelease } from '../../versions/version.js';
import type { OtherLocation } from './location.js';
import { Unavailable } from './outcome.js';
import type { Origin, Work } from './store.js';
import { removeGitFolders } from './tree.js';

const TIMEOUT_MS = 5 * 60 * 1000;
/**
 * A subfolder that no package has. Asking for it ends the command once the package is there, before any of it is
 * read.
 */
const NOWHERE = 'tfmatrix-nowhere';

/** Runs the newest available release to fetch a package, with the user's environment and credentials. */
export async function downloadWithTool({ tool, base, query }: OtherLocation, work: Work): Promise<Origin> {
  const { scratch: cwd, dir, signal } = work;
  const catalog = createCatalog({ ...work, keepsAll: true });
  const version = (await catalog.listReleases(tool)).obtainable.findLast((some) => !isPrerelease(some));
  if (version === undefined) throw new Unavailable(`no source has a release of ${tool} to fetch it with`);
  writeFileSync(join(cwd, 'main.tf'), `module "m" {\n  source = ${quoteHcl(`${base}//${NOWHERE}${query}`)}\n}\n`, {
    mode: 0o600,
  });
  const kept = Object.entries(work.env).filter(([name]) => !/^TF_(CLI_ARGS|DATA_DIR|LOG)/.test(name));
  const env = { ...Object.fromEntries(kept), CHECKPOINT_DISABLE: '1' };
  const { stderr, timedOut } = await catalog
    .getBinary({ tool, version })
    .then(({ path: file }) =>
      runProcess({ file, args: ['get', '-no-color'], cwd, env }, { timeoutMs: TIMEOUT_MS, signal }),
    )
    .finally(catalog.close);
  const fetched = join(cwd, '.terraform/modules/m');
  const said = stderr.replace(/\s+/g, ' ');
  if (!existsSync(fetched) || !said.includes(`subdir "${NOWHERE}" not found`)) {
    const why = /(?:source code from \S+|Error:) (?!.*source code from)(.*)/.exec(said)?.[1] ?? said;
    throw new Unavailable(
      `${tool} ${version} ${
        timedOut
          ? 'timed out'
          : `says: ${why
              .replaceAll(`//${NOWHERE}`, '')
              .replace(/[ .]+$/, '')
              .slice(0, 500)}`
      }`,
    );
  }
  rmSync(dir, { recursive: true });
  renameSync(fetched, dir);
  rmSync(join(dir, '.hg'), { recursive: true, force: true });
  removeGitFolders(dir);
  return { stability: /[?&](checksum|digest)=/.test(query) ? 'fixed' : 'moving' };
}
