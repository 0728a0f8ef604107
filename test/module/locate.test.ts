import { expect, test } from 'vitest';
import {
  argumentsInRepeatedBlocks,
  argumentsNamedIn,
  blocksAround,
  findDeclaration,
  locateAddress,
  siteAt,
} from '../../src/module/locate.js';
import { treeOf } from '../helpers/module-tree.js';

const load = () =>
  treeOf({
    'main.tf': `resource "t" "a" {
  name = 1
  rule {
    port = 2
  }
}

data "t" "a" {}
variable "a" {}
locals {
  a = 1
}
module "m" { source = "./m" }
provider "t" {}
check "c" {
  data "t" "scoped" {}
}`,
    'm/main.tf': '\nresource "t" "a" {}\noutput "o" { value = 1 }',
  });

test.each([
  ['t.a["x.y"]', 'main.tf:1'],
  ['data.t.a', 'main.tf:8'],
  ['var.a', 'main.tf:9'],
  ['local.a', 'main.tf:11'],
  ['module.m', 'main.tf:13'],
  ['provider.t', 'main.tf:14'],
  ['data.t.scoped', 'main.tf:16'],
  ['module.m[0].t.a[1]', 'm/main.tf:2'],
  ['module.m.output.o', 'm/main.tf:3'],
  ['module.other.t.a', undefined],
  ['t.b', undefined],
  ['constructor.a', undefined],
])('%s is at %s', async (address, place) => {
  const found = locateAddress(await load(), address);
  expect(found && `${found.site.file.path}:${found.line}`).toBe(place);
});

test('a line belongs to the block that spans it, in its own file', async () => {
  const tree = await load();
  expect([1, 6, 7, 8].map((line) => siteAt(tree, 'main.tf', line)?.block.type)).toEqual([
    'resource',
    'resource',
    undefined,
    'data',
  ]);
  expect([siteAt(tree, 'm/main.tf', 2).folder.label, siteAt(tree, 'absent.tf', 1)]).toEqual(['m', undefined]);
  expect(blocksAround(tree.root.files[0].blocks[0], 4).map(({ type }) => type)).toEqual(['resource', 'rule']);
});

test('the steps after a declaration are handed back', async () => {
  const { root } = await load();
  const rests = ['t.a.id', 'data.t.a.id', 'var.a.id'].map((text) => findDeclaration(root, text.split('.')).rest);
  expect(rests).toEqual([['id'], ['id'], ['id']]);
});

test.each([
  ['"name" is too long', ['name']],
  ['expected rule.0.port to be in the range', ['port']],
  ['the name of the port is wrong', []],
])('%s names %j', async (message, names) => {
  const [block] = (await load()).root.files[0].blocks;
  expect(argumentsNamedIn(block, message).map(({ name }) => name)).toEqual(names);
});

test("an error in a repeated block may be about the same argument of the others, and not of another type's", async () => {
  const tree = await treeOf({
    'main.tf': `resource "t" "a" {
  port { protocol = var.a }
  dynamic "port" {
    content { protocol = var.b }
  }
  probe { protocol = var.c }
  port { protocol = "TCP" }
}`,
  });
  const { block } = siteAt(tree, tree.root.files[0].path, 7);
  const found = argumentsInRepeatedBlocks(block, 7, 'expected port.0.protocol to be one of ["TCP"], got a');
  expect(found.map(({ line }) => line)).toEqual([2, 4]);
});
