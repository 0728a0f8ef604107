import { refuseTooMany } from '../../matrix/expand.js';
import type { Finding } from '../../model/report.js';
import { checkMatrix } from '../../questions/matrix.js';
import type { ScenarioRuns } from '../../questions/scenario-runs.js';
import { openRuns, storeValues } from '../scenario-runs.js';
import type { Session } from '../session.js';
import { chooseVersions, isDeployed } from './versions.js';

/** Runs each scenario on the versions that `check` chooses. The findings are those that no run can show. */
export async function runScenarios(session: Session): Promise<{ runs: ScenarioRuns[]; findings: Finding[] }> {
  const chosen = await Promise.all(session.scenarios.map((prepared) => chooseVersions(prepared, session)));
  const jobs = chosen.flatMap((versions) => versions.jobs);
  refuseTooMany(jobs.length);
  const deployed = new Set(session.scenarios.filter(isDeployed).map(({ scenario }) => scenario.name));
  const runs = openRuns(session, 'check', { explores: true });
  for (const own of runs.filter(({ name }) => deployed.has(name))) {
    own.explores = false;
    own.triesMinimums = false;
  }
  await session.engine.answer(checkMatrix(runs, jobs, session));
  storeValues(session, runs, 'check');
  const findings = chosen.flatMap(({ conflict }, index): Finding[] => {
    if (conflict === undefined) return [];
    const message = `${conflict}. Terraform itself would refuse to start, so make the two agree.`;
    const scenario = runs[index]?.name ?? null;
    return [{ kind: 'version-file-excluded', severity: 'error', scenario, message, cells: [], file: null, line: null }];
  });
  return { runs, findings };
}
