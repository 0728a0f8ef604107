import { loadMatrix } from '../../src/config/load.js';
import { writeWorkingCopy } from '../../src/execution/copy/working-copy.js';
import { createPrepareContext, prepareScenario } from '../../src/matrix/prepare.js';
import { findRequiredProviders, formatAddress } from '../../src/providers/required.js';
import { temporaryDir } from './environment.js';
import { release as parseRelease } from './releases.js';

/** Writes the working copy that a release gets of a project's first scenario. No binary is needed. */
export async function copyFor(version, cwd, flags = {}) {
  const { scenarios, baseDir } = await loadMatrix({ cwd, ...flags });
  const prepared = await prepareScenario(
    scenarios[0],
    createPrepareContext(baseDir, { env: {} }, async () => false),
  );
  const release = parseRelease(version);
  const required = findRequiredProviders(prepared.viewFor(release).tree, release);
  return writeWorkingCopy(
    temporaryDir(),
    { prepared, release, listed: {}, steps: prepared.steps },
    {
      snapshot: prepared.project.forCell(false, false),
      lifting: { core: 'valid', providers: {} },
      providerAddresses: required.map(({ address }) => formatAddress(address)),
      state: null,
    },
  );
}
