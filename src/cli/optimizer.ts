import { setFlagsFromString } from 'node:v8';

/** By the major version of Node.js. 24 has a cheaper compiler for warm code, and gains nothing. */
const FLAGS: Readonly<Record<string, string>> = {
  20: '--interrupt-budget=1000000',
  22: '--invocation-count-for-turbofan=24000',
};

/**
 * Makes Node.js wait about eight times as long before it optimizes a function. A run ends before most of that work pays
 * off, and it took a quarter of our CPU time from the cores that Terraform needs. A long run is still optimized.
 */
export function delayOptimizer(): void {
  // V8 prints an error for a flag that it does not know, so other releases keep their defaults.
  const flag = FLAGS[process.versions.node.split('.')[0] ?? ''];
  if (flag) setFlagsFromString(flag);
}
