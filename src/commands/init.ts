import type { FindInputs } from '../config/init.js';
import { writeFirstMatrix } from '../config/init.js';
import { createCellJob } from '../matrix/cell-job.js';
import { releasesForProviderSearch } from '../matrix/releases.js';
import { checkMatrix } from '../questions/matrix.js';
import { messageOf } from '../support/errors.js';
import { refuseWindows } from '../support/system.js';
import { discoverIn } from './discover.js';
import type { SessionOptions } from './options.js';
import { openRuns } from './scenario-runs.js';
import type { Session } from './session.js';
import { withSession } from './session.js';

/**
 * Writes a first matrix.yml. `scenarios` are the folders that it lists, relative to `dir`. With `options`, it plans
 * those that have required variables, and writes the inputs with which they pass.
 */
export async function initMatrix(
  dir: string,
  options?: SessionOptions,
): Promise<{ file: string; scenarios: string[] }> {
  refuseWindows();
  const findInputs: FindInputs = async (cwd, dirs, modules) => {
    try {
      return dirs.length === 0 ? new Map() : await withSession({ ...options, cwd, dirs, modules }, findPassingInputs);
    } catch (error) {
      if (options?.signal?.aborted) throw error;
      options?.onEvent?.({ type: 'notice', message: `matrix.yml gets no generated inputs: ${messageOf(error)}` });
      return new Map();
    }
  };
  return writeFirstMatrix(
    dir,
    (top) => discoverIn(top, options),
    options && options.probes !== false ? findInputs : undefined,
  );
}

/** By folder, as the keys of matrix.yml. Each is planned on the newest release that its pins allow. */
async function findPassingInputs(opened: Session): ReturnType<FindInputs> {
  const session = { ...opened, scenarios: opened.scenarios.filter(({ info }) => info.madeUp.length > 0) };
  const jobs = session.scenarios.map(async (prepared) => {
    const releases = await releasesForProviderSearch({ ...session, scenarios: [prepared] }, {});
    return releases.map((release) =>
      createCellJob(prepared.scenario.name, { ...release, providers: {}, selectors: {} }),
    );
  });
  const scenarios = openRuns(session, 'init');
  await session.engine.answer(checkMatrix(scenarios, (await Promise.all(jobs)).flat(), { probes: false }));
  session.signal.throwIfAborted();

  const passing = scenarios.filter((runs) => runs.cells.some((record) => runs.judge(record).status === 'pass'));
  const entries = passing.map(async ({ name, values }) => {
    const { info, whole } = await session.engine.scenarios.prepare(name, values);
    const inputs = Object.entries({ vars: whole.inputs.generated, mocks: values.mocks, files: values.files });
    return [info.dir, Object.fromEntries(inputs.filter(([, own]) => Object.keys(own).length > 0))] as const;
  });
  return new Map(await Promise.all(entries));
}
