import { jsonArguments, type StepDefinition, varArguments } from './step.js';

export const plan = {
  name: 'plan',
  arguments: (context) => [
    'plan',
    '-input=false',
    '-no-color',
    ...jsonArguments(context, 'plan'),
    '-lock=false',
    `-out=${context.planFile}`,
    ...varArguments(context.flagVars),
  ],
  uses: () => ({ providers: true, variables: true, data: true }),
  readPlan: async ({ planFile }, masking) => (await import('../plan/read-plan.js')).readPlan(planFile, masking),
} satisfies StepDefinition;
