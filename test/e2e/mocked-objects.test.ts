import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { cliJson, verdicts } from '../helpers/cli.js';
import { projectDir } from '../helpers/environment.js';
import { copyFault } from '../helpers/faults.js';
import { slowTest } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';
import { outcomes, repositoryOf, upgrade } from '../helpers/upgrades.js';

const readFault = (path) => readFileSync(join(projectDir, 'test/faults', path, 'main.tf'), 'utf8');

test("key-id-called-changes: a key's id and key_id are one value", async () => {
  const cwd = repositoryOf(
    ...['old', 'new'].map((side) => ({ 'main.tf': readFault(`key-id-called-changes/${side}`) })),
  );
  expect(outcomes(await upgrade(cwd, '. --from ref=v1,terraform=1.15.5,aws=5.100.0'))).toEqual(['clean']);
});

test("bucket-region-called-changes: a bucket is in the provider's region", async () => {
  const cwd = copyFault('bucket-region-called-changes');
  expect(outcomes(await upgrade(cwd, '. --from terraform=1.15.5,aws=5.100.0 --to aws=6.46.0'))).toEqual(['clean']);
});

slowTest('a result that is new in the provider agrees with the stored ones', async () => {
  const reading = (name) => ({
    'main.tf': `resource "aws_s3_bucket" "a" {}\nresource "terraform_data" "b" { input = aws_s3_bucket.a.${name} }`,
  });
  const cwd = repositoryOf(reading('region'), reading('bucket_region'));
  expect(outcomes(await upgrade(cwd, '. --from ref=v1,terraform=1.15.5,aws=5.100.0 --to aws=6.46.0'))).toEqual([
    'clean',
  ]);
});

const APPLY = ['--terraform', '1.15.5', '--apply', '--no-probes'];

test('acm-validation-untested: the validation record is a CNAME', async () => {
  const { code, report } = await cliJson(['run', '.', ...APPLY], { cwd: copyFault('acm-validation-untested') });
  expect([code, ...Object.values(verdicts(report))]).toEqual([0, 'pass']);
});

test('a printed mocks: block keeps the keys that the plan knows, for certificates with any number of names', async () => {
  const cwd = writeTree({
    'main.tf': `
      resource "aws_acm_certificate" "site" {
        count                     = 2
        domain_name               = "example.com"
        subject_alternative_names = slice(["a.example.com", "b.example.com"], 0, count.index + 1)
        validation_method         = "DNS"
      }
      resource "terraform_data" "proof" {
        for_each = { for option in aws_acm_certificate.site[1].domain_validation_options : option.domain_name => option }
        lifecycle {
          precondition {
            condition     = each.value.resource_record_type == "TXT"
            error_message = "Not a text record."
          }
        }
      }
      output "last" { value = terraform_data.proof["b.example.com"].id }`,
  });
  const { report } = await cliJson(['run', '.', ...APPLY], { cwd });
  expect(Object.values(verdicts(report))).toEqual(['untested: needs-input']);

  const pasted = parse(report.cells[0].suspects[0].yaml.replaceAll('CNAME', 'TXT'));
  writeTree({ 'matrix.yml': stringify({ scenarios: [{ path: '.', ...pasted }] }) }, cwd);
  expect(Object.values(verdicts((await cliJson(['run', ...APPLY], { cwd })).report))).toEqual(['pass']);
});
