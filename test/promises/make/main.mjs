// Usage: node test/promises/make/main.mjs BUILD, where BUILD is a built checkout of 08f4655.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import { COMMANDS, flagsInHelp, JSON_COMMANDS } from '../command-line.mjs';
import { writeFeatures } from '../features.mjs';
import { publicTypesOf } from './public-types.mjs';

const build = resolve(process.argv[2]);
const inputs = fileURLToPath(new URL('../fixtures', import.meta.url));
const fixtures = join(inputs, '08f4655');
const library = await import(join(build, 'dist/index.js'));
const work = realpathSync(mkdtempSync(join(tmpdir(), 'tfm-promises-')));
for (const name of ['project', 'offline', 'bug']) cpSync(join(inputs, name), join(work, name), { recursive: true });
const project = writeFeatures(join(work, 'features'));
rmSync(fixtures, { recursive: true, force: true });
mkdirSync(fixtures);

const save = (name, value) =>
  writeFileSync(join(fixtures, name), `${JSON.stringify(value, null, 1).replaceAll(project, '<project>')}\n`);

function tfmatrix(args, { cwd = project, env = {} } = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [join(build, 'dist/cli/main.js'), ...args], {
    cwd,
    env: { ...process.env, ...env },
    encoding: 'utf8',
  });
  if (status === 2) throw new Error(stderr);
  return stdout;
}

function saveReport(name, ...args) {
  // Without its indentation a report is half the size.
  const report = JSON.parse(tfmatrix([...args, '--json', '-']));
  writeFileSync(join(fixtures, name), `${JSON.stringify(report)}\n`);
  cpSync(join(fixtures, name), join(work, name));
}

save('exports.json', Object.fromEntries(Object.entries(library).map(([name, value]) => [name, typeof value])));
writeFileSync(join(fixtures, 'public-types.d.ts'), publicTypesOf(join(build, 'dist/index.d.ts')));
save(
  'flags.json',
  Object.fromEntries(COMMANDS.map((name) => [name, flagsInHelp(tfmatrix([...name.split(' '), '-h']))])),
);
const action = parse(readFileSync(join(build, 'action.yml'), 'utf8'));
save('action.json', {
  inputs: Object.fromEntries(Object.entries(action.inputs).map(([name, input]) => [name, input.default])),
  outputs: Object.keys(action.outputs),
});
save('loaded.json', { 'matrix.yml': await library.loadMatrix({ cwd: project }) });

saveReport('report.json', 'run', '--no-cache');
saveReport('baseline.json', 'run', '--terraform', '1.10.0', '--scenario', 'too-loose');
saveReport('proposal.json', 'run', 'capped', '--terraform', '0.13.7', '--pin', '>= 1.5', '--no-probes');
const SHARDED = ['--scenario', '{differs,too-loose,released}'];
for (const index of [1, 2]) saveReport(`shard-${index}.json`, 'run', ...SHARDED, '--shard', `${index}/2`);
saveReport('merged.json', 'report', '../shard-1.json', '../shard-2.json');
saveReport('compared.json', 'report', '../merged.json', '--baseline', '../baseline.json', '--only-new');
saveReport('incomplete.json', 'report', '../shard-2.json');
save('outputs.json', Object.fromEntries(JSON_COMMANDS.map((line) => [line, JSON.parse(tfmatrix(line.split(' ')))])));

/** The environment in which git takes a local repository for a remote one. */
const redirect = (name, dir) => ({
  GIT_CONFIG_COUNT: '1',
  GIT_CONFIG_KEY_0: `url.${dir}.insteadOf`,
  GIT_CONFIG_VALUE_0: `https://git.invalid/${name}.git`,
});
const bundle = (name, line, options) =>
  tfmatrix(['repro', ...line.split(' '), '--bundle', join(fixtures, name)], options);
bundle('bundle.tgz', 'app 1.9.8', { cwd: join(work, 'bug') });
bundle('upgrade.tgz', 'replaced --from terraform=1.9.8 --to terraform=1.10.0');
bundle('refused.tgz', 'refused 1.3.9', { env: redirect('features', project) });

const origin = join(work, 'project/vendor/label');
for (const line of ['init -q', 'add .', '-c user.name=a -c user.email=a@git.invalid commit -qm label', 'tag v1'])
  execFileSync('git', line.split(' '), { cwd: origin });
const cache = join(work, 'cache');
tfmatrix(['run', '--cache-dir', cache], { cwd: join(work, 'offline'), env: redirect('label', origin) });
tfmatrix(['run', '--cache-dir', cache, '--scenario', 'solved']);
for (const { path } of library.listCache(cache).entries) rmSync(path);
cpSync(cache, join(fixtures, 'cache'), { recursive: true });
rmSync(work, { recursive: true });
