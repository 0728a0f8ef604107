import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { cli } from '../helpers/cli.js';
import { projectDir } from '../helpers/environment.js';
import { writeTree } from '../helpers/tree.js';

const RUNS = process.env.TFMATRIX_FUZZ_RUNS ?? '3000';
const cwd = mkdtempSync(join(tmpdir(), 'tfmatrix-fuzz-'));
afterAll(() => rmSync(cwd, { recursive: true }));
writeTree(
  {
    'm/main.tf':
      'resource "null_resource" "a" {\n  count = 2\n  triggers = { a = "b" }\n}\noutput "o" {\n  value = ["${null_resource.a.*.id}"]\n}\n',
    'a.tf':
      'a "b" {\n  c = <<-A\n  ${d[0].e} %{ if f }g%{ endif }\n  A\n  h = { i = [1, "j${k("l")}"], (m) = [for n in o : n] } # p\n}\n',
    'a.tf.json': '{"resource": {"a": {"b": [{"c": "${d}", "e": [1.5e3, null, "\\u00e9"]}]}}}',
  },
  cwd,
);

beforeAll(async () => {
  for (const version of ['0.11.14', '0.12.31', '1.15.5']) {
    const { code, text } = await cli(
      ['repro', 'm', version, '--sandbox', 'off', '--', 'plan', `-out=${join(cwd, version)}`],
      { cwd },
    );
    expect(code, text).toBe(0);
  }
});

test.each([
  ['hcl', ['a.tf', 'a.tf.json', 'm/main.tf']],
  ['expressions', []],
  ['constraints', []],
  ['gob', ['0.11.14']],
  ['yamux', []],
  ['plans', ['0.11.14', '0.12.31', '1.15.5']],
])('%s: no hang, no uncaught error, bounded memory', async (parser, samples) => {
  const words = ['--max-old-space-size=256', join(projectDir, 'test/helpers/fuzz.mjs'), parser, RUNS, ...samples];
  const { accepted, refused, megabytes } = JSON.parse(
    (await promisify(execFile)(process.execPath, words, { cwd })).stdout,
  );
  expect([accepted > 0, refused > 0, megabytes < 500]).toEqual([true, true, true]);
});
