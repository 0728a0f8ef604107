import { defineConfig } from 'vitest/config';
import { chooseSample } from './test/helpers/rotation.js';

// The workers inherit this.
const sample = chooseSample(process.cwd(), process.env.TFMATRIX_TEST_SAMPLE);
process.env.TFMATRIX_TEST_SAMPLE = String(sample);
// Tests share their binaries, and use them without a lease.
process.env.TFMATRIX_CACHE_MAX = '1TB';
if (!process.env.TFMATRIX_TEST_ALL)
  console.error(`To repeat this sample of the long tables: TFMATRIX_TEST_SAMPLE=${sample}`);

/** Tests that need a binary, the build, a browser or a server. Every other test is a unit test. */
const SYSTEM = ['test/**/*.system.test.ts', 'test/{e2e,install}/**/*.test.ts', 'test/support/process*.test.ts'];

const OUTSIDE_CI = 'test/helpers/outside-ci.ts';

export default defineConfig({
  test: {
    maxWorkers: '100%',
    coverage: {
      include: ['src/{questions,verdict}/**'],
      reporter: 'text',
      reportsDirectory: 'node_modules/.cache/coverage',
      thresholds: { 'src/questions/**': { branches: 90 }, 'src/verdict/**': { branches: 90 } },
    },
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: SYSTEM,
          // A process for each file would take longer than the tests do.
          isolate: false,
          setupFiles: [OUTSIDE_CI, 'test/helpers/unit-setup.ts'],
          // Under `npm test` they share the cores with real binaries.
          testTimeout: 60_000,
        },
      },
      // A test on real binaries may have to download them first.
      { test: { name: 'system', include: SYSTEM, setupFiles: OUTSIDE_CI, testTimeout: 600_000, hookTimeout: 600_000 } },
    ],
  },
});
