import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findMisfit } from '../../../src/providers/mock/rules.js';
import { realProvider } from '../../helpers/binaries.js';
import { sharedCacheDir } from '../../helpers/environment.js';
import { planWith, rule, startHost } from './cell.js';
import { openCell, startHost as startLegacyHost } from './netrpc/cell.js';

const MODULE = `
data "aws_vpc" "a" { id = "vpc-0secret" }
data "aws_vpc" "b" { cidr_block = "10.9.0.0/16" }
data "aws_caller_identity" "me" {}
data "aws_eks_cluster" "eks" { name = "secret-cluster" }
data "aws_availability_zones" "all" {}
resource "aws_iam_role" "app" {
  name               = "secret-role"
  assume_role_policy = "{}"
}
output "account" { value = "\${data.aws_caller_identity.me.account_id}" }
output "team" { value = "\${data.aws_eks_cluster.eks.tags["Team"]}" }
output "owner" { value = "\${data.aws_eks_cluster.eks.tags["Owner"]}" }
output "name" { value = "\${data.aws_eks_cluster.eks.name}" }
output "ca" { value = "\${data.aws_eks_cluster.eks.certificate_authority.0.data}" }
output "zone" { value = "\${data.aws_availability_zones.all.names[0]}" }
output "vpcs" { value = "\${data.aws_vpc.a.arn} \${data.aws_vpc.b.arn}" }
output "role" { value = "\${aws_iam_role.app.arn}" }
output "role_id" { value = "\${aws_iam_role.app.unique_id}" }
`;

/** Each applies a module, and gives its outputs and the facts of its one provider. */
async function applyModern(module, providers, { release = '1.9.8', ...options } = {}) {
  const { errors, faults, session, state } = await planWith(startHost(), release, module, providers, {
    ...options,
    apply: true,
  });
  expect({ errors, faults }).toEqual({ errors: '', faults: [] });
  return { outputs: valuesOf(state.outputs), facts: session.facts()[0] };
}

async function applyLegacy(module, providers, { rules = [], seed = 0 } = {}) {
  const { dir, run, session } = await openCell(startLegacyHost(sharedCacheDir).host, module, providers, rules, seed);
  expect(await run('apply -auto-approve -no-color')).toMatchObject({ exitCode: 0, stderr: '' });
  const state = JSON.parse(readFileSync(join(dir, 'terraform.tfstate'), 'utf8'));
  return { outputs: valuesOf(state.modules[0].outputs), facts: session.facts()[0] };
}

const valuesOf = (outputs) => Object.fromEntries(Object.entries(outputs).map(([name, { value }]) => [name, value]));
const aws = async () => ({ aws: await realProvider('aws', '2.70.0') });

describe.each([
  ['gRPC, real schema', applyModern, aws],
  ['gRPC, inferred schema', applyModern, () => ({ aws: null })],
  ['net/rpc, real schema', applyLegacy, aws],
  ['net/rpc, inferred schema', applyLegacy, () => ({ aws: null })],
])('%s', (_, apply, providers) => {
  test('samples hold what we mocked and the module reads, and give the same outputs when pasted', async () => {
    const first = await apply(MODULE, await providers());
    const { samples } = first.facts;
    expect(Object.entries(samples).map(([label, some]) => `${label}: ${Object.keys(some).join(' ')}`)).toEqual([
      'aws_iam_role: arn unique_id',
      'data.aws_availability_zones: names',
      'data.aws_caller_identity: account_id',
      'data.aws_eks_cluster: certificate_authority tags',
      'data.aws_vpc: arn',
    ]);
    expect(JSON.stringify(samples)).not.toContain('secret');
    for (const { type, value } of Object.values(samples).flatMap(Object.values))
      expect(findMisfit(value, type, 'sample')).toBeUndefined();
    const vpcArn = samples['data.aws_vpc'].arn.value;
    expect(vpcArn).toMatch(/^arn:aws:ec2:us-east-1:123456789012:vpc\/vpc-[\da-f]{17}$/);

    const rules = Object.entries(samples).map(([label, some]) => rule(label, valuesOf(some)));
    const pasted = await apply(MODULE, await providers(), { rules });
    expect(pasted.outputs).toEqual({
      ...first.outputs,
      vpcs: `${vpcArn} ${vpcArn}`,
      role: expect.stringMatching(/^arn:aws:iam::123456789012:role\/mock\w+$/),
    });
    expect(pasted.facts.samples).toEqual({});
  });

  test('given keys join those that the module reads, in a data source and in a resource', async () => {
    const module = `${MODULE}output "role_tags" { value = "\${aws_iam_role.app.tags["A"]} \${aws_iam_role.app.tags["B"]}" }`;
    const rules = [
      rule('data.aws_eks_cluster', { tags: { Team: 'secret-team' } }),
      rule('aws_iam_role', { tags: { A: 'a' } }, {}, null),
    ];
    const { outputs, facts } = await apply(module, await providers(), { rules });
    expect(outputs).toMatchObject({ team: 'secret-team', role_tags: expect.stringMatching(/^a mock\w+$/) });
    expect(facts.samples['data.aws_eks_cluster'].tags.value).toEqual({ Owner: outputs.owner });
  });

  test('another seed gives other names and ids of the same shape', async () => {
    const usual = await apply(MODULE, await providers());
    const other = await apply(MODULE, await providers(), { seed: 7 });
    const names = Object.keys(usual.outputs);
    expect(names.filter((name) => usual.outputs[name] === other.outputs[name]).sort()).toEqual(['name', 'zone']);
    const shapesOf = ({ outputs }) => names.map((name) => outputs[name].replace(/[\w+=]/g, 'x'));
    expect(shapesOf(other)).toEqual(shapesOf(usual));
    expect(other.outputs.role).toBe(`arn:aws:iam::${other.outputs.account}:role/secret-role`);
  });
});

test('a seed gives the same data on every release', async () => {
  const results = [
    await applyLegacy(MODULE, await aws(), { seed: 7 }),
    await applyModern(MODULE, await aws(), { seed: 7, release: '0.13.7' }),
    await applyModern(MODULE, await aws(), { seed: 7, release: 'tofu 1.11.5' }),
  ];
  for (const { outputs } of results) expect(outputs).toEqual(results[0].outputs);
});

test('the types that fail validation are noted, on both wire formats', async () => {
  const module = `
resource "aws_vpc" "bad" { cidr_block = "bad" }
resource "aws_sqs_queue" "good" {}
data "aws_ami" "bad" {
  owners     = ["self"]
  name_regex = "("
}`;
  const modern = await planWith(startHost(), '1.9.8', module, await aws());
  const legacy = await openCell(startLegacyHost(sharedCacheDir).host, module, await aws());
  await legacy.run('validate');
  for (const { session } of [modern, legacy])
    expect(session.facts()[0]).toMatchObject({ rejected: ['aws_vpc', 'data.aws_ami'], refused: [] });
});
