import { readJsonMessage } from '../json-output.js';
import { jsonArguments, type StepDefinition, varArguments } from './step.js';

const CREATING = /^(\S.*): Creating\.\.\.$/;

/**
 * Applies the saved plan, one object at a time. No provider is told an object's address, but Terraform prints it just
 * before it asks, so that the mock can give each instance the same id on every run.
 */
export const apply: StepDefinition = {
  name: 'apply',
  arguments: (context) => [
    'apply',
    '-input=false',
    '-no-color',
    ...jsonArguments(context, 'plan'),
    '-lock=false',
    '-parallelism=1',
    // The plan holds the values of all variables but the ephemeral ones.
    ...varArguments(
      Object.fromEntries(
        Object.entries(context.flagVars).filter(([name]) => context.ephemeralVariables.includes(name)),
      ),
    ),
    context.planFile,
  ],
  uses: () => ({ providers: true, variables: true, data: true, objects: true }),
  announcedBy(line) {
    const message = readJsonMessage(line);
    if (message && message.type !== 'apply_start') return undefined;
    return CREATING.exec(message?.['@message'] ?? line)?.[1];
  },
  readPlan: async ({ stateFile }, masking, plan) =>
    plan && (await import('../plan/state-outputs.js')).withOutputs(plan, stateFile, masking),
};
