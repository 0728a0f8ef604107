import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { BREAKS } from './breaks.mjs';

// Makes each break in a copy of the project, and fails unless a test notices it. Words on the command line choose
// the breaks whose file or rule holds one of them.

const project = join(import.meta.dirname, '../..');
const words = process.argv.slice(2);
const chosen = BREAKS.filter(
  ({ file, rule }) => words.length === 0 || words.some((word) => `${file} ${rule}`.includes(word)),
);
const copy = mkdtempSync(join(tmpdir(), 'tfm-mutations-'));
process.on('exit', () => rmSync(copy, { recursive: true, force: true }));
process.on('SIGINT', () => process.exit(130));

/** Leaves out breaks.test.ts, which would notice every break by its text alone. */
function runTests() {
  const results = join(copy, 'results.json');
  rmSync(results, { force: true });
  const flags = ['--project=unit', '--bail=1', '--maxWorkers=1', '--reporter=json', `--outputFile=${results}`];
  const { status, signal } = spawnSync(
    process.execPath,
    ['node_modules/vitest/vitest.mjs', 'run', ...flags, 'test/questions/', 'test/verdict/'],
    { cwd: copy, stdio: 'ignore', env: { ...process.env, TFMATRIX_TEST_SAMPLE: '0' } },
  );
  if (signal || status > 1) process.exit(130);
  const tests = JSON.parse(readFileSync(results, 'utf8')).testResults.flatMap((file) => file.assertionResults);
  return { hasPassed: status === 0, failed: tests.find((test) => test.status === 'failed') };
}

function tryBreak({ file, text, replacement }) {
  const path = join(copy, 'src', file);
  const source = readFileSync(path, 'utf8');
  const parts = source.split(text);
  if (parts.length !== 2) return { problem: `its text is found ${parts.length - 1} times` };
  writeFileSync(path, parts.join(replacement));
  const { hasPassed, failed } = runTests();
  writeFileSync(path, source);
  return failed
    ? { by: `${failed.fullName}\n    ${failed.failureMessages[0].split('\n')[0].slice(0, 110)}` }
    : { problem: hasPassed ? 'it SURVIVED' : 'the code no longer loads' };
}

for (const name of ['src', 'test', 'keys', 'package.json', 'tsconfig.json', 'vitest.config.ts'])
  cpSync(join(project, name), join(copy, name), { recursive: true });
symlinkSync(join(project, 'node_modules'), join(copy, 'node_modules'));

const { hasPassed, failed } = runTests();
if (!hasPassed) throw new Error(`The tests fail with nothing broken: ${failed?.fullName}`);

let caught = 0;
for (const some of chosen) {
  const { by, problem } = tryBreak(some);
  if (by) caught++;
  console.log(`${by ? '✓' : '✗'} ${some.rule} (${some.file})\n    ${by ? `caught by: ${by}` : problem}`);
}
console.log(`${caught} of ${chosen.length} breaks were caught.`);
process.exitCode = chosen.length > 0 && caught === chosen.length ? 0 : 1;
