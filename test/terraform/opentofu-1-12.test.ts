// No source that the tests use has OpenTofu 1.12. These hold what we hand it, and what we read, to its source at v1.12.0.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { encode } from '@msgpack/msgpack';
import protobuf from 'protobufjs/minimal.js';
import { expect, test } from 'vitest';
import { ZipFile } from 'yazl';
import { loadMatrix } from '../../src/config/load.js';
import { rewriteFiles } from '../../src/execution/copy/rewrite.js';
import { createPrepareContext, prepareScenario } from '../../src/matrix/prepare.js';
import { capabilitiesOf } from '../../src/terraform/capabilities.js';
import { readChanges } from '../../src/terraform/plan/changes.js';
import { destroy } from '../../src/terraform/steps/destroy.js';
import { temporaryDir } from '../helpers/environment.js';
import { copyFault } from '../helpers/faults.js';
import { release } from '../helpers/releases.js';
import { writeTree } from '../helpers/tree.js';

/** The text of the files that a release's working copy has edited, when it is to be destroyed. */
async function editedFor(version, cwd) {
  const { scenarios, baseDir } = await loadMatrix({ cwd, dirs: ['.'] });
  const prepared = await prepareScenario(scenarios[0], createPrepareContext(baseDir, { env: {} }));
  const phase = { prepared, release: release(version), steps: [destroy] };
  const files = rewriteFiles(phase, { core: 'none', providers: {} }, '/mirror', new Map());
  return [...files.values()].map((bytes) => Buffer.from(bytes).toString());
}

test('tofu-1-12-destroy-false: the module is left as it is, and only 1.12 is told that forgetting is no error', async () => {
  const suppresses = (version) =>
    destroy
      .arguments({ capabilities: capabilitiesOf(release(version)), flagVars: {} })
      .includes('-suppress-forget-errors');
  expect(['tofu@1.11.5', 'tofu@1.12.0', '1.15.5'].map(suppresses)).toEqual([false, true, false]);
  expect(await editedFor('tofu@1.12.0', copyFault('tofu-1-12-destroy-false'))).toEqual([]);
});

test.each([
  [
    'main.tf',
    'resource "terraform_data" "a" {\n  lifecycle { prevent_destroy = VALUE }\n}\n',
    'var.x',
    '(var.x) ? false : false',
  ],
  [
    'main.tf.json',
    '{"resource":{"terraform_data":{"a":{"lifecycle":{"prevent_destroy":VALUE}}}}}',
    '"${var.x}"',
    JSON.stringify('${("${var.x}") ? false : false}'),
  ],
])(
  'an expression for prevent_destroy in %s is lifted only where it is allowed',
  async (name, text, written, lifted) => {
    const cwd = writeTree({ [name]: text.replace('VALUE', written), 'x.tf': 'variable "x" { default = true }\n' });
    expect(await editedFor('tofu@1.12.0', cwd)).toEqual([text.replace('VALUE', lifted)]);
    expect(await editedFor('tofu@1.11.5', cwd)).toEqual([]);
  },
);

test('plan action 10 is read as an object that is forgotten, and one that is created', async () => {
  const message = (...fields) => {
    const writer = protobuf.Writer.create();
    for (const [number, value] of fields)
      if (typeof value === 'number') writer.uint32(number << 3).uint32(value);
      else writer.uint32((number << 3) | 2).bytes(Buffer.from(value));
    return writer.finish();
  };
  const stored = (name) => message([1, encode({ name })]);
  const change = message([1, 10], [2, stored('old')], [2, stored('new')]);
  const forcing = message([1, message([1, 'name'])]);
  const zip = new ZipFile();
  zip.addBuffer(Buffer.from(message([1, 3], [3, message([13, 'a_b.c'], [9, change], [11, forcing])])), 'tfplan');
  zip.end();
  const file = join(temporaryDir(), 'plan');
  writeFileSync(file, await buffer(zip.outputStream));
  expect(await readChanges(file)).toMatchObject([
    { address: 'a_b.c', action: 'forget', attributes: ['name'] },
    { address: 'a_b.c', action: 'create', attributes: [] },
  ]);
});
