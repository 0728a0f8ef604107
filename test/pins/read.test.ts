import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { describeFolders, pinsOf } from '../../src/pins/read.js';
import { call, treeOf } from '../helpers/module-tree.js';
import { writeTree } from '../helpers/tree.js';

test("every literal pin is read, under its provider's type", async () => {
  const { root } = await treeOf({
    'main.tf': `terraform {
  required_version = 1.5
  required_providers {
    amazon = {
      source  = "hashicorp/aws"
      version = "~> 5.0"
    }
    tls    = ">= 3"
    random = { version = var.a }
    null   = { version = null }
  }
}
provider "amazon" {
  alias   = "eu"
  version = "< 6"
}`,
  });
  expect(pinsOf(root).map(({ kind, name, slot, constraint, line }) => [kind, name, slot, constraint, line])).toEqual([
    ['core', 'required_version', '', '1.5', 2],
    ['provider', 'aws', 'required_providers', '~> 5.0', 6],
    ['provider', 'tls', 'required_providers', '>= 3', 8],
    ['provider', 'aws', 'provider.eu', '< 6', 15],
  ]);
});

function fetcherOf(files) {
  const packageDir = writeTree(files);
  return { fetch: async () => ({ kind: 'fetched', version: null, packageDir, subdir: '' }) };
}

test('a mapped folder is described by its path, also where a fetched module calls it', async () => {
  const mapped = writeTree({
    'main.tf': call('a', './sub'),
    'sub/main.tf': 'terraform { required_version = ">= 1" }',
  });
  const tree = await treeOf(
    { 'main.tf': call('a', 'acme/fetched/aws') },
    { fetcher: fetcherOf({ 'main.tf': call('a', 'acme/net/aws') }), modules: { 'acme/net/aws': mapped } },
  );
  const dir = relative(tree.root.dir, mapped);
  expect(describeFolders(tree)).toMatchObject([
    { dir: '.', calls: [dir] },
    { dir, calls: [`${dir}/sub`], mappedFrom: 'acme/net/aws' },
    { dir: `${dir}/sub`, pins: [{ constraint: '>= 1', file: `${dir}/sub/main.tf` }] },
  ]);
});

test("a report holds the user's own folders, each call once, and no file's text", async () => {
  const pinned = 'terraform { required_version = ">= 1" }';
  const tree = await treeOf(
    { 'main.tf': call('a', './m') + call('b', './m') + call('c', 'acme/net/aws'), 'm/override.tofu': pinned },
    { fetcher: fetcherOf({ 'main.tf': pinned }) },
  );
  const pin = {
    kind: 'core',
    name: 'required_version',
    slot: '',
    constraint: '>= 1',
    file: 'm/override.tofu',
    line: 1,
  };
  expect(tree.folders).toHaveLength(3);
  expect(describeFolders(tree)).toEqual([
    { dir: '.', calls: ['m'], pins: [] },
    { dir: 'm', calls: [], pins: [{ ...pin, readBy: ['tofu'], override: true }] },
  ]);
});
