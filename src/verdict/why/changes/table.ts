import type { Change } from '../change.js';
import { ADDITIONS, TOFU_ADDITIONS } from './additions.js';
import { BUGS } from './bugs.js';
import { FUNCTION_CHANGES } from './functions.js';
import { RESTRICTIONS } from './restrictions.js';

/** Each needs an example in `test/verdict/why/examples.ts`, which is run on both sides of its boundary. */
export const CHANGES: readonly Change[] = [
  ...ADDITIONS,
  ...TOFU_ADDITIONS,
  ...RESTRICTIONS,
  ...BUGS,
  ...FUNCTION_CHANGES,
];
