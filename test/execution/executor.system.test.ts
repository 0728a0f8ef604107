import { expect, test } from 'vitest';
import { withSession } from '../../src/commands/session.js';
import { Executor } from '../../src/execution/executor.js';
import { init } from '../../src/terraform/steps/init.js';
import { plan } from '../../src/terraform/steps/plan.js';
import { cliEnvironment } from '../helpers/cli.js';
import { writeTree } from '../helpers/tree.js';

/** A step of the test's own, which the executor knows nothing of. `terraform_data` needs no provider. */
const apply = { ...plan, name: 'apply', arguments: () => ['apply', '-auto-approve', '-no-color'], readPlan: undefined };
const resources = (...names) => names.map((name) => `resource "terraform_data" "${name}" {}\n`).join('');

/** Runs a job whose first phase is on the folder `old` and whose second is on `new`, as often as asked, each time as a new run. */
function runJob(files, firstSteps, times = 1) {
  const cwd = writeTree(files);
  writeTree({ 'old/mark.tf': `# ${cwd}\n` }, cwd);
  return withSession({ cwd, dirs: ['old', 'new'], env: cliEnvironment() }, async (session) => {
    const phase = (index, version, steps) => ({
      prepared: session.scenarios[index],
      release: { tool: 'terraform', version },
      listed: {},
      steps,
    });
    const job = { id: 'upgrade', phases: [phase(0, '1.5.7', firstSteps), phase(1, '1.9.8', [init, plan])] };
    const all = [];
    while (all.length < times) all.push(await new Executor(session, session.supplies).run(job));
    return all;
  });
}

const FILES = { 'old/main.tf': resources('kept', 'dropped'), 'new/main.tf': resources('kept', 'added') };
const changesOf = ({ phases }) => Object.entries(phases[1].plan.resources).filter(([, action]) => action !== 'no-op');

test("the second phase of a job gets the first's state, and the job is cached whole", async () => {
  const [first, again] = await runJob(FILES, [init, apply], 2);
  expect(changesOf(first)).toEqual([
    ['terraform_data.added', 'create'],
    ['terraform_data.dropped', 'delete'],
  ]);
  expect([first.runs, again.runs, again.phases]).toEqual([1, 0, first.phases]);
});

test("a phase that leaves no state hands on none, not even the user's", async () => {
  const [facts] = await runJob({ ...FILES, 'old/terraform.tfstate': 'garbage' }, [init]);
  expect(changesOf(facts)).toEqual([
    ['terraform_data.added', 'create'],
    ['terraform_data.kept', 'create'],
  ]);
});

test('a job ends with the first step that fails, and records it with no opinion', async () => {
  const [{ phases, trouble }] = await runJob({ ...FILES, 'old/main.tf': 'output "a" { value = nothing() }\n' }, [
    init,
    plan,
    apply,
  ]);
  expect(trouble).toBeNull();
  expect(phases).toMatchObject([
    {
      steps: [
        { step: 'init', exitCode: 0 },
        { step: 'plan', exitCode: 1, diagnostics: [{ file: 'old/main.tf', line: 1 }] },
      ],
    },
  ]);
  expect(JSON.stringify(phases)).not.toMatch(/"status"/);
});
