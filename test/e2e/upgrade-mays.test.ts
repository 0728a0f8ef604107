import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli } from '../helpers/cli.js';
import { projectDir } from '../helpers/environment.js';
import { copyFault } from '../helpers/faults.js';
import { slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';
import { outcomes, repositoryOf, upgrade } from '../helpers/upgrades.js';

const MODULE_MOVES = '. --from ref=v1,terraform=1.15.5,aws=5.100.0';
const AWS_MOVES = '. --from terraform=1.15.5,aws=5.100.0 --to aws=6.46.0';

/** A repository with a fault's old/ as v1, and its new/ in the working tree. */
const sidesOf = (name, files = ['main.tf']) =>
  repositoryOf(
    ...['old', 'new'].map((side) =>
      Object.fromEntries(
        files.map((file) => [file, readFileSync(join(projectDir, 'test/faults', name, side, file), 'utf8')]),
      ),
    ),
  );
const doubts = ({ report }) => report.upgrades[0].changes.map(({ doubt }) => doubt);

test('public-ip-off-called-clean', async () => {
  const run = await upgrade(sidesOf('public-ip-off-called-clean'), MODULE_MOVES);
  expect([run.code, ...outcomes(run)]).toEqual([
    3,
    'untested: faked-state; replace aws_instance.web associate_public_ip_address',
  ]);
  expect(run.text.replace(/\s+/g, ' ')).toMatch(
    /may replace aws_instance\.web, if its associate_public_ip_address is true today.*--state/,
  );
});

test('default-block-called-destroys', async () => {
  const run = await upgrade(sidesOf('default-block-called-destroys'), MODULE_MOVES);
  expect([run.code, ...doubts(run)]).toEqual([3, expect.stringContaining('encryption_configuration')]);
});

test.each(['', ' --state emulator.tfstate'])('hashed-user-data-called-destroys%s', async (more) => {
  const run = await upgrade(copyFault('hashed-user-data-called-destroys'), AWS_MOVES + more);
  expect([run.code, ...doubts(run)]).toEqual([3, expect.stringContaining('a real refresh sets its user_data')]);
});

test('module-adds-force-new-block', async () => {
  const run = await upgrade(sidesOf('module-adds-force-new-block', ['main.tf', 'versions.tf']), '. --from ref=v1');
  expect([run.code, ...outcomes(run), ...doubts(run)]).toEqual([
    1,
    'destroys; replace google_container_node_pool.this node_config',
    undefined,
  ]);
  expect(run.text).toContain('node_config[0].gcfs_config[0].enabled: null → false');
});

test('new-default-never-sticks', async () => {
  const words = '. --from terraform=1.15.5,google=4.12.0 --to google=4.13.0';
  const run = await upgrade(copyFault('new-default-never-sticks'), words);
  expect([run.code, ...outcomes(run)]).toEqual([0, 'clean']);
  expect(run.text).toContain('new default google_compute_router.this: bgp[0].keepalive_interval = 20');
});

/** The report of `run --apply`, on one line. */
async function apply(fault, provider) {
  const words = ['run', '.', '--terraform', '1.15.5', '--provider', provider, '--apply', '--no-probes', '--verbose'];
  const { code, text } = await cli(words, { cwd: copyFault(fault) });
  expect(code).toBe(0);
  return text.replace(/\s+/g, ' ');
}

test('destroy-refused-by-new-default', async () => {
  const words = '. --from terraform=1.15.5,google=5.42.0 --to google=6.49.2';
  const { code, report } = await upgrade(copyFault('destroy-refused-by-new-default'), words);
  expect([code, report.upgrades[0].newDefaults]).toEqual([
    0,
    [{ address: 'google_cloud_run_v2_service.this', attribute: 'deletion_protection', value: true }],
  ]);
  const text = await apply('destroy-refused-by-new-default', 'google=6.49.2');
  expect(text).toMatch(/Passed: \S+ applies with mocks on .*a real destroy may be refused/);
  expect(text).not.toContain('destroys');
});

test('replaced-on-every-apply-passes', async () => {
  expect(await apply('replaced-on-every-apply-passes', 'aws=5.100.0')).toMatch(
    /a real second plan may have changes.*Not tested: a real apply, refresh or delete/,
  );
});

test("a replacement shows no value that is in the user's state, or is built from it", async () => {
  const stored = (name, triggers) => ({
    mode: 'managed',
    type: 'null_resource',
    name,
    provider: 'provider["registry.terraform.io/hashicorp/null"]',
    instances: [{ schema_version: 0, attributes: { id: `CANARY-${name}`, triggers } }],
  });
  const resources = [stored('a', null), stored('written', { n: 'CANARY' }), stored('built', { n: 'CANARY' })];
  const cwd = writeTree({
    'state.json': JSON.stringify({ version: 4, terraform_version: '1.5.7', serial: 1, lineage: 'l', resources }),
    'main.tf': `resource "null_resource" "a" {}
      resource "null_resource" "written" { triggers = { n = "new" } }
      resource "null_resource" "built" { triggers = { n = base64encode(null_resource.a.id) } }`,
  });
  const { report } = await upgrade(cwd, '. --state state.json --to terraform=1.9.8');
  expect(report.upgrades[0].changes.map(({ address, values }) => [address, values])).toEqual([
    ['null_resource.built', undefined],
    ['null_resource.written', [{ attribute: 'triggers.n', after: 'new' }]],
  ]);
});

describe('a stored value', () => {
  const resource = (type, lines) => (more) => ({ 'main.tf': `resource "${type}" "a" {\n${lines}\n${more}\n}\n` });
  const instance = resource('aws_instance', 'ami = "ami-12c6146b"\ninstance_type = "t3.micro"');
  const launch = resource('aws_launch_configuration', 'image_id = "ami-12c6146b"\ninstance_type = "t3.micro"');
  const repository = resource('aws_ecr_repository', 'name = "images"');
  const volume = resource('aws_ebs_volume', 'availability_zone = "us-east-1a"\nsize = 1');
  const root = (more) => `root_block_device {\nvolume_size = 8\n${more}\n}`;
  const disk = (name, more = '') => `ebs_block_device {\ndevice_name = "${name}"\nvolume_size = 8\n${more}\n}\n`;
  const may = (name) => ['untested', expect.stringContaining(name)];

  for (const [name, old, now, expected] of [
    [
      'in a nested block is a may',
      instance(root('')),
      instance(root('encrypted = false')),
      may('root_block_device.encrypted'),
    ],
    [
      'in a set of blocks is a may',
      launch(disk('/dev/sdb') + disk('/dev/sdc')),
      launch(disk('/dev/sdb') + disk('/dev/sdc', 'encrypted = false')),
      may('ebs_block_device.encrypted'),
    ],
    [
      'that the module wrote is certain',
      volume('encrypted = false'),
      volume('encrypted = true'),
      ['destroys', undefined],
    ],
    [
      'that the old provider would not have kept is certain',
      repository(''),
      repository('encryption_configuration { encryption_type = "KMS" }'),
      ['destroys', undefined],
    ],
    [
      'that is ignored changes nothing',
      volume(''),
      volume('encrypted = true\nlifecycle { ignore_changes = [encrypted] }'),
      ['clean'],
    ],
  ])
    slowTest(name, async () => {
      const run = await upgrade(repositoryOf(old, now), MODULE_MOVES);
      expect([run.report.upgrades[0].status, ...doubts(run)]).toEqual(expected);
    });

  slowTest('that the old provider filled in is no change in a mocked plan', async () => {
    const sized = (size) =>
      resource('aws_instance', `ami = "ami-12c6146b"\ninstance_type = "${size}"`)('user_data = "a"');
    const { report } = await upgrade(repositoryOf(sized('t3.micro'), sized('t3.small')), MODULE_MOVES);
    expect(report.upgrades[0].changes.map(({ attributes }) => attributes)).toEqual([['instance_type']]);
  });

  slowTest(
    'under ignore_changes leaves the same code clean, although another resource sets that argument',
    async () => {
      const group = (name, more) => `resource "google_compute_region_instance_group_manager" "${name}" {
      name = "${name}"
      base_instance_name = "a"
      version { instance_template = "projects/p/global/instanceTemplates/t" }
      update_policy {
        type = "PROACTIVE"
        minimal_action = "REPLACE"
        max_surge_fixed = 0
      }
      ${more}
    }\n`;
      const cwd = writeTree({
        'main.tf': group('a', 'lifecycle { ignore_changes = [target_size] }') + group('b', 'target_size = 1'),
      });
      const run = await upgrade(cwd, '. --from terraform=1.9.8,google=6.49.2 --to terraform=1.15.5');
      expect(outcomes(run)).toEqual(['clean']);
    },
  );

  slowTest('that the new provider stops computing is a may, where the cloud may have given one', async () => {
    const cwd = writeTree({
      'main.tf': instance('')['main.tf'],
      'web.tf': 'resource "aws_instance" "templated" {\nlaunch_template { id = "lt-0123456789abcdef0" }\n}\n',
    });
    const run = await upgrade(cwd, AWS_MOVES);
    expect([...outcomes(run), ...doubts(run)]).toEqual([
      'changes; update aws_instance.templated user_data',
      expect.stringContaining('the new provider no longer keeps'),
    ]);
  });

  slowTest('is tried at a stop on the way, and stays mocked through its update', async () => {
    const tagged = 'tags = { a = "b" }';
    const atStop = repositoryOf(volume(''), volume('encrypted = false'), volume('encrypted = false'));
    const afterStop = repositoryOf(volume(''), volume(tagged), volume(`${tagged}\nencrypted = false`));
    for (const cwd of [atStop, afterStop])
      expect(doubts(await upgrade(cwd, `${MODULE_MOVES} --via ref=v2`))).toEqual(['if its encrypted is true today']);
  });
});
