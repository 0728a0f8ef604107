import { expect, test } from 'vitest';
import { UNREAD } from '../../../../src/providers/mock/usage.js';
import { AWS_OBJECTS } from '../../../../src/providers/mock/values/aws-objects.js';
import { createValue, sampleValue } from '../../../../src/providers/mock/values/created.js';
import { isCertain } from '../../../../src/providers/mock/values/identifiers.js';
import { mockData, sampleData } from '../../../../src/providers/mock/values/mock-data.js';

const creationOf = (type, known, more) => ({
  type,
  known,
  usage: UNREAD,
  settings: { region: 'eu-west-1' },
  seed: 's',
  runSeed: 0,
  isLegacy: true,
  ...more,
});
const created = (type, name, known = {}, more = {}) => createValue(creationOf(type, known, more), [name], 'string');

const blockWith = (...names) => ({
  attributes: Object.fromEntries(names.map((name) => [name, { type: 'string', computed: true }])),
  blocks: {},
});

test.each([
  ['aws_kms_key', 'key_id', /^[\da-f-]{36}$/],
  ['aws_route53_zone', 'zone_id', /^Z[\dA-F]{13}$/],
  ['aws_eip', 'allocation_id', /^eipalloc-[\da-f]{17}$/],
  ['aws_iam_role', 'name', /^mock/],
  ['aws_s3_bucket', 'bucket', /^mock/],
  ['aws_lb', 'arn', /^arn:aws:elasticloadbalancing:eu-west-1:\d{12}:loadbalancer\/app\/mock\w+\/[\da-f]{16}$/],
  ['aws_sqs_queue', 'url', /^https:\/\/sqs\.eu-west-1\.amazonaws\.com\/\d{12}\/mock/],
  ['aws_db_instance', 'resource_id', /^db-/],
  ['google_service_account', 'name', /^projects\/mock-project\/serviceAccounts\/.*@mock-project\./],
])('the id of %s is its %s, though the module reads neither', (type, name, shape) => {
  expect(created(type, name)).toMatch(shape);
  expect(created(type, 'id')).toBe(created(type, name));
  expect(created(type, 'id', {}, { seed: 't' })).not.toBe(created(type, 'id'));
});

test.each([
  ['aws_iam_role', { name: 'app', path: '/team/' }, 'arn:aws:iam::123456789012:role/team/app'],
  ['aws_ssm_parameter', { name: '/db/port' }, 'arn:aws:ssm:eu-west-1:123456789012:parameter/db/port'],
  ['aws_cloudwatch_log_group', { name: '/app' }, 'arn:aws:logs:eu-west-1:123456789012:log-group:/app'],
  ['aws_sns_topic', { name: 'us-east-1-$&', region: 'eu-north-1' }, 'arn:aws:sns:eu-north-1:123456789012:us-east-1-$&'],
  ['aws_subnet', { id: 'subnet-1' }, 'arn:aws:ec2:eu-west-1:123456789012:subnet/subnet-1'],
])("the ARN of %s quotes the module's arguments as they are, and its sample quotes none", (type, known, arn) => {
  expect(created(type, 'arn', known)).toBe(arn);
  expect(sampleValue(creationOf(type, known), ['arn'], 'string')).not.toContain(Object.values(known)[0]);
});

test('a value that a rule gives is also that of its other name', () => {
  expect(created('aws_route53_zone', 'zone_id', { id: 'Z1' })).toBe('Z1');
  expect(created('aws_route53_zone', 'id', { zone_id: 'Z1' })).toBe('Z1');
});

test("a database's id is its identifier before aws 5.0 only", () => {
  const idWith = (block) => created('aws_db_instance', 'id', { identifier: 'main' }, { block });
  expect(idWith(blockWith('name'))).toBe('main');
  expect(idWith(blockWith())).toMatch(/^db-/);
});

test('a stored value is certain only where the cloud has no other', () => {
  const hasName = (argument) => argument === 'name';
  expect(isCertain('aws_eip', 'domain', hasName)).toBe(true);
  expect(isCertain('aws_sns_topic', 'name_prefix', hasName)).toBe(true);
  expect(isCertain('aws_sns_topic', 'name_prefix', () => false)).toBe(false);
  expect(isCertain('aws_instance', 'user_data', hasName)).toBe(true);
  expect(isCertain('aws_instance', 'user_data', (name) => name === 'launch_template')).toBe(false);
  expect(isCertain('aws_ebs_volume', 'type', hasName)).toBe(false);
});

test('every template of a plainly named type resolves whole', () => {
  const rows = AWS_OBJECTS.filter(([type]) => /^\w+$/.test(type));
  expect(rows.length).toBeGreaterThan(50);
  for (const [type, attributes] of rows)
    for (const name of Object.keys(attributes)) expect(created(type, name), `${type}.${name}`).toMatch(/^[^<>{}]+$/);
});

test("a data source's attributes agree with its arguments, which its sample does not quote", () => {
  const request = (type, config, ...names) => ({
    ...creationOf(type),
    block: blockWith(...names, ...Object.keys(config)),
    config,
    given: {},
  });
  const zone = mockData(request('aws_route53_zone', { name: 'example.com' }, 'id', 'zone_id'));
  expect(zone.id).toBe(zone.zone_id);
  const role = request('aws_iam_role', { name: 'hunter2' }, 'id', 'arn');
  expect(mockData(role)).toMatchObject({ id: 'hunter2', arn: 'arn:aws:iam::123456789012:role/hunter2' });
  expect(JSON.stringify(sampleData(role))).not.toContain('hunter2');
  expect(mockData(request('aws_kms_key', { key_id: 'alias/a' }, 'id')).id).toMatch(/^[\da-f-]{36}$/);
});
