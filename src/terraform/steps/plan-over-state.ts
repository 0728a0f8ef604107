import type { ResourceChange } from '../../model/plan.js';
import { plan } from './plan.js';
import { warningsOf } from './printed.js';
import type { StepDefinition } from './step.js';

const HAS_CHANGES = 2;

/**
 * A plan that starts from existing state, and tells which resources it would change. Releases differ on whether reads
 * and outputs count.
 */
export const planOverState = {
  name: 'plan',
  arguments: (context) => [...plan.arguments(context), '-detailed-exitcode'],
  uses: () => ({ providers: true, variables: true, data: true, objects: true }),
  destroys: true,
  readPlan: plan.readPlan,
  async read(printed, readOutput, { planFile, capabilities, inferredTypes }) {
    const { exitCode, stderr } = printed;
    // Go exits with the same code after a panic. A plan that has changes prints no error, and so no message of the
    // module's.
    if (exitCode !== HAS_CHANGES || /^(panic|fatal error): /m.test(stderr)) return readOutput(printed);
    // Such an update changes no value, and the real provider's schema would not have caused it.
    const isFromInference = ({ action, attributes, type }: ResourceChange): boolean =>
      !capabilities.comparesUntypedNulls &&
      action === 'update' &&
      attributes.length === 0 &&
      inferredTypes.includes(type);
    const all = await (await import('../plan/changes.js')).readChanges(planFile);
    const changed = all.filter((change) => !isFromInference(change));
    return { exitCode, diagnostics: warningsOf(printed), trouble: null, changed };
  },
} satisfies StepDefinition;
