import { test } from 'vitest';
import { takeSample } from './rotation.js';

export const isAll = Boolean(process.env.TFMATRIX_TEST_ALL);

/** A third of a long table, and all of it in `npm run test:all`. vitest.config.ts picks which third. */
export const sample = (cases) => (isAll ? cases : takeSample(cases, Number(process.env.TFMATRIX_TEST_SAMPLE)));

/** A test that only `npm run test:all` runs. */
export const slowTest = test.runIf(isAll);
