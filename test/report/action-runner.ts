import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { parse } from 'yaml';
import { cachePath, cacheRoot } from '../../src/support/cache-layout.js';
import { projectDir, sharedCacheDir, temporaryDir, testSource } from '../helpers/environment.js';

const action = parse(readFileSync(join(projectDir, 'action.yml'), 'utf8'));

/** The action's expressions use only paths, strings, comparisons and logic, which JavaScript shares. */
function evaluate(expression, context) {
  const code = expression.replace(
    /\b(inputs|steps|github|runner)((?:\.[\w-]+)+)/g,
    (_, root, path) => `(${root}${path.replace(/\.([\w-]+)/g, '?.["$1"]')} ?? "")`,
  );
  return runInNewContext(code, context);
}

/**
 * Stands in for GitHub's runner on one repository: it runs the action's shell steps as written, on the built CLI,
 * and keeps caches and artifacts in folders.
 */
export function createRunner(workspace, { env = {}, wrapperFor = () => [] } = {}) {
  if (!existsSync(join(projectDir, 'dist/cli/main.js'))) throw new Error('Build first: npm run build');
  const [store, temp, artifacts] = [temporaryDir(), temporaryDir(), temporaryDir()];
  const saved = [];
  let runs = 0;

  const services = {
    'actions/cache/restore': ({ path, key, 'restore-keys': prefix }) => {
      const hit = saved.findLast((name) => name.startsWith(prefix));
      if (hit) cpSync(join(store, hit), path, { recursive: true, verbatimSymlinks: true });
      else if (path.endsWith('/cache')) shareBinaries(path);
      return { 'cache-primary-key': key };
    },
    'actions/cache/save': ({ path, key }) => {
      cpSync(path, join(store, key), { recursive: true, verbatimSymlinks: true });
      saved.push(key);
      rmSync(path, { recursive: true });
    },
    'actions/upload-artifact': ({ name, path }) => cpSync(path, join(artifacts, name), { recursive: true }),
  };

  function run(inputs = {}, event = 'schedule') {
    rmSync(temp, { recursive: true });
    mkdirSync(temp);
    const defaults = Object.entries(action.inputs).map(([name, input]) => [name, input.default]);
    const context = {
      inputs: { ...Object.fromEntries(defaults), ...inputs },
      steps: {},
      github: {
        event_name: event,
        run_id: ++runs,
        run_attempt: 1,
        ref_name: 'x',
        event: { repository: { default_branch: 'main' } },
      },
      runner: { os: 'Linux', arch: 'X64' },
    };
    const fill = (text) => String(text).replace(/\$\{\{(.*?)\}\}/g, (_, expression) => evaluate(expression, context));
    const fillAll = (values = {}) => Object.fromEntries(Object.entries(values).map(([key, text]) => [key, fill(text)]));
    const [output, summary] = ['output', 'summary'].map((name) => join(temp, name));
    const result = { status: 0, log: '' };
    writeFileSync(summary, '');
    const runScript = (step) => {
      writeFileSync(output, '');
      const [program, ...words] = [...wrapperFor([temp, workspace]), 'bash'];
      const { status, stdout, stderr } = spawnSync(
        program,
        [...words, '--noprofile', '--norc', '-eo', 'pipefail', '-c', step.run],
        {
          cwd: join(workspace, fill(step['working-directory'] ?? '.')),
          encoding: 'utf8',
          env: {
            ...process.env,
            TFMATRIX_SOURCE: testSource,
            GITHUB_ACTIONS: 'true',
            GITHUB_EVENT_NAME: event,
            GITHUB_ACTION_PATH: projectDir,
            GITHUB_WORKSPACE: workspace,
            GITHUB_OUTPUT: output,
            GITHUB_STEP_SUMMARY: summary,
            RUNNER_TEMP: temp,
            ...env,
            ...fillAll(step.env),
          },
        },
      );
      Object.assign(result, { status, log: result.log + stdout + stderr });
      const lines = readFileSync(output, 'utf8').split('\n').slice(0, -1);
      return Object.fromEntries(lines.map((line) => /^([\w-]+)=(.*)$/.exec(line).slice(1)));
    };
    for (const step of action.runs.steps) {
      if (result.status !== 0 || !evaluate(step.if ?? 'true', context)) continue;
      const outputs = step.run ? runScript(step) : services[step.uses.split('@')[0]](fillAll(step.with));
      context.steps[step.id] = { outputs, outcome: result.status === 0 ? 'success' : 'failure' };
    }
    const outputs = Object.fromEntries(Object.entries(action.outputs).map(([name, { value }]) => [name, fill(value)]));
    return { ...result, outputs, summary: readFileSync(summary, 'utf8') };
  }

  return { run, artifacts, saved };
}

/** A new cache starts without results, but with the binaries that other tests have downloaded. */
function shareBinaries(cacheDir) {
  mkdirSync(cacheRoot(cacheDir), { recursive: true });
  for (const area of ['binaries', 'lists']) {
    mkdirSync(cachePath(sharedCacheDir, area), { recursive: true });
    symlinkSync(cachePath(sharedCacheDir, area), cachePath(cacheDir, area));
  }
}
