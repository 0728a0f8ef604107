import type { TestRun } from '../../model/diagnostic.js';
import { withoutKeys } from '../address.js';
import type { JsonMessage, JsonModule, JsonResource } from '../json-output.js';
import { type StepDefinition, type StepOutput, varArguments } from './step.js';

const STATUSES: Readonly<Record<string, TestRun['status']>> = { pass: 'pass', fail: 'fail', error: 'fail' };

/** It always prints JSON, since the text does not list every `run` block. */
const quietTest: StepDefinition = {
  name: 'test',
  arguments: ({ flagVars }) => ['test', '-json', ...varArguments(flagVars)],
  uses: () => ({ providers: true, variables: true, data: true, objects: true }),
  async read(printed, readOutput) {
    const { messages, stderr } = printed;
    const tests = runsOf(messages);
    const lines = [
      ...tests.map(({ file, run, status }) => `${file}: run "${run}": ${status}`),
      // An assertion's snippet holds whole values, so it stays out of the log.
      ...messages.flatMap(({ diagnostic }) =>
        diagnostic?.severity === 'error' ? `Error: ${diagnostic.summary}\n${diagnostic.detail}` : [],
      ),
      messages.at(-1)?.['@message'],
      stderr,
    ];
    const testedResources = messages.flatMap(resourcesOf);
    return { ...readOutput(printed), tests, testedResources, text: `${lines.join('\n').trim()}\n` };
  },
};

/** Runs the root module's own test files. With `-verbose`, each `run` block prints its plan or its state. */
export const test: StepDefinition = {
  ...quietTest,
  arguments: (context) => [...quietTest.arguments(context), ...(context.isWatched ? [] : ['-verbose'])],
  quieter: quietTest,
};

/** Only addresses are kept, and without their keys: the values and the keys may be secrets. */
function resourcesOf(message: JsonMessage): NonNullable<StepOutput['testedResources']> {
  const { '@testfile': file, '@testrun': run, test_plan: plan, test_state: state } = message;
  if (file === undefined || run === undefined || !(plan || state)) return [];
  const addresses = (plan?.resource_changes ?? resourcesIn(state?.root_module ?? state?.values?.root_module))
    .filter(({ mode, change }) => mode === 'managed' && !/^(delete|forget)$/.test(String(change?.actions)))
    .map(({ address }) => withoutKeys(address));
  return [{ file, run, addresses: [...new Set(addresses)] }];
}

function resourcesIn(module: JsonModule | undefined): JsonResource[] {
  return [...(module?.resources ?? []), ...(module?.child_modules ?? []).flatMap(resourcesIn)];
}

/** Terraform reports a run several times as it goes, and does not report one that it did not reach. */
function runsOf(messages: readonly JsonMessage[]): TestRun[] {
  const files = Object.entries(messages.find((message) => message.test_abstract)?.test_abstract ?? {});
  const ended = messages.flatMap(({ test_run: run }) => (run?.status ? run : []));
  return files.flatMap(([file, runs]) =>
    (runs ?? []).map((run) => {
      const { status = '' } = ended.findLast((some) => some.path === file && some.run === run) ?? {};
      return { file, run, status: STATUSES[status] ?? 'skip' };
    }),
  );
}
