import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { scanHcl } from '../../../src/hcl/scan.js';
import { createMockHost } from '../../../src/providers/mock/host.js';
import { runProcess } from '../../../src/support/process.js';
import { isAtLeast } from '../../../src/versions/version.js';
import { hold, realBinary } from '../../helpers/binaries.js';
import { sharedCacheDir, temporaryDir } from '../../helpers/environment.js';
import { writeTree } from '../../helpers/tree.js';

function hostOptions(overrides = {}) {
  const signal = new AbortController().signal;
  return { cacheDir: sharedCacheDir, scratchDir: temporaryDir(), timeoutMs: 300_000, signal, hold, ...overrides };
}

export function startHost(overrides = {}) {
  const host = createMockHost(hostOptions(overrides));
  onTestFinished(() => host.close());
  return host;
}

export function rule(label, values, when = {}, origin = 'matrix.yml:7') {
  const [type, kind = 'resource'] = label.split('.').reverse();
  return { kind, type, when, values, origin };
}

/** `release` is `1.15.5` or `tofu 1.11.5`. `providers` gives each name its binary, or null to infer its schema. */
export function requestFor(release, files, providers, { rules = [], transport = 'reattach', seed = 0 } = {}) {
  const [version, tool = 'terraform'] = release.split(' ').reverse();
  const blocks = files
    .flatMap((file) => file.blocks)
    .flatMap((block) => (block.type === 'terraform' ? block.blocks : block));
  const mocked = Object.entries(providers).map(([name, binary]) => ({
    name,
    binary,
    blocks: blocks.filter(
      ({ type, labels }) =>
        /^(resource|data|ephemeral|provider(_meta)?)$/.test(type) && labels[0].split('_')[0] === name,
    ),
  }));
  const protocols = isAtLeast(version, '0.15.4') ? [5, 6] : [5];
  return { release: { tool, version }, transport, protocols, providers: mocked, files, rules, seed };
}

/** Runs init and plan, and with `options.apply` an apply, against the mock. `module` is the text of main.tf, or files by path. */
export async function planWith(host, release, module, providers, options = {}) {
  const dir = writeTree(typeof module === 'string' ? { 'main.tf': module } : module);
  const paths = readdirSync(dir, { recursive: true }).filter((path) => path.endsWith('.tf'));
  const files = paths.map((path) => scanHcl(path, readFileSync(join(dir, path), 'utf8')));
  const request = requestFor(release, files, providers, options);
  const session = await host.open(request);
  const [home, reattach] = [temporaryDir(), {}];
  const plugins = join(home, 'plugins');
  mkdirSync(plugins);
  for (const [index, endpoint] of session.endpoints.entries()) {
    const { name } = request.providers[index];
    if (endpoint.kind === 'stub') symlinkSync(endpoint.path, join(plugins, `terraform-provider-${name}_v1.0.0`));
    else {
      reattach[release.startsWith('0.12') ? `registry.terraform.io/-/${name}` : name] = {
        Protocol: 'grpc',
        ProtocolVersion: endpoint.protocol,
        Pid: process.pid,
        Test: true,
        Addr: { Network: 'unix', String: endpoint.socket },
      };
    }
  }
  const file = (await realBinary(request.release.tool, request.release.version)).path;
  const env = { ...session.env, HOME: home, CHECKPOINT_DISABLE: '1', TF_REATTACH_PROVIDERS: JSON.stringify(reattach) };
  const run = (...args) =>
    runProcess({ file, args, cwd: join(dir, options.dir ?? ''), env }, { timeoutMs: 300_000, maxBytes: 1 << 25 });
  let result = await run('init', '-no-color', '-input=false', `-plugin-dir=${plugins}`);
  if (result.exitCode === 0)
    result = await run(...(options.args ?? ['plan', '-input=false', '-out=plan']), '-no-color');
  if (result.exitCode === 0 && options.apply) result = await run('apply', '-no-color', 'plan');
  const errors = result.exitCode === 0 ? '' : result.stderr.replace(/\s+/g, ' ');
  const plan = errors === '' ? JSON.parse((await run('show', '-json', 'plan')).stdout) : {};
  await session.close();
  const changes = Object.entries(plan.output_changes ?? {});
  return {
    errors,
    faults: session.faults(),
    session,
    state: options.apply && errors === '' && JSON.parse(readFileSync(join(dir, 'terraform.tfstate'), 'utf8')),
    resources: Object.fromEntries((plan.resource_changes ?? []).map(({ address, change }) => [address, change])),
    outputs: Object.fromEntries(
      changes.map(([name, { after, after_unknown }]) => [name, after_unknown === true ? '(unknown)' : after]),
    ),
  };
}
