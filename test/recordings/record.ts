import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { expandMatrix } from '../../src/commands/run.js';
import { withSession } from '../../src/commands/session.js';
import { planUpgrades, readRequest } from '../../src/commands/upgrade-jobs.js';
import { runJob } from '../../src/questions/question.js';
import { remember } from '../../src/support/collections.js';
import { projectDir, sharedCacheDir, testSource } from '../helpers/environment.js';
import { repositoryOf } from '../helpers/upgrades.js';
import { ASKS } from './asks.js';
import { CASES, RELEASES } from './cases.js';
import { formatRecording, keyOfJob, keyOfLookup, RUNS_DIR } from './format.js';

// `npm run record` runs every case on real binaries, and `npm run record -- -t NAME` some of them.

test.for(Object.keys(CASES))('%s', async (name) => {
  const { folder, old, files = {}, options, asks } = CASES[name];
  const cwd = repositoryOf(...(old ? [old] : []), files);
  if (folder) cpSync(join(projectDir, 'test', folder), cwd, { recursive: true });
  const store = { cwd, cacheDir: sharedCacheDir, sources: [testSource], cache: false };
  const recording = await withSession({ ...store, ...options }, (session) =>
    record(session, { cwd, ...options }, asks),
  );

  // The folder's own name is random, and names the scenario.
  const text = JSON.stringify(recording, withoutNoise).replaceAll(cwd, '.').replaceAll(basename(cwd), 'module');
  for (const path of [tmpdir(), homedir(), projectDir, sharedCacheDir]) expect(text).not.toContain(`${path}/`);
  mkdirSync(RUNS_DIR, { recursive: true });
  writeFileSync(join(RUNS_DIR, `${name}.json`), formatRecording(JSON.parse(text)));
});

/** No rule reads these, and they would differ in every recording. */
function withoutNoise(key, value) {
  return key === 'log' ? '' : key === 'durationMs' ? 0 : value;
}

async function record(session, options, asks) {
  const { engine, settings, scenarios } = session;
  const isUpgrade = readRequest(options) !== undefined;
  const given = {
    scenario: scenarios[0].info,
    settings,
    jobs: isUpgrade ? [] : await expandMatrix(session),
    upgrades: isUpgrade ? planUpgrades(session, options).flat() : [],
  };

  // Each request goes to the engine once, so that a question gets the same answers now as in a replay.
  const records = new Map();
  const lookups = new Map();
  const run = async (job) => ({ ...(await remember(records, keyOfJob(job), () => engine.answer(runJob(job)))), job });
  const lookUp = async (request) => ({ request, answer: trimList(request, await engine.answer(askFor(request))) });
  const serve = async (request) => {
    if (request.kind === 'all') return Promise.all(request.questions.map(answer));
    if (request.kind === 'run') return Promise.all(request.jobs.map(run));
    return (await remember(lookups, keyOfLookup(request), () => lookUp(request))).answer;
  };
  const answer = async (question) => {
    let step = question.next();
    while (!step.done) step = question.next(await serve(step.value));
    return step.value;
  };
  for (const { ask, throws, ...args } of asks) {
    const answered = answer(ASKS[ask](given, args));
    await (throws ? expect(answered).rejects.toThrow() : answered);
  }

  const saved = { records: await Promise.all(records.values()), lookups: await Promise.all(lookups.values()) };
  // A closure, a Map or a Set would be lost here without a word.
  expect(JSON.parse(JSON.stringify(saved))).toEqual(saved);
  return { given, asks, ...saved };
}

function* askFor(request) {
  return yield request;
}

/**
 * With a few releases of each tool, a search stays short, and the same when new ones come out. With no cached schema, it
 * is the same on every machine.
 */
function trimList({ kind, of }, answer) {
  if (kind === 'schemas') return {};
  if (kind !== 'list' || typeof of !== 'string') return answer;
  const keep = (versions) => versions.filter((version) => RELEASES[of].includes(version));
  return { ...answer, released: keep(answer.released), obtainable: keep(answer.obtainable) };
}
