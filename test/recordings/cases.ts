/** The releases that a question is told of, when it asks for a list. */
export const RELEASES = {
  terraform: ['0.11.14', '0.12.31', '0.13.7', '1.3.9', '1.5.7', '1.9.8', '1.15.5'],
  tofu: ['1.9.1', '1.11.5'],
};

const requires = (core, providers = {}) => `terraform {
  required_version = "${core}"
  required_providers {
${Object.entries(providers)
  .map(([name, pin]) => `    ${name} = { source = "hashicorp/${name}"${pin ? `, version = "${pin}"` : ''} }\n`)
  .join('')}  }
}
`;
const main = (...parts) => ({ 'main.tf': `${parts.join('\n')}\n` });
const output = (value, name = 'o') => `output "${name}" { value = ${value} }`;
const on = (...terraform) => ({ terraform });
const matrixYml = (scenario) => ({ 'matrix.yml': JSON.stringify({ scenarios: [{ path: '.', ...scenario }] }) });
const faked = (name) => matrixYml({ providers: { [name]: { mode: 'faked' } } });

const NAME = 'variable "name" { type = string }';
const SIZES = 'variable "sizes" { default = [1] }';
const DATA = 'resource "terraform_data" "a" { input = "a" }';
const NULL_RESOURCE = 'resource "null_resource" "a" {}';
/** From random 3.6.0. */
const BYTES = 'resource "random_bytes" "a" { length = 1 }';
/** From Terraform 1.5. */
const STRCONTAINS = output('strcontains("ab", "a")');
/** Before tls 4. */
const KEY_ALGORITHM = `resource "tls_cert_request" "a" {
  key_algorithm   = "RSA"
  private_key_pem = tls_private_key.a.private_key_pem
  subject { common_name = "example.com" }
}
resource "tls_private_key" "a" { algorithm = "RSA" }`;
const NO_VALUE_CURES = `${NAME}\n${output('{ x = 1 }[md5(var.name)]')}`;
const NULL_DEFAULT = `variable "suffix" { default = null }\n${output('"app-${var.suffix}"')}`;
const PASSWORD = 'resource "random_password" "a" { length = 20 }';
const remoteState = (name) => `data "terraform_remote_state" "base" {
  backend = "s3"
  config  = { bucket = "state", key = "base", region = "eu-west-1" }
}
resource "terraform_data" "a" { triggers_replace = data.terraform_remote_state.base.outputs.${name} }`;
const external = (name) => `data "external" "a" { program = ["true"] }
resource "terraform_data" "a" { triggers_replace = data.external.a.result.${name} }`;
/** The cloud decides whether a queue is encrypted, which an update can change. */
const queue = (more = '') => `resource "aws_sqs_queue" "a" {\n name = "a"\n ${more}\n}`;
/** The cloud decides a volume's encryption and its type. Only the first forces a replacement, which the snapshot follows. */
const volume = (more = '') => `resource "aws_ebs_volume" "a" {
  availability_zone = "us-east-1a"
  size              = 1
  ${more}
}
resource "aws_ebs_snapshot" "a" { volume_id = aws_ebs_volume.a.id }`;
/** Replacements for a name beside a mocked value, for a secret, and for the id of another object. */
const triggers = (name, result, target) => `data "external" "a" { program = ["true"] }
resource "random_pet" "named" {
  prefix  = "${name}"
  keepers = { network = data.external.a.result.${result} }
}
resource "random_pet" "secret" { prefix = sensitive(base64encode("${name}-hunter2")) }
resource "null_resource" "a" {}
resource "null_resource" "b" {}
resource "null_resource" "pointer" { triggers = { id = null_resource.${target}.id } }`;
const ON_AWS = 'terraform=1.9.8,aws=5.100.0,ref=v1';
const testOf = (condition) => ({
  'tests/a.tftest.hcl': `run "first" {\n  assert {\n    condition = ${condition}\n    error_message = "No."\n  }\n}\n`,
});
const stateWith = (...names) =>
  JSON.stringify({
    version: 4,
    terraform_version: '1.5.7',
    serial: 1,
    lineage: 'lineage',
    outputs: {},
    resources: names.map((name) => ({
      mode: 'managed',
      type: 'null_resource',
      name,
      provider: 'provider["registry.terraform.io/hashicorp/null"]',
      instances: [{ schema_version: 0, attributes: { id: '1', triggers: null } }],
    })),
  });

/** The cells, with the retries that decide whose fault a failure is. */
const CELLS = { ask: 'matrix' };
/** Also repeats, blame and minimum versions. */
const PROBES = { ask: 'matrix', probes: true };
const UPGRADES = { ask: 'upgrades' };
const EXPLORE = { ...PROBES, explores: true };
const EXPLORE_UPGRADES = { ...UPGRADES, explores: true };

const variable = (name, type, fallback) =>
  `variable "${name}" {\n  type = ${type}\n  default = ${fallback}\n  nullable = ${fallback === 'null'}\n}`;
const flag = (name) => variable(name, 'bool', 'false');
/** Only a plan with an instance evaluates the input. */
const gated = (name, condition, input = '1') => `resource "terraform_data" "${name}" {
  count = ${condition} ? 1 : 0
  input = [for _ in range(count.index + 1) : ${input}]
}`;
/** Before Terraform 1.12. */
const BOTH_SIDES = 'true || [][0]';
const TWO_ENDS = on('1.9.8', '1.15.5');
const reusable = (...parts) => main(requires('>= 1.9.8'), DATA, ...parts);
const behindFlags = (...parts) => main(DATA, flag('on'), flag('more'), ...parts);
const FROM_V1 = { from: 'terraform=1.9.8,ref=v1' };

/**
 * What `npm run record` runs. A case is a git repository with `files` or a copy of a `folder` of test/, and `old` under
 * the tag v1. `options` are the library's, and `asks` name the questions of asks.ts with their arguments.
 */
export const CASES = {
  'plain-pass': {
    files: main(requires('>= 1.5.7'), DATA),
    options: { ...on('1.5.7', '1.15.5'), tofu: ['1.11.5'] },
    asks: [PROBES, { ask: 'bundleTrial' }],
  },
  'unavailable-release': { files: main(DATA), options: on('1.9.8', '1.99.0'), asks: [PROBES] },

  'minimum-passes': {
    files: main(requires('>= 1.5.7', { random: '>= 3.6.0' }), BYTES),
    options: on('1.5.7', '1.9.8'),
    asks: [PROBES, { ask: 'downloads' }],
  },
  'minimum-fails': {
    files: main(requires('>= 1.5.7', { random: '>= 3.5.0', null: '>= 3.2.0' }), BYTES, NULL_RESOURCE),
    options: on('1.5.7'),
    asks: [PROBES],
  },
  'minimum-proposed': {
    files: main(requires('>= 1.5.7', { random: '>= 3.5.0' }), BYTES),
    options: { ...on('1.9.8'), providerPins: { random: '>= 3.6.0' } },
    asks: [PROBES],
  },
  'minimum-used-instead': {
    files: main(requires('>= 1.5.7', { null: '>= 3.1.99' }), NULL_RESOURCE),
    options: on('1.5.7'),
    asks: [PROBES],
  },
  'minimum-unavailable': {
    files: main(requires('>= 1.5.7', { null: '>= 3.1.99, <= 3.2.0' }), NULL_RESOURCE),
    options: on('1.5.7'),
    asks: [PROBES],
  },
  'minimum-only-validated': {
    files: main(requires('>= 1.5.7', { random: '>= 3.6.0' }), BYTES, NO_VALUE_CURES),
    options: on('1.5.7'),
    asks: [PROBES],
  },
  'minimum-fails-validation': {
    files: main(requires('>= 1.5.7', { random: '>= 3.5.1' }), BYTES, NO_VALUE_CURES),
    options: on('1.5.7'),
    asks: [PROBES],
  },

  'blame-release': {
    files: main(requires('>= 1.3'), STRCONTAINS),
    options: on('1.3.9', '1.15.5'),
    asks: [PROBES, { ...PROBES, only: ['1.3.9'] }],
  },
  'blame-provider': {
    files: main(requires('>= 1.5.7', { tls: '>= 3.1.0' }), KEY_ALGORITHM),
    options: on('1.5.7'),
    asks: [PROBES, { ask: 'passingRun' }],
  },
  'blame-provider-without-minimum': {
    files: main(requires('>= 1.15', { tls: '' }), KEY_ALGORITHM),
    options: on('1.15.5'),
    asks: [PROBES],
  },
  'blame-both': {
    files: main(requires('>= 1.3', { tls: '>= 3.1.0' }), KEY_ALGORITHM, STRCONTAINS),
    options: on('1.3.9'),
    asks: [PROBES],
  },
  'blame-none': { folder: 'faults/wording-decides-verdict/b', options: on('1.9.8'), asks: [PROBES] },
  'release-or-provider': {
    files: {
      ...main(requires('>= 0.13', { random: '>= 2.0' }), BYTES),
      '.terraform.lock.hcl': 'provider "registry.terraform.io/hashicorp/random" {\n  version = "2.3.0"\n}\n',
    },
    options: on('0.13.7', '1.9.8'),
    asks: [CELLS],
  },
  'provider-pins-clash': {
    files: {
      ...main(requires('>= 1.5.7', { null: '>= 3.2.0' }), 'module "m" { source = "./m" }', NULL_RESOURCE),
      'm/main.tf': requires('>= 1.5.7', { null: '< 3.0.0' }),
    },
    options: on('1.9.8'),
    asks: [CELLS],
  },
  'no-shared-protocol': {
    files: main(NULL_RESOURCE),
    options: { ...on('1.9.8'), providers: { null: ['1.0.0', '3.2.0'] } },
    asks: [CELLS],
  },
  'crash-at-apply': {
    folder: 'faults/null-command',
    options: { ...on('0.13.7', '1.3.9'), apply: true },
    asks: [CELLS],
  },

  'mocked-value-cured': {
    folder: 'faults/faked-string-raises-floor',
    options: on('1.5.7', '1.15.5'),
    asks: [PROBES, { ask: 'repro' }],
  },
  'variable-cured': {
    folder: 'faults/tofu-only-made-up-value',
    options: { ...on('1.9.8'), tofu: ['1.11.5'] },
    asks: [CELLS],
  },
  'two-variables-cured': {
    files: main(
      'variable "a" { type = string }\nvariable "b" { type = string }\nvariable "c" { type = string }',
      output('jsondecode(var.a)', 'a'),
      output('cidrhost(var.b, 1)', 'b'),
      output('{ x = 1 }[md5(var.c)]', 'c'),
    ),
    options: on('1.9.8'),
    asks: [CELLS],
  },
  'only-a-shape': {
    files: main('variable "on" { type = bool }', SIZES, output('var.on == var.on || var.sizes[3] > 0')),
    options: on('1.9.8', '1.15.5'),
    asks: [CELLS],
  },
  workspace: { folder: 'faults/workspace-per-env', options: on('1.9.8'), asks: [CELLS] },
  'value-not-used': {
    files: main(
      requires('>= 1.9'),
      NAME,
      SIZES,
      'resource "terraform_data" "a" {\n  count = var.name == "" ? 0 : 1\n  input = var.sizes[3]\n}',
    ),
    options: on('1.9.8'),
    asks: [PROBES],
  },
  // From 1.12, `true || x` does not read x.
  'another-version-passes': {
    files: main(NAME, SIZES, output('length(var.name) > 0 || var.sizes[3] > 0')),
    options: on('1.9.8', '1.15.5'),
    asks: [PROBES, { ...CELLS, only: ['1.9.8'] }, { ask: 'repro' }, { ask: 'repro', others: ['1.15.5'] }],
  },
  'quoted-value': {
    files: main(NAME, output('length(var.name) > 0 || tonumber("x${var.name}") > 0')),
    options: on('1.9.8', '1.15.5'),
    asks: [CELLS],
  },
  'no-value-cures': { files: main(NO_VALUE_CURES), options: on('1.5.7', '1.9.8'), asks: [CELLS] },
  'own-message': { folder: 'faults/error-prefix-in-message/prefixed', options: on('1.9.8'), asks: [CELLS] },
  'own-error-beside-ours': {
    files: main(NO_VALUE_CURES, SIZES, output('var.sizes[3]', 'size')),
    options: on('1.9.8'),
    asks: [CELLS],
  },
  'shape-is-evidence': {
    files: main(`variable "cache" {
  type = object({ name = string, size = optional(number) })
  validation {
    condition     = var.cache.size == null || var.cache.size > 0
    error_message = "No."
  }
}`),
    options: on('1.9.8', '1.15.5'),
    asks: [CELLS, { ...CELLS, only: ['1.9.8'] }],
  },
  'default-refused': {
    files: main(requires('>= 1.5.7'), NULL_DEFAULT),
    options: on('1.5.7', '1.9.8'),
    asks: [CELLS],
  },
  'default-of-root': { files: { ...main(NULL_DEFAULT), 'terraform.tfvars': '' }, options: on('1.9.8'), asks: [CELLS] },
  'default-set-by-example': {
    files: {
      ...main(requires('>= 1.9'), NULL_DEFAULT),
      'examples/a/main.tf': 'module "m" {\n  source = "../.."\n  suffix = "x"\n}\n',
    },
    options: { ...on('1.9.8'), dirs: ['.'] },
    asks: [CELLS],
  },
  'default-demanded-by-rule': { folder: 'faults/one-of-two-null-defaults', options: on('1.9.8'), asks: [CELLS] },
  'default-demanded-by-provider': {
    files: main(
      requires('>= 1.9', { random: '>= 3.6.0' }),
      'variable "size" {\n  type = number\n  default = null\n}',
      'resource "random_string" "a" { length = var.size }',
    ),
    options: on('1.9.8'),
    asks: [CELLS],
  },
  'default-passes-elsewhere': {
    folder: 'cases/null-guard-short-circuit',
    options: on('1.9.8', '1.15.5'),
    asks: [CELLS, { ...CELLS, only: ['1.9.8'] }],
  },
  'file-missing': { files: main(output('filemd5("fn.zip")')), options: on('1.9.8'), asks: [CELLS] },
  'file-ignored': {
    files: { ...main(output('filemd5("build/fn.zip")')), '.gitignore': 'build/\n' },
    options: on('1.9.8'),
    asks: [CELLS],
  },
  'renamed-variable': { folder: 'faults/renamed-variable', asks: [CELLS] },
  'inferred-schema': {
    files: {
      ...main('resource "null_resource" "a" { rule = "x" }', 'resource "null_resource" "b" {\n  rule {}\n}'),
      ...matrixYml({ providers: { null: { mode: 'inferred' } } }),
    },
    options: on('1.9.8'),
    asks: [CELLS],
  },
  'mocked-at-apply': {
    files: { ...main('resource "random_pet" "a" {}', output('cidrhost(random_pet.a.id, 1)')), ...faked('random') },
    options: { ...on('1.9.8'), apply: true },
    asks: [CELLS, { ask: 'repro' }],
  },
  'placeholder-on-0-11': {
    files: main('variable "name" {}', output('"${cidrhost("x${var.name}", 1)}"')),
    options: { ...on('0.11.14'), steps: ['init', 'validate'] },
    asks: [CELLS],
  },

  'mock-fits-newer': {
    files: { ...main(PASSWORD), ...matrixYml({ mocks: { random_password: { bcrypt_hash: 'hash' } } }) },
    options: { ...on('1.9.8'), providers: { random: ['3.1.0'] } },
    asks: [PROBES],
  },
  'mock-fits-none': {
    files: { ...main(PASSWORD), ...matrixYml({ mocks: { random_password: { bcrypt_hsah: 'hash' } } }) },
    options: { ...on('1.9.8'), providers: { random: ['3.1.0'] } },
    asks: [{ ...PROBES, throws: true }],
  },

  'tests-pass': {
    files: { ...main(output('1')), ...testOf('output.o == 1') },
    options: { ...on('1.5.7', '1.9.8'), test: true },
    asks: [CELLS],
  },
  'tests-fail': {
    files: { ...main(requires('>= 1.5.7'), output('1')), ...testOf('output.o == 2') },
    options: { ...on('1.5.7', '1.9.8'), test: true },
    asks: [PROBES, { ask: 'bisect', good: '1.5.7', bad: '1.9.8', released: [], throws: true }],
  },
  'test-lacks-variable': {
    files: { ...main(NAME, output('var.name')), ...testOf('output.o != ""') },
    options: { ...on('1.9.8'), test: true },
    asks: [CELLS],
  },

  // issensitive() is from 1.8.
  'pin-search': {
    files: main(requires('>= 1.5'), output('issensitive("a")')),
    options: on('1.9.8'),
    asks: [
      { ask: 'pinSearch', versions: ['1.5.7', '1.7.5', '1.8.5', '1.9.1', '1.9.2', '1.9.8'], probes: true },
      { ask: 'pinSearch', versions: ['1.9.1', '1.9.2', '1.9.8', '1.99.0'], reach: 'every-patch' },
    ],
  },
  'provider-search': {
    files: main(requires('>= 1.5.7', { random: '>= 3.5.0' }), BYTES),
    options: on('1.9.8'),
    asks: [
      {
        ask: 'pinSearch',
        subject: 'random',
        releases: [{ tool: 'terraform', version: '1.9.8' }],
        versions: ['3.5.1', '3.6.0', '3.6.1', '3.6.3'],
      },
    ],
  },
  'bisect-error': {
    folder: 'cases/count-refers-to-itself',
    options: on('1.9.8'),
    asks: [{ ask: 'bisect', good: '1.7.5', bad: '1.9.8', released: ['1.8.5', '1.9.1', '1.9.2', '1.9.6'] }],
  },
  'bisect-output': {
    folder: 'cases/yamldecode-underscore-number',
    options: on('1.9.8'),
    asks: [{ ask: 'bisect', good: '1.5.7', bad: '1.15.5', released: ['1.9.8', '1.10.0', '1.11.2'], output: 'quota' }],
  },

  'upgrade-clean': {
    files: main(DATA, 'resource "terraform_data" "t" { triggers_replace = timestamp() }'),
    options: { from: 'terraform=1.5.7', to: ['terraform=1.15.5', 'terraform=1.99.0'] },
    asks: [UPGRADES],
  },
  'upgrade-provider': {
    folder: 'faults/null-keeper-upgrade',
    options: { from: 'terraform=1.5.7,random=3.1.0', to: ['random=3.4.1', 'random=3.4.2'] },
    asks: [UPGRADES],
  },
  'upgrade-mocked-plan': {
    files: { ...main(NULL_RESOURCE), ...faked('null') },
    options: { from: 'terraform=1.9.8,null=3.2.0', to: ['null=3.2.3', 'terraform=1.15.5'] },
    asks: [UPGRADES],
  },
  'upgrade-doubt': {
    old: main(external('vpc_id')),
    files: main(external('network_id')),
    options: { from: 'terraform=1.9.8,ref=v1' },
    asks: [UPGRADES],
  },
  'upgrade-stored-matches': {
    old: main(volume(), queue()),
    files: main(volume('encrypted = false'), queue('sqs_managed_sse_enabled = false')),
    options: { from: ON_AWS },
    asks: [UPGRADES],
  },
  'upgrade-stored-differs': {
    old: main(volume(), queue('delay_seconds = 1')),
    files: main(volume('encrypted = true'), queue('delay_seconds = 2')),
    options: { from: ON_AWS },
    asks: [UPGRADES],
  },
  'upgrade-new-default': {
    folder: 'faults/new-default-never-sticks',
    options: { from: 'terraform=1.9.8,google=4.12.0', to: ['google=4.13.0'] },
    asks: [UPGRADES],
  },
  'upgrade-wider-pin': {
    old: main(requires('>= 1.0', { null: '<= 3.2.0' }), NULL_RESOURCE),
    files: main(requires('>= 1.0', { null: '<= 3.2.3' }), NULL_RESOURCE),
    options: { from: 'terraform=1.9.8,ref=v1' },
    asks: [UPGRADES],
  },
  'upgrade-values': {
    old: main(triggers('old', 'vpc_id', 'a')),
    files: main(triggers('new', 'network_id', 'b')),
    options: { from: 'terraform=1.9.8,ref=v1' },
    asks: [UPGRADES],
  },
  'upgrade-remote-state': {
    old: main(remoteState('vpc_id')),
    files: main(remoteState('network_id')),
    options: { from: 'terraform=1.9.8,ref=v1' },
    asks: [UPGRADES],
  },
  'upgrade-old-side-fails': {
    files: main(STRCONTAINS),
    options: { from: 'terraform=1.3.9', to: ['terraform=1.5.7'] },
    asks: [UPGRADES],
  },
  'upgrade-both-sides-fail': {
    files: main(output('local.missing')),
    options: { from: 'terraform=1.5.7', to: ['terraform=1.9.8'] },
    asks: [UPGRADES],
  },
  'upgrade-fails-further': {
    files: main(STRCONTAINS, 'output "broken" { value = tonumber("a") }'),
    options: { from: 'terraform=1.5.7', to: ['terraform=1.3.9'] },
    asks: [UPGRADES],
  },
  'upgrade-lacks-provider': {
    files: {
      ...main(STRCONTAINS, 'resource "random_pet" "p" {}'),
      '.terraform-version': '1.5.7',
      '.terraform.lock.hcl': 'provider "registry.terraform.io/hashicorp/random" {\n  version = "3.0.99"\n}\n',
    },
    options: { to: ['terraform=1.3.9', 'terraform=1.9.8'] },
    asks: [UPGRADES],
  },
  'upgrade-new-folder': {
    old: { 'README.md': '' },
    files: main(STRCONTAINS),
    options: { from: 'terraform=1.9.8,ref=v1' },
    asks: [UPGRADES],
  },
  'upgrade-new-side-fails': {
    files: main(STRCONTAINS),
    options: { from: 'terraform=1.5.7', to: ['terraform=1.3.9'] },
    asks: [UPGRADES],
  },
  'upgrade-value-cured': {
    files: main(NAME, output('jsondecode(var.name)')),
    options: { from: 'terraform=1.5.7', to: ['terraform=1.9.8'] },
    asks: [UPGRADES],
  },
  'upgrade-another-version-passes': {
    files: main(NAME, SIZES, output('length(var.name) > 0 || var.sizes[3] > 0')),
    options: { from: 'terraform=1.15.5', to: ['terraform=1.9.8'] },
    asks: [UPGRADES],
  },
  'upgrade-stops': {
    folder: 'faults/legacy-provider-in-state',
    options: { from: 'terraform=0.12.31', to: ['terraform=1.3.9'] },
    asks: [UPGRADES],
  },
  'upgrade-rename': {
    old: main(DATA),
    files: main(DATA.replace('"a"', '"b"')),
    options: { from: 'terraform=1.9.8,ref=v1' },
    asks: [UPGRADES],
  },
  'explore-old-fails': {
    files: reusable(
      ...['on', 'more', 'other'].map(flag),
      gated('first', 'var.on', BOTH_SIDES),
      gated('second', 'var.more', BOTH_SIDES),
      gated('sound', 'var.other'),
    ),
    options: TWO_ENDS,
    asks: [EXPLORE, { ...EXPLORE, only: ['1.15.5'], reserve: ['1.9.8'] }, { ...EXPLORE, only: ['1.15.5'] }],
  },
  'explore-new-fails': {
    files: reusable(
      variable('size', 'number', '0'),
      gated('b', 'var.size == 7', 'yamldecode("quota: 25_000").quota + 1'),
    ),
    options: TWO_ENDS,
    asks: [EXPLORE],
  },
  'explore-our-text': {
    files: reusable(
      variable('text', 'string', 'null'),
      gated('b', 'var.text != null', 'true || tonumber(var.text) > 0'),
    ),
    options: TWO_ENDS,
    asks: [EXPLORE],
  },
  'explore-fails-everywhere': {
    files: reusable(flag('on'), flag('more'), gated('broken', 'var.on', '[][0]'), gated('b', 'var.more', BOTH_SIDES)),
    options: TWO_ENDS,
    asks: [EXPLORE],
  },
  // issensitive() is from 1.8.
  'explore-end-fails': {
    files: main(requires('>= 1.5.7'), DATA, output('issensitive("a")'), flag('on'), gated('b', 'var.on', BOTH_SIDES)),
    options: on('1.5.7', '1.15.5'),
    asks: [EXPLORE],
  },
  'explore-beyond-pin': {
    files: main(requires('>= 1.15.5'), DATA, flag('on'), gated('b', 'var.on', BOTH_SIDES)),
    options: TWO_ENDS,
    asks: [EXPLORE, { ask: 'pinSearch', versions: ['1.9.8', '1.15.5'], probes: true, explores: true }],
  },
  'explore-old-provider': {
    files: main(
      requires('>= 1.9.8', { tls: '>= 3.1.0, <= 4.0.4' }),
      flag('on'),
      'resource "tls_private_key" "a" {\n  count = var.on ? 1 : 0\n  algorithm = var.on ? "ED25519" : "RSA"\n}',
    ),
    options: { ...on('1.9.8'), apply: true },
    asks: [EXPLORE],
  },
  'explore-new-provider': {
    files: main(
      requires('>= 1.9.8', { tls: '>= 3.1.0, <= 4.0.4' }),
      DATA,
      flag('on'),
      'resource "tls_private_key" "a" {\n  count = var.on ? 1 : 0\n  algorithm = var.on ? "other" : "RSA"\n}',
    ),
    options: on('1.9.8'),
    asks: [EXPLORE],
  },
  'explore-upgrade-rename': {
    old: behindFlags(gated('b', 'var.on'), gated('kept', 'var.more')),
    files: behindFlags(gated('c', 'var.on'), gated('kept', 'var.more')),
    options: FROM_V1,
    asks: [EXPLORE_UPGRADES],
  },
  'explore-upgrade-fails': {
    old: behindFlags(gated('b', 'var.on'), gated('kept', 'var.more')),
    files: behindFlags(gated('b', 'var.on', '[][0]'), gated('kept', 'var.more')),
    options: FROM_V1,
    asks: [EXPLORE_UPGRADES],
  },
  'explore-upgrade-our-text': {
    old: main(DATA, variable('text', 'string', 'null'), gated('b', 'var.text != null')),
    files: main(DATA, variable('text', 'string', 'null'), gated('b', 'var.text != null', '{ x = 1 }[md5(var.text)]')),
    options: FROM_V1,
    asks: [EXPLORE_UPGRADES],
  },
  'explore-upgrade-clean': {
    old: behindFlags(gated('b', 'var.on'), gated('gone', 'var.more')),
    files: main(DATA, flag('on'), gated('b', 'var.on', '2')),
    options: FROM_V1,
    asks: [EXPLORE_UPGRADES],
  },
  'upgrade-given-state': {
    files: { ...main(NULL_RESOURCE), 'state.json': stateWith('a', 'gone') },
    options: { state: 'state.json', from: 'terraform=1.5.7', to: ['terraform=1.9.8'] },
    asks: [UPGRADES],
  },
};
