import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { UsageError } from '../../../../src/support/errors.js';
import { shellCommand } from '../../../../src/support/shell.js';
import { realProvider } from '../../../helpers/binaries.js';
import { temporaryDir } from '../../../helpers/environment.js';
import { writeTree } from '../../../helpers/tree.js';
import { openCell, rule, startHost } from './cell.js';

const aws = () => realProvider('aws', '2.70.0');

/** A binary that runs a shell script in the provider's place. */
function scripted(binary, script) {
  const path = join(writeTree({ provider: `#!/bin/sh\n${script}\n` }), 'provider');
  chmodSync(path, 0o755);
  return { ...binary, path };
}

test("mistakes fail with the real provider's messages", async () => {
  const module = `
    provider "aws" { regoin = "eu-west-1" }
    resource "aws_vpc" "misspelt" { cidr_block = "10.0.0.0/16", enable_dns_suport = true }
    resource "aws_subnet" "missing" { cidr_block = "10.0.0.0/24" }
    resource "aws_vpc" "bad" { cidr_block = "10.0.0.0/33" }
    resource "aws_nothing" "unknown" {}
    data "aws_ami" "unowned" {}`;
  const { host } = startHost();
  const first = await openCell(host, module, { aws: await aws() });
  const { stderr: providerErrors } = await first.run('validate -no-color');
  expect(providerErrors).toContain('invalid or unknown key: regoin');
  expect(providerErrors).not.toContain('"region"');
  const { run, session } = await openCell(host, module.replace(/provider.*/, ''), { aws: await aws() });
  const { exitCode, stderr } = await run('validate -no-color');
  expect(exitCode).toBe(1);
  expect(stderr).toContain('aws_vpc.misspelt: : invalid or unknown key: enable_dns_suport');
  expect(stderr).toContain('aws_subnet.missing: "vpc_id": required field is not set');
  expect(stderr).toMatch(/aws_vpc.bad: .*invalid CIDR address: 10.0.0.0\/33/);
  expect(stderr).toContain("Provider doesn't support resource: aws_nothing");
  expect(stderr).toContain('data.aws_ami.unowned: "owners": required field is not set');
  expect(session.faults()).toEqual([]);
});

const NETWORK = `
  data "aws_availability_zones" "all" {}
  data "aws_vpc" "main" { default = true }
  data "aws_kms_key" "key" { key_id = "alias/logs" }
  data "aws_iam_policy_document" "trust" {
    statement { actions = ["sts:AssumeRole"] }
  }
  resource "aws_subnet" "each" {
    count                   = "\${length(data.aws_availability_zones.all.names)}"
    vpc_id                  = "\${data.aws_vpc.main.id}"
    cidr_block              = "\${cidrsubnet(data.aws_vpc.main.cidr_block, 8, count.index)}"
    availability_zone       = "\${element(data.aws_availability_zones.all.names, count.index)}"
    map_public_ip_on_launch = "\${count.index == 0}"
    tags { Name = "n", "a.b/c" = "d" }
  }
  resource "aws_iam_role" "role" { assume_role_policy = "\${data.aws_iam_policy_document.trust.json}" }
  resource "aws_security_group" "web" {
    ingress { from_port = 80, to_port = 80, protocol = "tcp" }
    ingress { from_port = 22, to_port = 22, protocol = "tcp" }
  }
  resource "aws_db_instance" "db" {
    instance_class         = "db.t3.micro"
    password               = "hush"
    kms_key_id             = "\${data.aws_kms_key.key.arn}"
    vpc_security_group_ids = ["sg-2", "sg-1"]
    name                   = "\${aws_subnet.each.0.arn}"
  }`;

test('plans with data that real validators accept, and again from the cache alone', async () => {
  const cacheDir = temporaryDir();
  const rules = [rule('data', 'aws_vpc', { id: 'vpc-1' }, { default: true })];
  const { plan, session } = await openCell(startHost(cacheDir).host, NETWORK, { aws: await aws() }, rules);
  const cold = await plan();
  expect(cold.resources).toHaveLength(6);
  expect(cold.values).toMatchObject({
    'aws_subnet.each[2].vpc_id': 'vpc-1',
    'aws_subnet.each[2].cidr_block': '10.0.2.0/24',
    'aws_subnet.each[2].arn': 'unknown',
    'aws_subnet.each[2].tags["a.b/c"]': 'd',
    'aws_subnet.each[0].map_public_ip_on_launch': 'true',
    'aws_db_instance.db.kms_key_id': expect.stringMatching(/^arn:aws:kms:/),
    'aws_db_instance.db.password': 'sensitive',
    'aws_db_instance.db.vpc_security_group_ids[0]': 'sg-1',
    'aws_security_group.web.ingress': 'unknown',
  });
  expect([...session.sensitive.values()].flat()).toContain('password');
  const broken = scripted(await aws(), 'exit 1');
  expect(await (await openCell(startHost(cacheDir).host, NETWORK, { aws: broken }, rules)).plan()).toEqual(cold);
});

test('a misspelt attribute fails at plan, and a misspelt rule is a usage error', async () => {
  const { host } = startHost();
  const binaries = { random: await realProvider('random', '2.2.1') };
  const module =
    'resource "random_id" "a" { byte_length = 4 }\nresource "random_pet" "b" { prefix = "${random_id.a.hx}" }';
  await expect((await openCell(host, module, binaries)).plan()).rejects.toThrow("does not have attribute 'hx'");
  const opening = openCell(host, module, binaries, [rule('resource', 'random_id', { hexx: 'ff' })]);
  await expect(opening).rejects.toThrow(UsageError);
  await expect(opening).rejects.toThrow(/matrix.yml:3.*Did you mean "hex"/);
});

test('a provider from before GetSchema still validates and plans', async () => {
  const { host } = startHost();
  const binaries = { null: await realProvider('null', '1.0.0') };
  const module = 'resource "null_resource" "a" { triggers = { k = "v" } }';
  const { values } = await (await openCell(host, module, binaries)).plan();
  expect(values).toEqual({ 'null_resource.a.id': 'unknown', 'null_resource.a.triggers.k': 'v' });
  const misspelt = await openCell(host, module.replace('triggers', 'trigers'), binaries);
  await expect(misspelt.plan()).rejects.toThrow('invalid or unknown key: trigers');
});

test('a provider that cannot run is trouble before the session, and a fault within it', async () => {
  const [cacheDir, real] = [temporaryDir(), await realProvider('null', '2.1.2')];
  const [module, broken] = ['resource "null_resource" "a" {}', { null: scripted(real, 'exit 3') }];
  await expect(openCell(startHost(cacheDir).host, module, broken)).rejects.toMatchObject({ code: 'mock-fault' });
  await openCell(startHost(cacheDir).host, module, { null: real });
  const { run, session } = await openCell(startHost(cacheDir).host, module, broken);
  expect((await run('validate')).exitCode).toBe(1);
  expect(session.faults()).toContainEqual(expect.stringContaining('exit code 3'));
});

test('outlives a Terraform that is killed in mid-call, and a provider that dies', async () => {
  const [cacheDir, real, marks] = [temporaryDir(), await realProvider('null', '2.1.2'), temporaryDir()];
  const module = 'resource "null_resource" "a" {}';
  await openCell(startHost(cacheDir).host, module, { null: real });
  // It is started by the first forwarded call, and the first process never answers.
  const pidFile = join(marks, 'pid');
  const [pid, provider] = [shellCommand([pidFile]), shellCommand([real.path])];
  const stalled = scripted(
    real,
    `[ -e ${pid} ] && exec ${provider}\necho $$ > ${pid}.new; mv ${pid}.new ${pid}; exec sleep 60`,
  );
  const { run, plan } = await openCell(startHost(cacheDir).host, module, { null: stalled });
  const abort = new AbortController();
  const killed = run('validate', abort.signal);
  await vi.waitUntil(() => existsSync(pidFile), 60_000);
  abort.abort(new Error('killed'));
  await expect(killed).rejects.toThrow('killed');
  process.kill(Number(readFileSync(pidFile, 'utf8')), 'SIGKILL');
  expect((await plan()).resources).toEqual(['null_resource.a']);
});
