import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fakeValue } from '../../../../src/providers/mock/values/fake-value.js';
import { seedOf } from '../../../../src/providers/mock/values/seed.js';
import { decodeValue, encodeValue, fromJson, toJson } from '../../../../src/support/wire/cty-msgpack.js';

function fake(subject, type = 'string', more = {}) {
  const [owner, ...path] = subject.split('.');
  return fakeValue({ owner, name: path.join('.'), type, seed: 's', ...more });
}

test.each([
  ['aws_iam_role.arn', /^arn:aws:iam::\d{12}:role\/mock\w+$/],
  ['aws_kms_key.arn', /^arn:aws:kms:us-east-1:\d{12}:key\/[\da-f-]{36}$/],
  ['aws_glue_crawler.arn', /^arn:aws:glue:us-east-1:\d{12}:crawler\//],
  ['aws_caller_identity.account_id', /^\d{12}$/],
  ['aws_partition.dns_suffix', /^amazonaws\.com$/],
  ['aws_ami.id', /^ami-[\da-f]{17}$/],
  ['aws_subnet.cidr_block', /^10\.0\.0\.0\/20$/],
  ['var.vpc_id', /^vpc-[\da-f]{17}$/],
  ['var.adminEmail', /@example\.com$/],
  ['var.ssh_public_key', /^ssh-rsa AAAAB3NzaC1yc2E/],
  ['google_compute_subnetwork.self_link', /^https:.*\/projects\/mock-project\/regions\/us-central1\/subnetworks\//],
  ['google_project.number', /^\d+$/],
  ['azurerm_client_config.object_id', /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/],
  ['azurerm_subnet.id', /^\/subscriptions\/[\d-]{36}\/resourceGroups\/.*\/virtualNetworks\/.*\/subnets\/mock/],
])('%s is believable', (subject, pattern) => {
  expect(fake(subject)).toMatch(pattern);
});

test("a variable takes after the module's cloud", () => {
  const regions = ['aws', 'google-beta', 'azurerm'].map((name) => fake('var.region', 'string', { providers: [name] }));
  expect(regions).toEqual(['us-east-1', 'us-central1', 'eastus']);
});

test.each(['aws_ebs_volume', 'aws_instance.root_block_device'])('the type and speeds of %s go together', (volume) => {
  const values = [
    fake(`${volume}.volume_type`),
    fake(`${volume}.iops`, 'number'),
    fake(`${volume}.throughput`, 'number'),
  ];
  expect(values).toEqual(['gp3', 3000, 125]);
});

test('lists hold distinct elements of the right kind', () => {
  expect(fake('aws_availability_zones.names', ['list', 'string'])).toEqual(['us-east-1a', 'us-east-1b', 'us-east-1c']);
  const subnets = fake('var.private_subnet_ids', 'dynamic');
  expect(new Set(subnets.filter((id) => id.startsWith('subnet-'))).size).toBe(3);
});

test('DNS lookups give addresses', () => {
  expect(fake('dns_a_record_set.addrs', ['list', 'string'])).toEqual(['203.0.113.1', '203.0.113.2', '203.0.113.3']);
  expect(fake('dns_aaaa_record_set.addrs', ['list', 'string'])[0]).toBe('2001:db8::1');
});

test('the seed decides ids, and does not depend on how a release spells the arguments', () => {
  expect(fake('aws_vpc.id')).toBe(fake('aws_vpc.id'));
  expect(fake('aws_vpc.id', 'string', { seed: 't' })).not.toBe(fake('aws_vpc.id'));
  expect(seedOf({ tags: [{ a: 'x' }], port: '80', on: '1' })).toBe(
    seedOf({ on: true, port: 80, tags: { a: 'x' }, id: null }),
  );
});

test('a fake of any type fits that type and survives the wire', () => {
  const name = fc.constantFrom('id', 'arn', 'names', 'tags', 'port', 'enabled', 'cidr_blocks', 'policy');
  const { type } = fc.letrec((tie) => ({
    type: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('string', 'number', 'bool', 'dynamic'),
      fc.tuple(fc.constantFrom('list', 'set', 'map'), tie('type')),
      fc.tuple(fc.constant('tuple'), fc.array(tie('type'), { maxLength: 2 })),
      fc.tuple(fc.constant('object'), fc.dictionary(name, tie('type'), { maxKeys: 3 })),
    ),
  }));
  fc.assert(
    fc.property(name, type, (word, shape) => {
      const value = fake(`aws_thing.${word}`, shape);
      expect(toJson(decodeValue(encodeValue(fromJson(value, shape))))).toEqual(value);
    }),
  );
});
