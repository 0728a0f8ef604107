import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { experimentalTestsOf } from '../../../src/module/files/test-files.js';
import { copyFault } from '../../helpers/faults.js';
import { writeTree } from '../../helpers/tree.js';

const runOf = (source) => `run "a" {\n  module { source = "${source}" }\n}\n`;

test('experimental-tests-ignored: tests/defaults is a suite, even if a test file calls it', () => {
  const dir = copyFault('experimental-tests-ignored');
  expect(experimentalTestsOf(dir)).toEqual(['tests/defaults']);
  writeTree({ 'tests/a.tftest.hcl': runOf('./tests/defaults') }, dir);
  expect(experimentalTestsOf(dir)).toEqual(['tests/defaults']);
});

test('a suite is a real folder directly under tests, with a file that Terraform reads', () => {
  const dir = writeTree({
    'tests/plain/main.tf': '',
    'tests/json/main.tf.json': '{}',
    'tests/tofu/main.tofu': '',
    'tests/deep/down/main.tf': '',
    'tests/main.tf': '',
    'test/other/main.tf': '',
  });
  symlinkSync('plain', join(dir, 'tests/link'));
  expect(experimentalTestsOf(dir)).toEqual(['tests/json', 'tests/plain']);
  expect(experimentalTestsOf(writeTree({ 'main.tf': '' }))).toEqual([]);
});

test('the modules that test files call are no suites, nor are those that they call in turn', () => {
  const dir = writeTree({
    'a.tftest.hcl': runOf('./tests/final/') + runOf('acme/remote/null') + runOf('./absent'),
    'tests/b.tftest.hcl': runOf('./tests/setup'),
    'tests/setup/main.tf': 'module "a" { source = "../shared" }',
    'tests/shared/main.tf': '',
    'tests/final/main.tf': '',
    'tests/suite/main.tf': 'module "a" { source = "../.." }',
  });
  expect(experimentalTestsOf(dir)).toEqual(['tests/suite']);
});
