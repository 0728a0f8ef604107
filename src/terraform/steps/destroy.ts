import { jsonArguments, type StepDefinition, varArguments } from './step.js';

export const destroy: StepDefinition = {
  name: 'destroy',
  arguments: (context) => [
    'destroy',
    '-input=false',
    '-no-color',
    ...jsonArguments(context, 'plan'),
    '-lock=false',
    // 0.11.3 and older know only the first.
    context.capabilities.legacy ? '-force' : '-auto-approve',
    // A module that asks to keep an object is not broken.
    ...(context.capabilities.failsOnForgottenObjects ? ['-suppress-forget-errors'] : []),
    ...varArguments(context.flagVars),
  ],
  uses: () => ({ providers: true, variables: true, data: true, objects: true }),
  destroys: true,
};
