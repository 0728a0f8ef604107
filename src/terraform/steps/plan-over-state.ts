import { plan } from './plan.js';
import type { StepDefinition } from './step.js';

const HAS_CHANGES = 2;

/** A plan that starts from objects, and tells which resources it would change. Releases differ on whether reads and outputs count. */
export const planOverState = {
  name: 'plan',
  arguments: (context) => [...plan.arguments(context), '-detailed-exitcode'],
  uses: () => ({ providers: true, variables: true, data: true, objects: true }),
  destroys: true,
  async read(result, readOutput, { planFile }) {
    // Go exits with the same code after a panic.
    if (result.exitCode !== HAS_CHANGES || /^(panic|fatal error): /m.test(result.stderr)) return readOutput(result);
    const changed = await (await import('../plan/changes.js')).readChanges(planFile);
    return { ...readOutput({ ...result, exitCode: 0 }), changed };
  },
} satisfies StepDefinition;
