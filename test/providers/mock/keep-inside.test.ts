import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { keepInside } from '../../../src/providers/mock/keep-inside.js';
import { writeTree } from '../../helpers/tree.js';

test.each([
  ['a.zip', null],
  ['.terraform/tmp/a.zip', null],
  ['../../home/.kube/config', null],
  ['../new/folder/a.zip', null],
  ['TOP/user/a.zip', 'user/a.zip'],
  ['../../user/new/a.zip', 'user/new/a.zip'],
  ['link/a.zip', 'user/a.zip'],
  ['link/../a.zip', 'a.zip'],
  ['absent/../link/a.zip', 'user/a.zip'],
])('a write to %s leads out of the cell to %s', (written, outside) => {
  const top = writeTree({ 'w/m/main.tf': '', 'user/a.zip': '' });
  const [mirror, cwd] = [join(top, 'w'), join(top, 'w/m')];
  symlinkSync(join(top, 'user'), join(cwd, 'link'));
  const moved = keepInside({ mirror, cwd, home: join(top, 'home') }, ['path'], {
    path: written.replace('TOP', top),
    other: '/etc',
  });
  expect(moved).toEqual(outside ? { path: join(mirror, top, outside) } : {});
});

test.each([
  'more.tf',
  'a.auto.tfvars',
  'terraform.tfstate',
  '.terraform/modules/modules.json',
  '../../home/.terraformrc',
])('%s is never written, as Terraform would take it for its own', (path) => {
  const top = writeTree({ 'w/m/main.tf': '' });
  const cell = { mirror: join(top, 'w'), cwd: join(top, 'w/m'), home: join(top, 'home') };
  expect(keepInside(cell, ['path'], { path })).toBeNull();
});
