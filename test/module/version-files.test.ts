import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findVersionRequests } from '../../src/module/version-files.js';
import { writeTree } from '../helpers/tree.js';

test.each([
  [{ '.terraform-version': '\uFEFF# why\r\n1.5.7 \r\n' }, ['terraform 1.5.7']],
  [{ '.terraform-version': Buffer.from('\uFEFF1.5.7\r\n', 'utf16le') }, ['terraform 1.5.7']],
  [{ '.terraform-version': 'latest-allowed', '.opentofu-version': '~> 1.9' }, ['terraform max', 'tofu ~> 1.9']],
  [{ '.terraform-version': 'latest:^1.5' }, ['terraform /^1.5/']],
  [{ '.terraform-version': 'latest:(' }, ['terraform null']],
  [{ '.tool-versions': 'terraform-docs 0.16.0\nterraform\tlatest:1.5\n' }, ['terraform 1.5']],
  [{ '.tool-versions': 'terraform 1.3.9', '.terraform-version': '1.5.7' }, ['terraform 1.5.7']],
  [{ '.terraform-version': '1.3.9', 'a/.tool-versions': 'terraform 1.5.7' }, ['terraform 1.5.7']],
  [{ '.terraform-version': '1.3.9', 'a/.tool-versions': 'opentofu 1.9.1' }, ['tofu 1.9.1', 'terraform 1.3.9']],
  [{ '.terraform-version': '1.3.9', 'a/.terraform-version': '\n' }, ['terraform 1.3.9']],
])('%j asks for %j', (files, expected) => {
  const top = writeTree(files);
  const requests = findVersionRequests('/a', (path) => join(top, path));
  expect(requests.map(({ tool, wanted }) => `${tool} ${wanted}`)).toEqual(expected);
});
