import { spawnSync } from 'node:child_process';

const SAMPLES = 3;

/**
 * Which third of each long table to run: 0, 1 or 2. It advances with each commit, so three in a row cover every case.
 * A shallow clone can't count its commits, so it goes by the commit's hash. With no git it is 0.
 */
export function chooseSample(cwd, given) {
  if (given) {
    if (!/^[012]$/.test(given)) throw new Error(`TFMATRIX_TEST_SAMPLE must be 0, 1 or 2, and is "${given}"`);
    return Number(given);
  }
  const git = (...args) => {
    const { status, stdout } = spawnSync('git', args, { cwd, encoding: 'utf8' });
    return status === 0 ? stdout.trim() : '0';
  };
  const isShallow = git('rev-parse', '--is-shallow-repository') === 'true';
  const turn = isShallow
    ? Number.parseInt(git('rev-parse', 'HEAD').slice(0, 8), 16)
    : Number(git('rev-list', '--count', '--first-parent', 'HEAD'));
  return turn % SAMPLES;
}

/** Never empty for a table with a case in it, since vitest fails a suite that has no test. */
export function takeSample(cases, turn) {
  const stride = Math.min(SAMPLES, cases.length);
  return cases.filter((_, index) => index % stride === turn % stride);
}
