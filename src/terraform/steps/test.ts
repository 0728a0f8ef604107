import type { TestRun } from '../../model/diagnostic.js';
import type { JsonMessage } from '../json-output.js';
import { type StepDefinition, varArguments } from './step.js';

const STATUSES: Readonly<Record<string, TestRun['status']>> = { pass: 'pass', fail: 'fail', error: 'fail' };

/** Runs the root module's own test files. It always prints JSON, since the text does not list every `run` block. */
export const test: StepDefinition = {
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
    return { ...readOutput(printed), tests, text: `${lines.join('\n').trim()}\n` };
  },
};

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
