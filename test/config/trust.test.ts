import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chooseSafety } from '../../src/commands/safety.js';
import { loadMatrixFor } from '../../src/commands/session.js';
import { writeTree } from '../helpers/tree.js';

test.each([
  [{ env: {} }, 'auto', true],
  [{ env: { GITHUB_EVENT_NAME: 'schedule', GITHUB_BASE_REF: '' } }, 'auto', true],
  [{ env: { CI_PIPELINE_SOURCE: 'push' } }, 'auto', true],
  [{ env: {}, sandbox: 'off' }, 'off', true],
  [{ env: {}, sandbox: 'require' }, 'require', false],
  [{ env: {}, pullRequest: true }, 'require', false],
  [{ env: { GITHUB_EVENT_NAME: 'pull_request' } }, 'require', false],
  [{ env: { GITHUB_EVENT_NAME: 'pull_request_target' } }, 'require', false],
  [{ env: { GITHUB_EVENT_NAME: 'merge_group' }, sandbox: 'auto' }, 'require', false],
  [{ env: { CI_PIPELINE_SOURCE: 'merge_request_event' } }, 'require', false],
  [{ env: { CI_PIPELINE_SOURCE: 'parent_pipeline', CI_MERGE_REQUEST_IID: '7' } }, 'require', false],
  [{ env: { GITHUB_EVENT_NAME: 'pull_request', TFMATRIX_SANDBOX: 'off' } }, 'off', false],
  [{ env: { GITHUB_EVENT_NAME: 'pull_request' }, trustConfig: true }, 'require', true],
])('%j gives the sandbox %s, and trust %s', (options, sandbox, trustsConfig) => {
  expect(chooseSafety(options)).toMatchObject({ sandbox, trustsConfig });
});

function load(matrix, options) {
  const files = { 'other/main.tf': '', 'other/a.tfvars': '', 'repo/.git/a.tfvars': '', 'repo/infra/main.tf': '' };
  const top = writeTree({ ...files, 'repo/own.tfvars': '', 'repo/infra/matrix.yml': matrix });
  symlinkSync('../../other', join(top, 'repo/infra/link'));
  return loadMatrixFor({ cwd: join(top, 'repo/infra'), env: {}, sandbox: 'require', ...options });
}

test.each([
  'providers: { aws: { mode: real } }',
  'providers: { "*": { mode: real } }',
  'scenarios: [{ path: ., providers: { aws: { mode: real } } }]',
  'providers: { external: { profile: { forward: data.external } } }',
  'providers: { aws: { profile: { env: { LD_PRELOAD: x } } } }',
  'scenarios: [{ path: ., env: HOME }]',
  'scenarios: [../../other]',
  'scenarios: [link]',
  'scenarios: ["../../*"]',
  'scenarios: [{ path: ., varFiles: link/a.tfvars }]',
  'scenarios: [{ path: ., varFiles: ../.git/a.tfvars }]',
  'scenarios: [{ path: ., eachVarFile: "../../other/*.tfvars" }]',
  'modules: { a/b/c: link }',
  'cacheDir: ../../cache',
  'cacheDir: link/cache',
])('%s needs --trust-config', async (matrix) => {
  await expect(load(matrix)).rejects.toThrow(/\n {2}matrix\.yml:1: .*\n.*--trust-config/);
  expect((await load(matrix, { trustConfig: true })).scenarios).toHaveLength(1);
});

test.each([
  ['providers: { aws: { mode: mock, profile: { settings: { a: 1 } } } }', {}],
  ['cacheDir: ../cache\nscenarios: [{ path: ., varFiles: ../own.tfvars }]', {}],
  ['version: 1', { providerModes: { aws: 'real' }, varFiles: ['../../other/a.tfvars'] }],
  ['version: 1', { dirs: ['../../other'] }],
])('%s with %j needs no trust', async (matrix, options) => {
  expect((await load(matrix, options)).scenarios).toHaveLength(1);
});

test.each([{ dirs: ['link'] }, { varFiles: ['link/a.tfvars'] }])(
  'a symlink in the repository does not lead the flags %j out of it',
  (options) => expect(load('version: 1', options)).rejects.toThrow('leads outside'),
);
