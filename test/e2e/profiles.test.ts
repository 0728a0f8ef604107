import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, cliJson, firstError, verdicts } from '../helpers/cli.js';
import { projectDir } from '../helpers/environment.js';
import { copyFault } from '../helpers/faults.js';
import { hasSandbox } from '../helpers/isolated.js';
import { slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';
import { outcomes, repositoryOf, upgrade } from '../helpers/upgrades.js';

const readFault = (path) => readFileSync(join(projectDir, 'test/faults', path), 'utf8');
const run = (cwd, words) => cliJson(['run', ...words.split(' '), '--no-probes'], { cwd });

test('github-owner-lookup: the lookup is answered, and an error after a refused one is never blamed', async () => {
  const cwd = copyFault('github-owner-lookup');
  const flags = '--terraform 1.15.5 --provider github=5.45.0';
  const [cell] = (await run(cwd, `m ${flags}`)).report.cells;
  expect([cell.status, cell.providers.github.plan]).toEqual(['pass', 'real']);

  // Given a token and no owner, this version stops at a lookup that our trap refuses, as 6.13.0 did with an owner.
  const main = readFileSync(join(cwd, 'm/main.tf'), 'utf8').replace('owner = "example-org"', 'token = "mock"');
  writeTree(
    { 'm/main.tf': main, 'matrix.yml': 'scenarios: [m]\nproviders:\n  github: { profile: { keep: token } }\n' },
    cwd,
  );
  const { report } = await run(cwd, flags);
  expect([report.cells[0].status, report.cells[0].blame]).toEqual(['pass', undefined]);
  expect(report.cells[0].providers.github).toMatchObject({
    plan: 'faked',
    profileError: expect.stringMatching(/^it calls the network, and then says "GET http:..\{trap\}.* 400/),
  });
});

test('azurerm-5-refuses-profile: in its 5.0 mode the real provider plans, and refuses the module', async () => {
  const { report } = await run(copyFault('azurerm-5-refuses-profile'), '--config as-5.yml');
  expect(Object.values(verdicts(report))).toEqual(['fail at plan']);
  expect(firstError(report.cells[0]).summary).toContain('`access_tier` is only available');
});

test('a mocked plan is no pass beside a version that refuses it, and every format says so first', async () => {
  const cwd = writeTree({
    'main.tf': 'resource "aws_ebs_volume" "a" {\navailability_zone = "a"\nsize = 1\ntype = "gp2"\niops = 100\n}\n',
    'matrix.yml': 'providers:\n  aws:\n    profile: { versions: { ">= 4": { settings: { max_retries: lots } } } }\n',
  });
  const formats = ['--json', 'r.json', '--markdown', 'r.md', '--html', 'r.html', '--junit', 'r.xml'];
  const flags = ['--terraform', '1.9.8', '--provider', 'aws=3.74.1,4.67.0', '--no-probes', '--no-cache'];
  const { stdout } = await cli(['run', ...flags, ...formats], { cwd });
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  const report = JSON.parse(read('r.json'));
  expect(Object.values(verdicts(report))).toEqual(['fail at plan', 'untested: faked-plan']);
  expect(report.findings.map(({ kind }) => kind)).not.toContain('too-loose');
  const said = 'aws 4.67.0 could not be configured';
  expect(stdout.split('\n', 5).join()).toContain(said);
  expect(read('r.md').split('\n', 3).join()).toContain(said);
  expect(read('r.html').split('<main>')[1].split('</section>')[0]).toContain(said);
  expect(read('r.xml').split('</testsuite>')[0]).toContain(said);
  const annotated = await cli(['report', 'r.json'], { cwd, env: { GITHUB_ACTIONS: 'true' } });
  expect(annotated.text).toContain(`::warning title=tfmatrix%3A A provider could not be configured::${said}`);
});

const withSettings = (settings) =>
  writeTree({
    'main.tf': 'resource "kubernetes_namespace" "a" {\nmetadata { name = "a" }\n}\n',
    'matrix.yml': `providers:\n  kubernetes: { profile: { settings: ${settings} } }\n`,
  });

test("a misspelt name under a profile's settings is a config error", async () => {
  const flags = ['run', '--terraform', '1.9.8', '--provider', 'kubernetes=3.1.0'];
  const { code, text } = await cli(flags, { cwd: withSettings('{ insecrue: true }') });
  expect(code).toBe(2);
  expect(text).toContain('profile: the kubernetes provider has no setting "insecrue". Did you mean "insecure"?');
});

slowTest('a setting that only some versions have is no error', async () => {
  const cwd = withSettings('{ load_config_file: false }');
  const { code, report } = await run(cwd, '--terraform 1.9.8 --provider kubernetes=1.11.1,3.1.0');
  expect([code, report.notices]).toEqual([0, []]);
});

const AWS_5_TO_6 = '--from terraform=1.15.5,aws=5.100.0 --to aws=6.46.0';

test('dynamodb-upgrade-untested: a table, a Kinesis stream and a state machine get real plans', async () => {
  const more = `resource "aws_kinesis_stream" "a" {
      name        = "a"
      shard_count = 1
    }
    resource "aws_sfn_state_machine" "a" {
      name       = "a"
      role_arn   = "arn:aws:iam::123456789012:role/a"
      definition = jsonencode({ StartAt = "a", States = { a = { Type = "Succeed" } } })
    }`;
  const cwd = writeTree({ 'more.tf': more }, copyFault('dynamodb-upgrade-untested'));
  const result = await upgrade(cwd, `. ${AWS_5_TO_6}`);
  expect([outcomes(result), result.report.notices]).toEqual([['clean'], []]);
});

slowTest.each(['4.47.0', '6.46.0'])('on aws %s, only a new engine version may replace a domain', async (aws) => {
  const domains = (name, version, tag) => ({
    'main.tf': `resource "aws_opensearch_domain" "a" {
        domain_name    = "${name}"
        engine_version = "OpenSearch_${version}"
      }
      resource "aws_elasticsearch_domain" "a" {
        domain_name = "logs"
        tags        = { a = "${tag}" }
      }`,
  });
  const after = async (files) =>
    outcomes(
      await upgrade(repositoryOf(domains('one', '1.3', 'a'), files), `. --from ref=v1,terraform=1.9.8,aws=${aws}`),
    );
  expect(await after(domains('one', '1.3', 'b'))).toEqual(['changes; update aws_elasticsearch_domain.a tags tags_all']);
  expect(await after(domains('one', '2.3', 'a'))).toEqual([
    'untested: faked-plan; replace aws_opensearch_domain.a engine_version',
  ]);
  expect(await after(domains('two', '2.3', 'a'))).toEqual([expect.stringMatching(/^destroys; replace .* domain_name/)]);
});

test('unprofiled-replace: a changed type is never called an update', async () => {
  const files = (type) => ({ 'main.tf': readFault('unprofiled-replace/main.tf').replace('"kv"', `"${type}"`) });
  const cwd = repositoryOf(files('kv'), files('transit'));
  const flags = '. --from ref=v1,terraform=1.9.8';
  const mocked = await upgrade(cwd, `${flags} --sandbox off`);
  expect([outcomes(mocked), mocked.code]).toEqual([['untested: faked-plan; replace vault_mount.secrets type'], 3]);
  if (hasSandbox) expect(outcomes(await upgrade(cwd, flags))).toEqual(['destroys; replace vault_mount.secrets type']);
});

test("helm-state-too-old: the provider's refusal of a state is a failure, although its plan is mocked", async () => {
  const result = await upgrade(copyFault('helm-state-too-old'), '. --from terraform=1.9.8,helm=2.8.0 --to helm=3.1.2');
  expect(outcomes(result)).toEqual(['fail at plan']);
  expect(firstError(result.report.upgrades[0]).summary).toBe('Unable to Upgrade Resource State');
});

slowTest.each([
  ['2.8.0', '--state deployed.tfstate.json', 'fail at plan'],
  ['2.8.0', '--provider-mode helm=faked', 'fail at plan'],
  // Its upgrader refuses our empty `metadata`, which says nothing of the module.
  ['2.17.0', '--provider-mode helm=mock', 'untested: faked-state'],
])('a release of helm %s, with %s, moves to 3.1.2: %s', async (from, flag, outcome) => {
  const flags = `. --from terraform=1.9.8,helm=${from} --to helm=3.1.2 ${flag}`;
  expect(outcomes(await upgrade(copyFault('helm-state-too-old'), flags))[0].split(';')[0]).toBe(outcome);
});

const release = (name, version, more = '') =>
  `resource "helm_release" "${name}" {\nname = "${name}"\nchart = "a"\nversion = "${version}"\n${more}\n}\n`;

/** Each release gets one kind of edit. */
async function upgradeReleases(helm) {
  const apps = 'namespace = "apps"';
  const before = [
    release('bump', 1),
    release('name', 1),
    release('out', 1, apps),
    release('same', 1),
    release('wait', 1, 'wait = false'),
  ];
  const after = [
    release('bump', 2),
    release('name', 1).replace('name = "name"', 'name = "other"'),
    release('out', 1),
    release('same', 1, 'namespace = "default"'),
    release('wait', 1),
  ];
  const cwd = repositoryOf({ 'main.tf': before.join('') }, { 'main.tf': after.join('') });
  expect(outcomes(await upgrade(cwd, `. --from ref=v1,terraform=1.9.8,helm=${helm}`))[0].split('; ')).toEqual([
    'destroys',
    'replace helm_release.name name',
    'replace helm_release.out namespace',
    'update helm_release.bump version',
    'update helm_release.wait wait',
  ]);
}

test('a chart bump is an update, and another name or namespace is a replacement', () => upgradeReleases('3.1.2'));
slowTest('the same holds on the old SDK', () => upgradeReleases('2.17.0'));

slowTest.each([
  ['name = "a"', 'name = "b"', 'destroys'],
  ['a = "1"', 'a = "2"', 'untested: faked-plan'],
])('a Kubernetes manifest with %s, and then %s: %s', async (old, now, status) => {
  const main = `resource "kubernetes_manifest" "a" {
    manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "a" }, data = { a = "1" } }\n}\n`;
  const cwd = repositoryOf({ 'main.tf': main }, { 'main.tf': main.replace(old, now) });
  const result = await upgrade(cwd, '. --from ref=v1,terraform=1.9.8,kubernetes=3.1.0');
  expect(outcomes(result)).toEqual([`${status}; replace kubernetes_manifest.a manifest`]);
});

slowTest.each(['0.11.14', '1.9.8'])("a user's list of replacing arguments counts on %s", async (terraform) => {
  const topics = (name, shown, more) => ({
    'matrix.yml': 'providers:\n  aws: { profile: { network: aws_sns_topic, replaces: { aws_sns_topic: name } } }\n',
    'main.tf': `resource "aws_sns_topic" "a" { name = "${name}" }
      resource "aws_sns_topic" "b" { display_name = "${shown}" }
      resource "aws_sns_topic" "c" { ${more} }`,
  });
  const cwd = repositoryOf(topics('a', 'a', 'delivery_policy = "{}"'), topics('b', 'b', ''));
  expect(outcomes(await upgrade(cwd, `--from ref=v1,terraform=${terraform},aws=2.70.0`))).toEqual([
    // A plan of 0.11 gives no value for a removed argument, so it is not named.
    `destroys; replace aws_sns_topic.a name; update aws_sns_topic.b display_name; update aws_sns_topic.c${terraform === '0.11.14' ? '' : ' delivery_policy'}`,
  ]);
});

test('a provider with no profile plans only in the sandbox, and never fails for its empty settings', async ({
  skip,
}) => {
  skip(!hasSandbox, 'needs bubblewrap');
  const planOf = async (more, flags = '') => {
    const cwd = writeTree({ 'more.tf': more }, copyFault('unprofiled-replace'));
    const [{ status, providers }] = (await run(cwd, `. --terraform 1.9.8${flags}`)).report.cells;
    return [status, providers.vault.plan];
  };
  expect(await planOf('')).toEqual(['pass', 'real']);
  expect(await planOf('', ' --sandbox off')).toEqual(['pass', 'faked']);
  // The real plan makes this false, where a mocked one leaves it unknown.
  const readsDefault = 'output "a" { value = { true = 1 }[tostring(vault_mount.secrets.external_entropy_access)] }';
  expect(await planOf(readsDefault)).toEqual(['pass', 'faked']);
});

slowTest.each(['0.12.31', '1.15.5'])('under ignore_changes, a mocked plan shows no edit on %s', async (terraform) => {
  const topics = (policy) => ({
    'main.tf': ['all', '[policy]']
      .map(
        (ignored, index) => `resource "aws_sns_topic" "t${index}" {
      policy = ${policy}
      lifecycle { ignore_changes = ${ignored} }
    }\n`,
      )
      .join(''),
  });
  const flags = `. --from ref=v1,terraform=${terraform},aws=3.74.1 --provider-mode aws=faked`;
  expect(outcomes(await upgrade(repositoryOf(topics('null'), topics('"{}"')), flags))).toEqual(['clean']);
});
