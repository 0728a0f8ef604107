import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { parse } from 'yaml';

type Texts = Readonly<Record<string, string>>;

interface Action {
  readonly inputs: Readonly<Record<string, { readonly default: string }>>;
  readonly outputs: Readonly<Record<string, { readonly value: string }>>;
  readonly runs: { readonly steps: readonly Step[] };
}

interface Step {
  readonly id?: string;
  readonly if?: string;
  readonly run?: string;
  readonly env?: Texts;
  readonly 'working-directory'?: string;
  readonly uses?: string;
  readonly with?: Texts;
}

export interface ActionRun {
  /** A built checkout of tfmatrix. */
  readonly actionDir: string;
  readonly workspace: string;
  /** An empty folder. */
  readonly temp: string;
  readonly inputs: Texts;
  readonly event: string;
  readonly runId: number;
  readonly env?: Texts;
  /** A command that each shell step is run under. */
  readonly wrapper?: readonly string[];
  /** Stand in for the other actions that it uses, by name. */
  readonly services: Readonly<Record<string, (inputs: Texts) => unknown>>;
}

export interface ActionResult {
  readonly status: number | null;
  readonly log: string;
  readonly outputs: Texts;
  readonly summary: string;
}

/** The action's expressions use only paths, strings, comparisons and logic, which JavaScript shares. */
function evaluate(expression: string, context: object): unknown {
  const code = expression.replace(
    /\b(inputs|steps|github|runner)((?:\.[\w-]+)+)/g,
    (_, root: string, path: string) => `(${root}${path.replace(/\.([\w-]+)/g, '?.["$1"]')} ?? "")`,
  );
  return runInNewContext(code, context);
}

/** Stands in for GitHub's runner, in the benchmark and in tests: it runs the action's shell steps as written. */
export function runActionSteps(run: ActionRun): ActionResult {
  const { actionDir, workspace, temp, event, services, wrapper = [] } = run;
  const action = parse(readFileSync(join(actionDir, 'action.yml'), 'utf8')) as Action;
  const defaults = Object.entries(action.inputs).map(([name, input]) => [name, input.default]);
  const steps: Record<string, object> = {};
  const context = {
    inputs: { ...Object.fromEntries(defaults), ...run.inputs },
    steps,
    github: {
      event_name: event,
      run_id: run.runId,
      run_attempt: 1,
      ref_name: 'x',
      event: { repository: { default_branch: 'main' } },
    },
    runner: { os: 'Linux', arch: 'X64' },
  };
  const fill = (text: string): string =>
    String(text).replace(/\$\{\{(.*?)\}\}/g, (_, expression: string) => String(evaluate(expression, context)));
  const fillAll = (values: Texts = {}): Texts =>
    Object.fromEntries(Object.entries(values).map(([key, text]) => [key, fill(text)]));
  const [output, summary] = [join(temp, 'output'), join(temp, 'summary')];
  const result: { status: number | null; log: string } = { status: 0, log: '' };
  writeFileSync(summary, '');

  function runScript(script: string, step: Step): Texts {
    writeFileSync(output, '');
    const [program = '', ...words] = [...wrapper, 'bash', '--noprofile', '--norc', '-eo', 'pipefail', '-c', script];
    const { status, stdout, stderr } = spawnSync(program, words, {
      cwd: join(workspace, fill(step['working-directory'] ?? '.')),
      encoding: 'utf8',
      env: {
        ...process.env,
        GITHUB_ACTIONS: 'true',
        GITHUB_EVENT_NAME: event,
        GITHUB_ACTION_PATH: actionDir,
        GITHUB_WORKSPACE: workspace,
        GITHUB_OUTPUT: output,
        GITHUB_STEP_SUMMARY: summary,
        RUNNER_TEMP: temp,
        ...run.env,
        ...fillAll(step.env),
      },
    });
    Object.assign(result, { status, log: result.log + stdout + stderr });
    const lines = readFileSync(output, 'utf8').split('\n').slice(0, -1);
    return Object.fromEntries(lines.map((line) => (/^([\w-]+)=(.*)$/.exec(line) as string[]).slice(1)));
  }

  function useService({ uses = '', with: inputs }: Step): unknown {
    const service = services[uses.replace(/@.*/, '')];
    if (!service) throw new Error(`nothing stands in for ${uses}`);
    return service(fillAll(inputs));
  }

  for (const step of action.runs.steps) {
    if (result.status !== 0 || !evaluate(step.if ?? 'true', context)) continue;
    const outputs = step.run ? runScript(step.run, step) : useService(step);
    steps[step.id ?? ''] = { outputs, outcome: result.status === 0 ? 'success' : 'failure' };
  }
  const outputs = Object.fromEntries(Object.entries(action.outputs).map(([name, { value }]) => [name, fill(value)]));
  return { ...result, outputs, summary: readFileSync(summary, 'utf8') };
}
