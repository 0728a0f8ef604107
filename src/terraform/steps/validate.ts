import { jsonArguments, type StepDefinition, varArguments } from './step.js';

/** What 0.11 puts in the place of a value that is not known yet. */
export const UNKNOWN_VARIABLE = '74D93920-ED26-11E3-AC10-0800200C9A66';

/** From 0.12 it checks a module for any input. 0.11 fills in the variables. */
export const validate: StepDefinition = {
  name: 'validate',
  arguments: (context) => [
    'validate',
    '-no-color',
    ...jsonArguments(context, 'validate'),
    ...(context.capabilities.legacy ? varArguments(context.flagVars) : []),
  ],
  uses: ({ legacy }) => ({ providers: true, variables: legacy, data: false }),
};
