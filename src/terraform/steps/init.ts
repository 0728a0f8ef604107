import { jsonArguments, type StepDefinition } from './step.js';

export const init: StepDefinition = {
  name: 'init',
  arguments: (context) => [
    'init',
    '-input=false',
    '-no-color',
    ...jsonArguments(context, 'init'),
    `-plugin-dir=${context.pluginDir}`,
  ],
  uses: () => ({ providers: false, variables: false, data: false }),
  hasChecks: true,
};
