import type { RawDiagnostic } from '../diagnostics.js';
import { type StepDefinition, type TestRun, varArguments } from './step.js';

/** A line of `test -json`. */
interface Message {
  readonly '@message'?: string;
  readonly '@testfile'?: string;
  readonly '@testrun'?: string;
  readonly test_abstract?: Readonly<Record<string, readonly string[] | null>>;
  readonly test_run?: { readonly path: string; readonly run: string; readonly status?: string };
  readonly diagnostic?: Pick<RawDiagnostic, 'severity' | 'summary' | 'detail'> & {
    readonly address?: string;
    readonly range?: { readonly filename: string; readonly start: { readonly line: number } };
  };
}

const STATUSES: Readonly<Record<string, TestRun['status']>> = { pass: 'pass', fail: 'fail', error: 'fail' };

/** The root module's own test files. */
export const test: StepDefinition = {
  name: 'test',
  arguments: ({ flagVars }) => ['test', '-json', ...varArguments(flagVars)],
  uses: () => ({ providers: true, variables: true, data: true, objects: true }),
  printsJson: true,
  async read(result, readOutput) {
    const messages = result.stdout
      .split('\n')
      .flatMap((line) => (/^\{.*\}$/.test(line) ? (JSON.parse(line) as Message) : []));
    const diagnostics = messages.flatMap(toDiagnostic);
    const tests = runsOf(messages);
    const lines = [
      ...tests.map(({ file, run, status }) => `${file}: run "${run}": ${status}`),
      ...diagnostics.flatMap(({ severity, summary, detail }) =>
        severity === 'error' ? `Error: ${summary}\n${detail}` : [],
      ),
      messages.at(-1)?.['@message'],
      result.stderr,
    ];
    const output = readOutput({ ...result, stdout: '' }, diagnostics);
    return { ...output, tests, text: `${lines.join('\n').trim()}\n` };
  },
};

/** Terraform tells of a run several times as it goes, and not at all of one that it did not reach. */
function runsOf(messages: readonly Message[]): TestRun[] {
  const files = Object.entries(messages.find((message) => message.test_abstract)?.test_abstract ?? {});
  const ended = messages.flatMap(({ test_run: run }) => (run?.status ? run : []));
  return files.flatMap(([file, runs]) =>
    (runs ?? []).map((run) => {
      const { status = '' } = ended.findLast((some) => some.path === file && some.run === run) ?? {};
      return { file, run, status: STATUSES[status] ?? 'skip' };
    }),
  );
}

function toDiagnostic({ diagnostic, '@testfile': file, '@testrun': run }: Message): RawDiagnostic[] {
  if (!diagnostic) return [];
  const { severity, summary, detail, range, address = null } = diagnostic;
  const position = { file: range?.filename ?? null, line: range?.start.line ?? null };
  return [{ severity, summary, detail, ...position, address, ...(file && run && { test: { file, run } }) }];
}
