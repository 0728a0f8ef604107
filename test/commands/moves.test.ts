import { expect, test } from 'vitest';
import { compareTexts } from '../../src/commands/check/moves.js';

const lock = (version, hash = 'a') =>
  `provider "registry.terraform.io/hashicorp/aws" {\n  version = "${version}"\n  hashes = ["h1:${hash}"]\n}\n`;
const pin = (text) => `terraform {\n  required_providers {\n    aws = { version = "${text}" }\n  }\n}\n`;
const call = (source, more = '') => `module "vpc" {\n  source = "${source}"\n${more}}\n`;
const OUTPUT = 'output "a" { value = 1 }\n';

test.each([
  ['.terraform.lock.hcl', lock('5.0.0'), lock('6.0.0'), ['lock aws 5.0.0 6.0.0']],
  ['.terraform.lock.hcl', lock('5.0.0'), lock('5.0.0', 'b'), ['lock']],
  ['.terraform.lock.hcl', '', lock('5.0.0'), ['lock aws 5.0.0']],
  ['.tool-versions', 'node 20\nterraform 1.5.7', 'node 22\nterraform 1.9.8', ['version-file terraform 1.5.7 1.9.8']],
  ['.tool-versions', 'node 20', 'node 22', ['version-file']],
  ['a/versions.tf', pin('~> 5.0'), pin('~> 6.0'), ['pin aws ~> 5.0 ~> 6.0']],
  ['a/versions.tf', pin('~> 5.0'), pin('~> 6.0') + OUTPUT, ['pin aws ~> 5.0 ~> 6.0', 'code']],
  [
    'main.tf',
    call('a/b/c', '  version = "1.0.0"\n'),
    call('a/b/c', '  version = "2.0.0"\n'),
    ['module vpc 1.0.0 2.0.0'],
  ],
  ['main.tf', call('git::https://u:pw@h/r?ref=v1'), call('git::https://u:pw@h/r?ref=v2'), ['module vpc v1 v2']],
  ['main.tf', call('git::https://h/r?ref=v1'), call('git::https://h/other?ref=v2'), ['module vpc v1 v2', 'code']],
  ['main.tf', OUTPUT, OUTPUT + call('a/b/c', '  version = "1.0.0"\n'), ['code']],
  ['main.tf', '', pin('~> 5.0'), ['code']],
])('in %s, from %j to %j: %j', (file, before, after, expected) => {
  const moves = compareTexts(file, before, after).map(({ file: _file, ...move }) => Object.values(move).join(' '));
  expect(moves).toEqual(expected);
});
