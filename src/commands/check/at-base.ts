import { join } from 'node:path';
import type { Scenario } from '../../config/matrix.js';
import { Sources } from '../../engine/upgrades/sources.js';
import type { Base } from '../../model/base.js';
import type { Emit } from '../../model/events.js';
import type { Finding, Report } from '../../model/report.js';
import { Trouble, UsageError } from '../../support/errors.js';
import { FINDINGS } from '../../verdict/findings/kinds.js';
import { hasVerdict } from '../../verdict/status.js';
import { buildReport } from '../build-report.js';
import type { SessionOptions } from '../options.js';
import { type Session, withSession } from '../session.js';
import { runScenarios } from './run-scenarios.js';

interface AtBase {
  readonly runs: Base['runs'];
  /** Those that no run can show. */
  readonly findings: readonly Finding[];
}

/** Runs the scenarios that fail in a report again, as they were at a ref, to see which failures are older than the change. */
export async function runFailuresAtBase(
  session: Session,
  options: SessionOptions,
  { findings }: Report,
  ref: string,
): Promise<AtBase | undefined> {
  const failing = new Set(
    findings
      .filter(({ severity, kind }) => severity === 'error' && !FINDINGS[kind].isIncomplete)
      .map(({ scenario }) => scenario),
  );
  const sources = new Sources(session);
  const scenarios: Scenario[] = [];
  let prefix = '';
  for (const prepared of session.scenarios.filter(({ scenario }) => failing.has(scenario.name))) {
    try {
      const old = (await sources.read(prepared, ref)).prepared;
      scenarios.push({ ...old.scenario, upgrades: undefined });
      prefix = old.prefix ?? '';
    } catch (error) {
      // Nothing is known of a folder that the base lacks, or that cannot be read there, so its failures count.
      if (!(error instanceof Trouble || error instanceof UsageError)) throw error;
    }
  }
  if (scenarios.length === 0 || session.signal.aborted) return undefined;

  const loaded = { ...session.matrix, baseDir: join(prefix, session.matrix.baseDir), prefix, scenarios };
  // These runs have the ids of the working tree's, so only their downloads are told.
  const onEvent: Emit = (event) => event.type.startsWith('download') && options.onEvent?.(event);
  const run = async (old: Session): Promise<AtBase> => {
    const { runs, findings: own } = await runScenarios(old);
    const report = await buildReport(old, runs);
    // What could not be tested at the base excuses nothing.
    const cells = report.cells.filter(hasVerdict).map((cell) => ({ ...cell, repro: null, log: '' }));
    const probes = report.probes.map((probe) => ({ ...probe, repro: null, log: '' }));
    return { runs: { scenarios: report.scenarios, cells, probes }, findings: own };
  };
  return withSession({ ...options, onEvent, signal: session.signal }, run, { loaded });
}
