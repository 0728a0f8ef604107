import { describe, expect, test } from 'vitest';
import { scanHcl } from '../../src/hcl/scan.js';
import { readPlanArguments } from '../../src/terragrunt/arguments.js';
import { findUnsetVariables, readsSecret, traceInput } from '../../src/terragrunt/input-origins.js';
import { createNameTest } from '../../src/terragrunt/project-files.js';
import { lineBeforeRewrite, rewriteForRendering } from '../../src/terragrunt/rewrite.js';

const scan = (text) => scanHcl('terragrunt.hcl', text);

describe('the rewrite for rendering', () => {
  test.each([
    'dependency "a" { config_path = "../a" }',
    'dependency "a" {\n  config_path = "../a"\n  skip_outputs = false # Words.\n}',
    'dependency "a" {\n  config_path = "../a"\n  mock_outputs = {\n    id = "a"\n  }\n}',
  ])('keeps Terragrunt from reading the outputs of %j, and lines can be traced back', (block) => {
    const file = scan(`${block}\ninputs = {}\n`);
    const rewritten = scan(rewriteForRendering(file));
    const skips = rewritten.blocks[0].attributes.filter(({ name }) => name === 'skip_outputs');
    expect([rewritten.error, skips.map(({ value }) => value.text)]).toEqual([null, ['true']]);
    expect(lineBeforeRewrite(file, rewritten.attributes[0].line)).toBe(file.attributes[0].line);
  });

  test('assumes no role, and asks AWS nothing', () => {
    const text = rewriteForRendering(scan('iam_role = "a"\ninputs = { a = "x-${get_aws_account_id()}" }\n'));
    expect(text).toBe('\ninputs = { a = "x-${"123456789012"}" }\n');
  });
});

test.each([
  ['find_in_parent_folders("env.hcl")', '/r/prod/env.hcl', true],
  ['find_in_parent_folders("env.hcl")', '/r/stage/env.hcl', false],
  ['find_in_parent_folders()', '/r/terragrunt.hcl', true],
  ['find_in_parent_folders()', '/r/prod/other/terragrunt.hcl', false],
  ['read_terragrunt_config("../other/terragrunt.hcl")', '/r/prod/other/terragrunt.hcl', true],
  ['"${get_repo_root()}/common/${local.name}.hcl"', '/r/common/app.hcl', true],
])('for the unit /r/prod/app, %s may name %s: %s', (text, path, expected) => {
  expect(createNameTest(text, '/r/prod/app')(path)).toBe(expected);
});

test('an input is traced through the locals of other files', () => {
  const files = [
    scan('inputs = merge(local.env.locals, { a = local.b, plain = 1 })'),
    scan('locals {\n  b = local.c.key\n  c = jsondecode(sops_decrypt_file("s"))\n  size = get_env("SIZE", "")\n}'),
  ];
  expect(['a', 'plain', 'size'].map((name) => readsSecret(traceInput(name, files)))).toEqual([true, false, false]);
  const unset = (passed) => findUnsetVariables(traceInput('size', files), passed).map(({ variable }) => variable);
  expect([unset({}), unset({ SIZE: '1' })]).toEqual([['SIZE'], []]);
});

test('only the extra_arguments of a plan count', () => {
  const extra_arguments = {
    a: {
      commands: ['plan'],
      arguments: ['-var', 'a=1=2', '-var-file=x', '-lock=false'],
      env_vars: { TF_VAR_b: '2', C: '3' },
    },
    b: { commands: ['import'], arguments: ['-var=c=3'], required_var_files: ['y'] },
  };
  expect(readPlanArguments({ terraform: { extra_arguments } })).toEqual({
    varFiles: [{ path: 'x', isOptional: false }],
    flagVars: { a: '1=2' },
    envVars: { b: '2' },
  });
});
