import fc from 'fast-check';
import { expect, test } from 'vitest';
import { blocksOf } from '../../src/hcl/query.js';
import { locateAddress } from '../../src/module/locate.js';
import { SecretFlow } from '../../src/module/secret-flow.js';
import { call, treeOf } from '../helpers/module-tree.js';
import { chains, writeChain } from '../helpers/secret-chains.js';

const VARIABLES = 'variable "s" { sensitive = true }\nvariable "open" {}\nvariable "unmarked" {}\n';

async function flowOf(files) {
  const tree = await treeOf({ 'variables.tf': VARIABLES, ...files });
  const flow = new SecretFlow(tree, {
    values: new Set(['hunter2']),
    readsSecretFile: (text) => text.includes('key.txt'),
    isSecretVariable: (name) => name === 'unmarked',
    sensitiveNamesOf: ({ labels }) => (labels[0] === 'acme_db' ? ['login'] : []),
  });
  const isMasked = (name) => {
    const { site } = locateAddress(tree, `null_resource.${name}`);
    return flow.reachesProvisioner(site, blocksOf(site.block, 'provisioner')[0], 'recorded');
  };
  return { flow, isMasked };
}

test('a secret is followed along any chain, and an ordinary value along the same chain is no secret', async () => {
  for (const chain of fc.sample(chains, { seed: 1, numRuns: 100 })) {
    const { isMasked } = await flowOf({
      ...writeChain(chain, 'a', 'var.open').files,
      ...writeChain(chain, 'b', 'var.s').files,
    });
    expect([chain, isMasked('a'), isMasked('b')]).toEqual([chain, false, true]);
  }
});

const AROUND = {
  'around.tf': `resource "acme_db" "a" { name = "x" }
resource "acme_vm" "a" {
  count = var.s == "" ? 0 : 1
  name  = "x"
  connection { password = var.s }
}
resource "acme_vm" "b" {
  disk { key = var.s }
}
resource "terraform_data" "a" { input = { a = var.s, b = 1 } }
ephemeral "acme_lease" "a" {}
locals { pässword = var.s }
${call('child', './child')}${call('unknown', 'acme/thing/null')}`,
  'child/main.tf': 'output "marked" {\n value = "x"\n sensitive = true\n}\noutput "plain" { value = "x" }',
};

test.each([
  ['nonsensitive(md5(var.s))', true],
  ['md5(var.unmarked)', true],
  ['md5(var . s)', true],
  ['local.pässword', true],
  ['md5(sensitive("x"))', true],
  ['md5("hunter2")', true],
  ['filemd5("key.txt")', true],
  ['acme_db.a.login', true],
  ['jsonencode(acme_db.a)', true],
  ['acme_vm.a[0].admin_password', true],
  ['acme_vm.b.disk[0].key', true],
  ['ephemeral.acme_lease.a.value', true],
  ['module.child.marked', true],
  ['module.unknown.anything', true],
  ['terraform_data.a.output.a', true],
  ['jsonencode(self)', true],
  ['terraform_data.a.output.b', false],
  ['self.id', false],
  ['acme_db.a.name', false],
  ['acme_vm.a[0].ip', false],
  ['module.child.plain', false],
  ['try(nonsensitive(var.open), var.open)', false],
  ['"cat /etc/local.conf data.json $LOGIN"', false],
])('whether a secret flows into the command %s: %s', async (command, expected) => {
  const { isMasked } = await flowOf({
    ...AROUND,
    'main.tf': `resource "null_resource" "a" {\ntriggers = { s = var.s }\nprovisioner "local-exec" {\ncommand = ${command}\nenvironment = { LOGIN = var.s }\n}\n}`,
  });
  expect(isMasked('a')).toBe(expected);
});

test.each([
  ['var.s', true],
  ['var.open', false],
])('a script that a resource writes from %s is masked: %s', async (value, expected) => {
  const { isMasked } = await flowOf({
    'main.tf': `resource "local_file" "a" {\nfilename = "a.sh"\ncontent = md5(${value})\n}
resource "null_resource" "a" {\nprovisioner "remote-exec" { script = "a.sh" }\n}
resource "null_resource" "b" {\nprovisioner "local-exec" { command = file(local_file.a.filename) }\n}`,
  });
  expect([isMasked('a'), isMasked('b')]).toEqual([expected, expected]);
});

test("a plan with Terraform's marks is masked further only where a mark gets lost", async () => {
  const { flow } = await flowOf({
    'main.tf': `resource "acme_vm" "a" {
  tags = { marked = md5(var.s), dropped = nonsensitive(md5(var.s)), plain = var.open }
  disk { key = md5(var.unmarked) }
}`,
  });
  const pathsWith = (hasMarks) => flow.secretPathsOf('acme_vm.a', hasMarks).map((path) => path.join('.'));
  expect(pathsWith(false)).toEqual(['tags.marked', 'tags.dropped', 'disk']);
  expect(pathsWith(true)).toEqual(['tags.dropped', 'disk']);
});

test.each([
  ['toset([nonsensitive(md5(var.s))])', true],
  ['{ for name in var.open : name => var.s }', false],
  ['{ a = var.unmarked }', false],
])('whether the keys of for_each = %s may be secret: %s', async (loop, expected) => {
  const { flow } = await flowOf({
    'main.tf': call('m', './m', `for_each = ${loop}`),
    'm/main.tf': 'resource "acme_vm" "a" {}',
  });
  expect(flow.reachesKeys('module.m.acme_vm.a')).toBe(expected);
});
