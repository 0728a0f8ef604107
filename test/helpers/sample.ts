import { test } from 'vitest';

export const isAll = Boolean(process.env.TFMATRIX_TEST_ALL);

/** Every third case of a long table, and all of them in `npm run test:all`. */
export const sample = (cases) => cases.filter((_, index) => isAll || index % 3 === 0);

/** A test that only `npm run test:all` runs. */
export const slowTest = test.runIf(isAll);
