import { type StepDefinition, varArguments } from './step.js';

const CREATING = /^(\S.*): Creating\.\.\.$/;

/**
 * Applies the saved plan, one object at a time. No provider is told an object's address, but Terraform prints it just
 * before it asks, so that the mock can give each instance the same id on every run.
 */
export const apply: StepDefinition = {
  name: 'apply',
  arguments: ({ planFile, flagVars, ephemeralVariables }) => [
    'apply',
    '-input=false',
    '-no-color',
    '-lock=false',
    '-parallelism=1',
    // A plan holds the values of all others.
    ...varArguments(Object.fromEntries(Object.entries(flagVars).filter(([name]) => ephemeralVariables.includes(name)))),
    planFile,
  ],
  uses: () => ({ providers: true, variables: true, data: true, objects: true }),
  announcedBy: (line) => CREATING.exec(line)?.[1],
  readPlan: async ({ stateFile }, masking, plan) =>
    plan && (await import('../plan/state-outputs.js')).withOutputs(plan, stateFile, masking),
};
