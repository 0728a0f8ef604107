import { describe, expect, test } from 'vitest';
import { scanHcl } from '../../../../src/hcl/scan.js';
import { realProvider } from '../../../helpers/binaries.js';
import { planWith, requestFor, rule, startHost } from '../cell.js';

const aws = async () => ({ aws: await realProvider('aws', '5.100.0') });

const NETWORK = `
provider "aws" {}
data "aws_availability_zones" "all" {}
data "aws_caller_identity" "me" {}
data "aws_partition" "this" {}
data "aws_vpc" "main" { default = true }
data "aws_kms_key" "key" { key_id = "alias/app" }
data "aws_eks_cluster" "eks" { name = "app" }
data "aws_iam_policy_document" "assume" {
  statement { actions = ["sts:AssumeRole"] }
}
resource "aws_subnet" "zone" {
  count             = length(slice(data.aws_availability_zones.all.names, 0, 3))
  vpc_id            = data.aws_vpc.main.id
  availability_zone = data.aws_availability_zones.all.names[count.index]
  cidr_block        = cidrsubnet(data.aws_vpc.main.cidr_block, 8, count.index)
}
resource "aws_iam_role" "app" {
  assume_role_policy   = data.aws_iam_policy_document.assume.json
  permissions_boundary = "arn:\${data.aws_partition.this.partition}:iam::\${data.aws_caller_identity.me.account_id}:policy/x"
}
resource "aws_cloudwatch_log_group" "app" {
  name       = "app\${aws_iam_role.app.path}"
  kms_key_id = data.aws_kms_key.key.arn
  tags = {
    team = data.aws_vpc.main.tags["Team"]
    ca   = base64decode(data.aws_eks_cluster.eks.certificate_authority[0].data)
    disk = [for server in module.servers.all : server.root_block_device[0].volume_id][0]
  }
}
resource "aws_eip" "profiled" {
  for_each = { for index, server in module.servers.all : index => server if server.user_data_replace_on_change != null }
}
module "servers" { source = "./servers" }
`;
const SERVERS = `
resource "aws_instance" "web" {
  count         = 2
  ami           = "ami-0abc"
  instance_type = "t3.micro"
}
output "all" { value = aws_instance.web }
`;

describe('a real schema', () => {
  test('plans the same values on every release, with defaults and computed blocks unknown', async () => {
    const host = startHost();
    const subnets = [];
    for (const release of ['0.12.31', '0.13.7', '1.3.9', '1.15.5', 'tofu 1.11.5']) {
      const module = { 'main.tf': NETWORK, 'servers/main.tf': SERVERS };
      const { errors, faults, resources } = await planWith(host, release, module, await aws());
      expect({ release, errors, faults }).toEqual({ release, errors: '', faults: [] });
      expect(resources['aws_iam_role.app'].after_unknown).toMatchObject({ arn: true, path: true });
      expect(resources['aws_iam_role.app'].after.description).toBeNull();
      subnets.push(resources['aws_subnet.zone[2]'].after);
    }
    expect(subnets[0]).toMatchObject({ availability_zone: 'us-east-1c', cidr_block: '10.0.2.0/24' });
    expect(new Set(subnets.map((subnet) => subnet.vpc_id)).size).toBe(1);
  });

  test.each([
    ['resource "aws_vpc" "a" { cidr_blok = "10.0.0.0/16" }', 'Did you mean "cidr_block"?'],
    ['resource "aws_vpc" "a" { cidr_block = "10.0.0/16" }', 'invalid CIDR address'],
    ['resource "aws_subnet" "a" {}', 'The argument "vpc_id" is required'],
    ['resource "aws_subnett" "a" {}', 'Did you mean "aws_subnet"?'],
    ['provider "aws" { regoin = "x" }\nresource "aws_vpc" "a" {}', 'Did you mean "region"?'],
  ])('refuses %s', async (module, message) => {
    const { errors, faults } = await planWith(startHost(), '1.15.5', module, await aws());
    expect(errors).toContain(message);
    expect(faults).toEqual([]);
  });

  test('leaves the region to the environment where the provider calls it required', async () => {
    const providers = { aws: await realProvider('aws', '2.70.0') };
    const { errors, resources } = await planWith(startHost(), '0.12.31', 'resource "aws_eip" "a" {}', providers);
    expect([errors, Object.keys(resources)]).toEqual(['', ['aws_eip.a']]);
  });

  test.each(['1.15.5', 'tofu 1.11.5'])(
    'serves functions, ephemeral values, imports and moves on %s',
    async (release) => {
      const module = `
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}
ephemeral "aws_secretsmanager_random_password" "db" {}
resource "aws_ssm_parameter" "db" {
  name             = "db"
  type             = "SecureString"
  value_wo         = ephemeral.aws_secretsmanager_random_password.db.random_password
  value_wo_version = 1
}
resource "aws_vpc" "old" { cidr_block = "10.0.0.0/16" }
import {
  to = aws_vpc.old
  id = "vpc-123"
}
moved {
  from = aws_ssm_parameter.gone
  to   = aws_ssm_parameter.db
}
resource "aws_acm_certificate" "site" {
  domain_name       = "example.com"
  validation_method = "DNS"
}
resource "aws_eip" "each" {
  for_each = { for option in aws_acm_certificate.site.domain_validation_options : option.domain_name => option }
}
output "service" { value = provider::aws::arn_parse("arn:aws:iam::123456789012:role/x").service }
output "vpc" { value = aws_vpc.old.id }`;
      const { errors, faults, outputs, resources, session } = await planWith(startHost(), release, module, await aws());
      expect({ errors, faults, outputs }).toEqual({
        errors: '',
        faults: [],
        outputs: { service: 'iam', vpc: 'vpc-123' },
      });
      expect(resources['aws_ssm_parameter.db'].after.value_wo).toBeNull();
      expect(resources['aws_vpc.old'].importing).toEqual({ id: 'vpc-123' });
      expect(resources).toHaveProperty(['aws_eip.each["example.com"]']);
      expect([...session.sensitive.values()].flat()).toContain('value_wo');
    },
  );

  test('takes values from rules, and sees when they change', async () => {
    const module = `
data "aws_ssm_parameter" "port" { name = "/db/port" }
data "aws_ami" "base" { owners = ["self"] }
resource "aws_instance" "web" {
  ami           = data.aws_ami.base.id
  instance_type = "t3.micro"
}
output "port" { value = data.aws_ssm_parameter.port.insecure_value }
output "disk" { value = aws_instance.web.root_block_device[0].volume_size }
output "volume" { value = aws_instance.web.root_block_device[0].volume_id }
output "mapping" { value = one(data.aws_ami.base.block_device_mappings).device_name }
output "server" { value = [aws_instance.web.id, aws_instance.web.ami, aws_instance.web.key_name == null] }`;
    const rules = [
      rule('data.aws_ssm_parameter', { insecure_value: 1 }, { name: '/other' }),
      rule('data.aws_ssm_parameter', { insecure_value: 5432 }, { name: '/db/port' }),
      rule('data.aws_ami', { id: 'ami-0abc', block_device_mappings: [{ device_name: '/dev/sdz' }] }),
      rule('aws_instance', { id: 'i-1', ami: 'ami-ignored', key_name: null, root_block_device: { volume_size: '8' } }),
      rule('aws_instance', { id: 'i-2', no_such: 1, arn: ['misfit'] }, {}, null),
    ];
    const host = startHost();
    const { errors, faults, outputs } = await planWith(host, '1.3.9', module, await aws(), { rules });
    expect({ errors, faults }).toEqual({ errors: '', faults: [] });
    expect(outputs).toEqual({
      port: '5432',
      disk: 8,
      volume: '(unknown)',
      mapping: '/dev/sdz',
      server: ['i-1', 'ami-0abc', true],
    });

    const request = requestFor('1.3.9', [scanHcl('main.tf', module)], await aws());
    await host.open(request);
    await expect(host.open({ ...request, rules: [rule('data.aws_amii', {})] })).rejects.toMatchObject({
      name: 'UsageError',
      message: 'matrix.yml:7: the aws provider has no "data.aws_amii". Did you mean "data.aws_ami"?',
    });
  });

  test('fakes data sources that would reach outside', async () => {
    const module = `
data "external" "run" { program = ["/no/such/program"] }
data "http" "get" { url = "http://nowhere.invalid" }
data "tls_certificate" "site" { url = "https://nowhere.invalid" }
locals { result = data.external.run.result }
output "all" {
  value = [local.result.vpc_id, data.http.get.status_code, jsondecode(data.http.get.response_body), data.tls_certificate.site.certificates[0].sha1_fingerprint]
}`;
    const providers = {
      external: await realProvider('external', '2.4.0'),
      http: await realProvider('http', '3.6.0'),
      tls: await realProvider('tls', '4.3.0'),
    };
    const { errors, outputs } = await planWith(startHost(), '1.15.5', module, providers);
    expect(errors).toBe('');
    expect(outputs.all).toEqual([
      expect.stringMatching(/^vpc-/),
      200,
      expect.objectContaining({ vpc_id: expect.stringMatching(/^vpc-/) }),
      expect.stringMatching(/^[0-9a-f]{40}$/),
    ]);
  });
});

describe('protocol 6', () => {
  const module = `
provider "helm" {
  kubernetes = { host = "https://nowhere.invalid" }
}
resource "helm_release" "app" {
  name  = "app"
  chart = "app"
  set   = [{ name = "a", value = "b" }]
}
data "helm_template" "app" {
  name  = "app"
  chart = "app"
}
output "all" { value = { chart = helm_release.app.metadata.chart, notes = data.helm_template.app.notes } }`;
  const helm = async () => ({ helm: await realProvider('helm', '3.1.2') });

  test.each(['1.3.9', '1.15.5', 'tofu 1.11.5'])('plans nested attributes on %s', async (release) => {
    const rules = [rule('helm_release', { metadata: { chart: 'given' } })];
    const { errors, faults, resources, outputs, session } = await planWith(startHost(), release, module, await helm(), {
      rules,
    });
    expect({ errors, faults, protocol: session.endpoints[0].protocol }).toEqual({
      errors: '',
      faults: [],
      protocol: 6,
    });
    expect(resources['helm_release.app'].after.set).toEqual([{ name: 'a', value: 'b' }]);
    expect(outputs.all).toEqual({ chart: 'given', notes: expect.stringMatching(/^mock/) });
  });

  test('is refused for a release that lacks it', async () => {
    const host = startHost();
    await expect(planWith(host, '0.13.7', module, await helm())).rejects.toMatchObject({ code: 'protocol' });
    const { helm: binary } = await helm();
    expect([await host.speaks(binary, [5]), await host.speaks(binary, [5, 6])]).toEqual([false, true]);
  });
});
