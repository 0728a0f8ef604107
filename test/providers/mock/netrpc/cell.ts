import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { onTestFinished } from 'vitest';
import { scanHcl } from '../../../../src/hcl/scan.js';
import { createMockHost } from '../../../../src/providers/mock/host.js';
import { runProcess } from '../../../../src/support/process.js';
import { readPlan } from '../../../../src/terraform/plan/read-plan.js';
import { hold, realBinary } from '../../../helpers/binaries.js';
import { temporaryDir } from '../../../helpers/environment.js';
import { writeTree } from '../../../helpers/tree.js';

export function startHost(cacheDir = temporaryDir()) {
  // The default temporary folder on macOS leaves no room for a socket's name.
  const scratchDir = mkdtempSync('/tmp/tfm-');
  const host = createMockHost({ cacheDir, scratchDir, timeoutMs: 60_000, signal: new AbortController().signal, hold });
  onTestFinished(async () => {
    await host.close();
    rmSync(scratchDir, { recursive: true });
  });
  return { host, scratchDir };
}

/** Initialises a module on Terraform 0.11.14. `binaries` has a real provider, or null, for each provider's name. */
export async function openCell(host, module, binaries, rules = [], seed = 0) {
  const dir = writeTree(typeof module === 'string' ? { 'main.tf': module } : module);
  const files = globSync('**/*.tf', { cwd: dir }).map((path) => scanHcl(path, readFileSync(join(dir, path), 'utf8')));
  const providers = Object.entries(binaries).map(([name, binary]) => ({
    name,
    binary,
    blocks: files.flatMap((file) => file.blocks).filter((block) => block.labels[0]?.split('_')[0] === name),
  }));
  const release = { tool: 'terraform', version: '0.11.14' };
  const session = await host.open({ release, transport: 'netrpc', protocols: [4], providers, files, rules, seed });
  const plugins = join(dir, '.plugins');
  mkdirSync(plugins);
  for (const [index, { name }] of providers.entries()) {
    symlinkSync(session.endpoints[index].path, join(plugins, `terraform-provider-${name}_v1.0.0`));
  }
  const file = (await realBinary(release.tool, release.version)).path;
  const env = { HOME: dir, CHECKPOINT_DISABLE: '1', ...session.env };
  const run = (args, signal?) =>
    runProcess({ file, args: args.split(' '), cwd: dir, env }, { timeoutMs: 120_000, signal });
  const succeed = async (args) => {
    const { exitCode, stderr } = await run(`${args} -no-color -input=false`);
    if (exitCode !== 0 || session.faults().length > 0) throw new Error([stderr, ...session.faults()].join('\n'));
  };
  await succeed(`init -plugin-dir=${plugins}`);
  const plan = async () => {
    await succeed('plan -out=plan.out');
    const sensitiveNames = new Set([...session.sensitive.values()].flat());
    const { resources, values } = await readPlan(join(dir, 'plan.out'), { secrets: [], sensitiveNames, paths: {} });
    const leaves = Object.entries(values).map(([address, leaf]) => [address, leaf.value ?? Object.keys(leaf)[0]]);
    return { resources: Object.keys(resources), values: Object.fromEntries(leaves) };
  };
  return { dir, session, run, plan };
}

export function rule(kind, type, values, when = {}) {
  return { kind, type, when, values, origin: 'matrix.yml:3' };
}
