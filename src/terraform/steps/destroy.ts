import { type StepDefinition, varArguments } from './step.js';

export const destroy: StepDefinition = {
  name: 'destroy',
  arguments: ({ capabilities, flagVars }) => [
    'destroy',
    '-input=false',
    '-no-color',
    '-lock=false',
    // 0.11.3 and older know only the first.
    capabilities.legacy ? '-force' : '-auto-approve',
    ...varArguments(flagVars),
  ],
  uses: () => ({ providers: true, variables: true, data: true, objects: true }),
  destroys: true,
};
