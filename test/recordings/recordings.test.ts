import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cellRecordSchema, upgradeRecordSchema } from '../../src/model/record.js';
import { replay, verdicts } from '../helpers/replay.js';
import { CASES } from './cases.js';
import { RUNS_DIR, readRecording } from './format.js';

const names = Object.keys(CASES);
const records = names.flatMap((name) => readRecording(name).records);

test('every case has been recorded with the questions that it asks today, and nothing else has', () => {
  const saved = readdirSync(RUNS_DIR).map((file) => file.replace(/\.json$/, ''));
  expect(saved.sort(), 'npm run record').toEqual(names.toSorted());
  for (const name of names) expect(readRecording(name).asks, `npm run record -- -t ${name}`).toEqual(CASES[name].asks);
});

test('a record holds just what its schema says, and is the same after a round trip through JSON', () => {
  expect(new Set(records.map(({ job }) => job.kind))).toEqual(new Set(['cell', 'upgrade']));
  for (const record of records) {
    const parsed = (record.job.kind === 'cell' ? cellRecordSchema : upgradeRecordSchema).parse(record);
    expect(JSON.parse(JSON.stringify(parsed))).toEqual(record);
  }
});

test('a record holds no conclusion', () => {
  const keys = new Set();
  // `tests` is what Terraform itself said of each run block.
  JSON.stringify(records, (key, value) => (keys.add(key) && key === 'tests' ? undefined : value));
  expect(keys).toContain('exitCode');
  expect(['status', 'settled', 'blame', 'suspects', 'expected', 'doubt'].filter((key) => keys.has(key))).toEqual([]);
});

test('a replay says what to do when a question asks for something that was not recorded', () => {
  const values = { vars: { other: 1 }, mocks: {}, files: {} };
  expect(() => replay('plain-pass', { values })).toThrow(/"plain-pass" has no answer to .*"other".*npm run record/s);
});

test('a replay finds a job whatever its id, and the order of its keys', () => {
  const instead = () => ({ id: 'another', values: { files: {}, mocks: {}, vars: {} } });
  expect(verdicts(replay('plain-pass', { instead }))).toEqual(['pass', 'pass', 'pass']);
});
