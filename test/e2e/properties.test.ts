import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cliJson, verdicts } from '../helpers/cli.js';
import { isAll } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';

const STATE = 'data "terraform_remote_state" "a" {\n backend = "s3"\n config = {}\n}\n';
const MOCKED = 'data.terraform_remote_state.a.outputs';
const PIN = 'terraform {\n required_version = ">= 1.5.7"\n}\n';

/** Runs each module as a folder of its own, in one run. */
async function runAll(modules, flags, env) {
  const files = Object.fromEntries(Object.entries(modules).map(([name, text]) => [`${name}/main.tf`, PIN + text]));
  return (await cliJson(['run', ...Object.keys(modules), ...flags.split(' ')], { cwd: writeTree(files), env })).report;
}

const validation = (condition, message, more = '') =>
  `variable "code" {\n type = string\n ${more}\n validation {\n  condition = ${condition}\n  error_message = ${message}\n }\n}\n`;
const precondition = (condition, message) =>
  `resource "terraform_data" "a" {\n lifecycle {\n  precondition {\n   condition = ${condition}\n   error_message = ${message}\n  }\n }\n}\n`;

/** Each has a rule of its own that comes out false, and they end in every status that one can. */
const withRules = (message) => ({
  own: `variable "code" { default = "x" }\n${precondition('var.code == "y"', message)}`,
  curable: validation('length(var.code) == 3', message),
  incurable: validation('md5(var.code) == "0"', message),
  'empty-default': validation('var.code != ""', message, 'default = ""'),
  mocked: `variable "code" { default = "x" }\n${STATE}${precondition(`md5(${MOCKED}.tier) == "0"`, message)}`,
  'by-release': `variable "code" {}\n${precondition('can(var.code == "" && null.x) || var.code == ""', message)}`,
});

/** What Terraform, a provider or the machine might say, and what a solver might read as a hint. */
const WORDS = [
  'Error: ',
  'Warning: ',
  '\\n\\n',
  'No file exists at \\"keys/a.pub\\". ',
  'open a.zip: no such file or directory ',
  'no space left on device ',
  'panic: ',
  'Unsupported argument ',
  'rpc error: ',
  'Upload failed ',
  'Provider produced invalid plan ',
  'cannot be determined until apply ',
  'must be one of \\"abc\\", \\"x\\". ',
  'This was checked by the validation rule at main.tf:1,1-2.',
  '${var.code} ',
];

test("rewording a module's own error_message changes no status", async () => {
  const statusesWith = async (text) => {
    // The proposed pin excludes every failure, which spares repeats and blame.
    const report = await runAll(withRules(`"${text}"`), '--terraform 1.9.8,1.15.5 --pin >=2.0');
    return verdicts(report);
  };
  const plain = await statusesWith('It is not right.');
  expect(new Set(Object.values(plain))).toEqual(new Set(['pass', 'fail at plan', 'untested: needs-input']));
  const messages = fc.shuffledSubarray(WORDS, { minLength: 3 }).map((words) => `${words.join('')}!`);
  await fc.assert(
    fc.asyncProperty(messages, async (message) => {
      expect(await statusesWith(message)).toEqual(plain);
    }),
    { seed: 23, numRuns: isAll ? 12 : 2, endOnFailure: true },
  );
});

/** In each, the characters of one of our values decide whether a step fails, or the module has a true minimum. */
const WITH_OUR_VALUES = {
  // Before 1.12, both sides of && are evaluated. Whether the last character of a generated name is a digit is chance.
  'last-digit': 'variable "a" {}\noutput "o" { value = false && tonumber(substr(var.a, -1, 1)) > 0 }\n',
  'mocked-digit': `${STATE}output "o" { value = false && parseint(substr(${MOCKED}.name, -1, 1), 10) > 0 }\n`,
  'mocked-bool': `${STATE}output "o" { value = false && !${MOCKED}.stale }\n`,
  'by-chance': 'variable "a" {}\noutput "o" { value = ["a"][parseint(substr(md5(var.a), 0, 1), 16) % 2] }\n',
  'too-loose':
    'variable "a" {}\nvariable "b" { default = null }\noutput "o" { value = [var.a, var.b == null || var.b.n] }\n',
};

test('another seed for our values never turns a pass into a failure, or moves a suggested pin', async () => {
  const runWith = async (seed) => {
    const report = await runAll(WITH_OUR_VALUES, '--terraform 1.5.7,1.13.5', { TFMATRIX_SEED: String(seed) });
    return {
      failures: report.cells.filter(({ status }) => status === 'fail' || status === 'crash').map(({ id }) => id),
      // With no pass there is nothing to suggest, and the declared pin stands.
      pins: report.pins.map(({ dir, suggested, gap }) => [dir, gap ?? suggested ?? '>= 1.5.7']),
      values: JSON.stringify(report.cells.map(({ status, suspects }) => [status, suspects])) + report.probes.length,
    };
  };
  const { values, ...first } = await runWith(0);
  expect(first.failures).toEqual(['too-loose/terraform@1.5.7']);
  const seen = new Set([values]);
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 1_000_000 }), async (seed) => {
      const { values: own, ...result } = await runWith(seed);
      seen.add(own);
      expect(result).toEqual(first);
    }),
    { seed: 23, numRuns: isAll ? 12 : 3, endOnFailure: true },
  );
  expect(seen.size, 'the seeds gave other runs').toBeGreaterThan(1);
});
