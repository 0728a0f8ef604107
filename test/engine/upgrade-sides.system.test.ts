// Which versions each side gets. Binaries and providers are only fetched, so a case costs no Terraform run.
import { expect, test } from 'vitest';
import { withSession } from '../../src/commands/session.js';
import { planUpgrades } from '../../src/commands/upgrade-jobs.js';
import { writeSide } from '../../src/config/upgrades.js';
import { runJobs } from '../../src/questions/question.js';
import { sharedCacheDir, temporaryDir, testSource } from '../helpers/environment.js';
import { writeTree } from '../helpers/tree.js';
import { git, repositoryOf } from '../helpers/upgrades.js';

async function resolveSides(cwd, from, to, dir = '.') {
  const options = { cwd, dirs: [dir], from, to: to && [to], cacheDir: sharedCacheDir, sources: [testSource] };
  const [record] = await withSession(options, (session) =>
    session.engine.answer(runJobs(planUpgrades(session, options)[0].map((job) => ({ ...job, downloadOnly: true })))),
  );
  const sides = record.sides.map(({ ref: _, ...versions }) => writeSide(versions)).join(' > ');
  return [record.trouble?.message ?? sides, ...(record.notes ?? [])].join('; ');
}

const core = (pin) => ({ 'main.tf': `terraform { required_version = "${pin}" }\n` });
const file = (version) => ({ '.terraform-version': version });
const pinned = (pin) => ({
  'main.tf': `terraform {\n required_providers { null = { source = "hashicorp/null", version = "${pin}" } }\n}\n`,
});
const lock = (version, host = 'registry.terraform.io', dir = '.') => ({
  [`${dir}/.terraform.lock.hcl`]: `provider "${host}/hashicorp/null" {\n  version = "${version}"\n}\n`,
});

test.each([
  ['required_version', core('1.5.7'), core('>= 1.5.7, <= 1.9.8'), '', 'terraform=1.5.7 > terraform=1.9.8'],
  [
    'a file before required_version',
    { ...core('>= 1.0'), ...file('v1.5.7\r\n') },
    {},
    '',
    'terraform=1.5.7 > terraform=1.5.7',
  ],
  ['a pattern', file('latest:^1\\.5'), file('1.9.8'), '', 'terraform=1.5.7 > terraform=1.9.8'],
  [
    'min-required',
    { ...core('>= 1.5.7'), ...file('min-required') },
    core('>= 1.9.8'),
    '',
    'terraform=1.5.7 > terraform=1.9.8',
  ],
  [
    '.tool-versions',
    { '.tool-versions': 'nodejs 22\nterraform 1.5.7 1.3.9 # why\n' },
    { '.tool-versions': 'opentofu 1.11.5\n' },
    '',
    'terraform=1.5.7 > tofu=1.11.5',
  ],
  [
    'the lock file, between two tools',
    { ...file('1.5.7'), '.opentofu-version': '1.11.5', ...lock('3.2.0') },
    lock('3.2.0', 'registry.opentofu.org'),
    '',
    'terraform=1.5.7 > tofu=1.11.5',
  ],
  ['a flag, where the file stays', file('1.5.7'), {}, 'terraform=1.9.8', 'terraform=1.9.8 > terraform=1.9.8'],
  ['the file, where it moves', file('1.3.9'), file('1.9.8'), 'terraform=1.5.7', 'terraform=1.5.7 > terraform=1.9.8'],
  [
    'a flag, where the pin still allows it',
    core('>= 1.0'),
    core('>= 1.3'),
    'terraform=1.5.7',
    'terraform=1.5.7 > terraform=1.5.7',
  ],
  [
    'the pin, where it now excludes it',
    core('>= 1.0'),
    core('1.9.8'),
    'terraform=1.5.7',
    'terraform=1.5.7 > terraform=1.9.8',
  ],
  [
    'required_version, where it excludes the file',
    { ...core('1.5.7'), ...file('1.5.7') },
    core('1.9.8'),
    '',
    'terraform=1.5.7 > terraform=1.9.8; .terraform-version in the working tree asks for 1.5.7, which required_version excludes, so 1.9.8 was run',
  ],
  [
    'nothing, for a file that makes no sense',
    file('1.5.7'),
    file('hunter2'),
    '',
    '.terraform-version in the working tree names no terraform release that tfmatrix can run. Name one with terraform=VERSION',
  ],
])('the release follows %s', async (_, old, now, named, expected) => {
  const cwd = repositoryOf({ 'main.tf': '', ...old }, now);
  expect(await resolveSides(cwd, ['ref=v1', named].filter(Boolean).join())).toBe(expected);
});

test('the nearest version file counts, also above the repository', async () => {
  const above = writeTree({ '.tool-versions': 'opentofu 1.11.5\nterraform 1.5.7\n' }, temporaryDir());
  const cwd = writeTree({ 'a/main.tf': '' }, `${above}/repository`);
  for (const words of ['init', 'add -A', 'commit -m first']) git(cwd, ...words.split(' '));
  git(writeTree({ 'a/.terraform-version': '1.9.8' }, cwd), 'add', '-A');
  expect(await resolveSides(cwd, 'ref=HEAD', undefined, 'a')).toBe('terraform=1.5.7 > terraform=1.9.8');
});

const locked = { ...pinned('>= 3.0'), ...lock('3.2.0') };

test.each([
  ['its lock file', locked, lock('3.2.3'), 'ref=v1', undefined, '3.2.0 3.2.3'],
  ['its pins, with no lock file', pinned('<= 3.2.0'), pinned('<= 3.2.3'), 'ref=v1', undefined, '3.2.0 3.2.3'],
  ['a flag, where the lock file stays', locked, {}, 'ref=v1,null=3.1.0', undefined, '3.1.0 3.1.0'],
  ['the lock file, where it moves', locked, lock('3.2.3'), 'ref=v1,null=3.1.0', undefined, '3.1.0 3.2.3'],
  ['the flag of its own side', locked, lock('3.2.3'), 'ref=v1', 'null=3.1.0', '3.2.0 3.1.0'],
  ['a pin that now excludes a flag', pinned('>= 3.0'), pinned('3.2.3'), 'ref=v1,null=3.1.0', undefined, '3.1.0 3.2.3'],
  ['the lock file, where nothing else moves', locked, {}, 'null=3.1.0', undefined, '3.1.0 3.2.0'],
  ['the side before, on another tool', locked, {}, 'ref=v1', 'tofu=1.9.1', '3.2.0 3.2.0'],
  [
    'its pins, where they refuse an untracked lock file',
    { ...pinned('3.2.0'), '.gitignore': '.terraform.lock.hcl' },
    { ...pinned('>= 3.2.3'), ...lock('3.2.3') },
    'ref=v1',
    undefined,
    '3.2.0 3.2.3',
  ],
])('a provider follows %s', async (_, old, now, from, to, expected) => {
  const sides = await resolveSides(repositoryOf(old, now), `${from},terraform=1.9.8`, to);
  expect([...sides.matchAll(/null=([\d.]+)/g)].map(([, version]) => version).join(' ')).toBe(expected);
});

test('an example keeps its old code, but not its old lock file, and the report says so', async () => {
  const example = (version) => ({
    'examples/a/main.tf': 'module "m" { source = "../.." }',
    ...lock(version, undefined, 'examples/a'),
  });
  const cwd = repositoryOf({ ...pinned('>= 3.0'), ...example('3.2.0') }, example('3.2.3'));
  expect(await resolveSides(cwd, 'ref=v1,terraform=1.9.8', undefined, 'examples/a')).toBe(
    'terraform=1.9.8,null=3.2.0 > terraform=1.9.8,null=3.2.3; examples holds examples or tests, so it keeps the code that it has at v1',
  );
});
