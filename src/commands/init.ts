import { type FindInputs, writeFirstMatrix } from '../config/init.js';
import { createCellJob } from '../matrix/cell-job.js';
import { messageOf } from '../support/errors.js';
import { judgeCell } from '../verdict/cell/judge-cell.js';
import type { SessionOptions } from './options.js';
import { releasesForProviderSearch } from './releases.js';
import { runCells } from './run-cells.js';
import { withSession } from './session.js';
import { withSolvedInputs } from './solve.js';

/**
 * Writes a first matrix.yml. `scenarios` are the folders that it lists, relative to `dir`. With `options`, it plans
 * those that have required variables, and writes the inputs with which they pass.
 */
export function initMatrix(dir: string, options?: SessionOptions): Promise<{ file: string; scenarios: string[] }> {
  const findInputs: FindInputs = async (cwd, dirs) =>
    dirs.length === 0
      ? new Map()
      : withSession({ ...options, cwd, dirs }, async (opened) => {
          const scenarios = opened.scenarios.filter(({ info }) => info.madeUp.length > 0);
          const { session, facts } = await withSolvedInputs(
            { ...opened, scenarios },
            { asked: 'init' },
            async (now) => {
              const jobs = now.scenarios.map(async (prepared) =>
                (await releasesForProviderSearch({ ...now, scenarios: [prepared] }, {})).map((release) =>
                  createCellJob(prepared, { ...release, providers: {}, selectors: {} }),
                ),
              );
              return runCells(now, (await Promise.all(jobs)).flat());
            },
          );
          session.signal.throwIfAborted();
          const passing = facts
            .filter((some) => judgeCell(some, session).status === 'pass')
            .map(({ job }) => job.prepared);
          return new Map(
            passing.map(({ info, scenario, whole }) => {
              const inputs = Object.entries({
                vars: whole.inputs.madeUp,
                mocks: scenario.solved?.mocks ?? {},
                files: scenario.solved?.files ?? {},
              });
              return [info.dir, Object.fromEntries(inputs.filter(([, values]) => Object.keys(values).length > 0))];
            }),
          );
        }).catch((error: unknown) => {
          if (options?.signal?.aborted) throw error;
          options?.onEvent?.({ type: 'notice', message: `No inputs are written: ${messageOf(error)}` });
          return new Map();
        });
  return writeFirstMatrix(dir, options && options.probes !== false ? findInputs : undefined);
}
