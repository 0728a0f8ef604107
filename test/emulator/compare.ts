import { stringify } from 'yaml';
import { cliJson } from '../helpers/cli.js';
import { repositoryOf } from '../helpers/upgrades.js';
import { filesOf } from './cases.js';
import { TERRAFORM } from './oracle.js';

/** What tfmatrix says of each case, by its name. Each is a scenario of one matrix.yml, with no `mocks:`. */
export async function askTfmatrix(cases) {
  const scenarios = cases.map(({ name, from, to, oldCode, newCode }) => ({
    path: name,
    upgrades: {
      from: { ...(oldCode !== newCode && { ref: 'v1' }), terraform: TERRAFORM, aws: from },
      ...(to !== from && { to: { aws: to } }),
    },
  }));
  const cwd = repositoryOf(filesOf(cases, 'oldCode'), {
    ...filesOf(cases, 'newCode'),
    'matrix.yml': stringify({ scenarios }),
  });
  const { report } = await cliJson(['upgrade'], { cwd });
  return Object.fromEntries(report.upgrades.map((upgrade) => [upgrade.scenario, upgrade]));
}

const isDestructive = ({ action }) => action === 'delete' || action === 'replace';

/** How tfmatrix's answer to a case stands against the emulator's changes. */
export function compare(real, { status, changes }) {
  const lost = real.filter(isDestructive).map(({ address }) => address);
  const said = changes.filter(({ action }) => action !== 'move');
  const certain = said.filter(({ doubt }) => !doubt);

  if (status === 'fail') return 'false failure';
  if (status === 'destroys' && lost.length === 0) return 'false destroy';
  if (status === 'destroys' && certain.some((change) => isDestructive(change) && !lost.includes(change.address)))
    return 'false destroy';
  if (status === 'clean' && real.length > 0) return 'false clean';
  if (status === 'changes' && lost.length > 0) return 'false clean';
  if (certain.length < said.length) return 'may';
  if (status === 'untested') return 'untested';
  if (lost.some((address) => !said.some((change) => change.address === address && isDestructive(change))))
    return 'false clean';
  const listed = (some) => some.map(({ action, address }) => `${action} ${address}`).sort();
  return String(listed(said)) === String(listed(real)) ? 'agrees' : 'other updates';
}
