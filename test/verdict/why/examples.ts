// A module for each change of the table, with the releases nearest to its boundary that conda-forge has.

const block = (head, ...lines) => `${head} {\n${lines.join('\n')}\n}\n`;
const nullResource = (...lines) => block('resource "null_resource" "a"', ...lines);
const data = (...lines) => block('resource "terraform_data" "a"', ...lines);
export const output = (value, ...lines) => block('output "a"', `value = ${value}`, ...lines);
export const variable = (...lines) => block('variable "a"', ...lines);
const settings = (...lines) => block('terraform', ...lines);
const lifecycle = (line) => block('lifecycle', line);
const rule = (type, condition, message = '"It is wrong."') =>
  block(type, `condition = ${condition}`, `error_message = ${message}`);
const call = (...lines) => block('module "child"', 'source = "./child"', ...lines);
const withChild = (main, child = output(1)) => ({ 'main.tf': main, 'child/main.tf': child });
const withTemplate = (main, template) => ({ 'main.tf': main, 'a.tpl': template });
const s3 = (line) => settings(block('backend "s3"', 'bucket = "bucket"', 'key = "key"', 'region = "us-east-1"', line));
const importing = (to, id, ...lines) => block('import', `to = ${to}`, `id = ${id}`, ...lines);
const removed = (...lines) => block('removed', 'from = terraform_data.a', ...lines);
const onDestroy = (command) => block('provisioner "local-exec"', 'when = destroy', `command = ${command}`);
const upload = (path) =>
  nullResource(
    block('connection', 'host = "127.0.0.1"'),
    block('provisioner "file"', 'content = "a"', `destination = "${path}"`),
  );
/** Fails unless a rewrite gives the value that the original does. */
export const expecting = (expression, value) => output(`[1][(${expression}) == ${value} ? 0 : 1]`);

const ONE = variable('default = 1');
const ROLE = 'role_arn = "arn:aws:iam::123456789012:role/a"';
const SECRET = block('variable "a"', 'type = map(string)', 'default = { b = "b" }', 'sensitive = true');
const NO_OBJECT = variable('type = object({ size = number })', 'default = null');
const PASSWORD = block('resource "random_password" "a"', 'length = 8');
const KEYS = 'for_each = toset(["a"])';
const BUILT_IN_FUNCTION =
  settings(block('required_providers', 'terraform = { source = "terraform.io/builtin/terraform" }')) +
  output('provider::terraform::encode_expr("a")');
const ALIAS = block('provider "random"', 'alias = "b"');
const PET = block('resource "random_pet" "a"', 'provider = random.b');
const withAlias = (declaration) => withChild(ALIAS + call('providers = { random.b = random.b }'), declaration + PET);
const shuffle = (list) => variable('default = ["a"]') + block('resource "random_shuffle" "a"', `input = ${list}`);

/** `rewrite` is what the change's fix says to write. The first release of each side runs it. */
const example = (id, fails, passes, code, rewrite, more) => ({
  id,
  fails: fails.split(' '),
  passes: passes.split(' ').filter(Boolean),
  code,
  rewrite,
  ...more,
});

export const EXAMPLES = [
  example('bare-expressions', '0.11.14', '0.12.31', ONE + output('var.a')),
  example('module-repetition', '0.12.31', '0.13.7', withChild(call(KEYS))),
  example('variable-validation', '0.12.31', '0.13.7', variable('default = 1', rule('validation', 'var.a > 0'))),
  example('sensitive-variable', '0.13.7', '1.3.9', SECRET),
  example(
    'configuration-aliases',
    '0.13.7',
    '1.3.9',
    withAlias(
      settings(
        block(
          'required_providers',
          block('random =', 'source = "hashicorp/random"', 'configuration_aliases = [random.b]'),
        ),
      ),
    ),
    withAlias(ALIAS),
  ),
  example(
    'moved-block',
    '0.13.7',
    '1.3.9',
    withChild(call() + block('moved', 'from = module.old', 'to = module.child')),
  ),
  example(
    'nullable',
    '0.13.7',
    '1.3.9',
    variable('default = 1', 'nullable = false'),
    variable('default = null') + expecting('var.a == null ? 1 : var.a', 1),
  ),
  example('preconditions', '0.13.7', '1.3.9', ONE + output(1, rule('precondition', 'var.a > 0'))),
  example(
    'replace-triggered-by',
    '0.13.7',
    '1.3.9',
    block('resource "null_resource" "b"') + nullResource(lifecycle('replace_triggered_by = [null_resource.b]')),
  ),
  example(
    'error-message',
    '0.13.7',
    '1.3.9',
    variable('default = 1', rule('validation', 'var.a > 0', '"too small"')),
    variable('default = 1', rule('validation', 'var.a > 0', '"Too small."')),
  ),
  example(
    'error-message',
    '0.13.7',
    '1.3.9',
    variable('default = 1', rule('validation', 'var.a > 0', '"Not ${var.a}."')),
  ),
  example(
    'optional-attributes',
    '0.13.7',
    '1.3.9',
    variable('type = object({ size = optional(number, 1) })', 'default = {}'),
    variable('type = any', 'default = {}') + expecting('try(var.a.size, 1)', 1),
  ),
  example('terraform-data', '1.3.9', '1.5.7', data(), nullResource()),
  example('check-block', '1.3.9', '1.5.7', ONE + block('check "a"', rule('assert', 'var.a > 0'))),
  example('import-block', '1.3.9', '1.5.7', data() + importing('terraform_data.a', '"a"')),
  example(
    'import-id-expression',
    '1.5.7',
    '1.7.5 tofu@1.9.1',
    ONE + data() + importing('terraform_data.a', '"id-${var.a}"'),
    data() + importing('terraform_data.a', '"id-1"'),
  ),
  example(
    'unknown-is-not-null',
    '1.5.7',
    '1.7.5',
    block('resource "terraform_data" "b"') + data('count = "id-${terraform_data.b.id}" != null ? 1 : 0'),
    variable('default = true') + data('count = var.a ? 1 : 0'),
  ),
  example('s3-nested-settings', '1.5.7', '1.7.5', s3(`assume_role = { ${ROLE} }`)),
  example(
    'import-for-each',
    '1.5.7',
    '1.7.5 tofu@1.9.1',
    data(KEYS) + importing('terraform_data.a[each.key]', 'each.key', KEYS),
    data(KEYS) + importing('terraform_data.a["a"]', '"a"'),
  ),
  example('removed-block', '1.5.7', '1.7.5', removed(lifecycle('destroy = false'))),
  example(
    'redundant-nonsensitive',
    '1.5.7',
    '1.7.5 tofu@1.9.1',
    output('nonsensitive("a")'),
    expecting('nonsensitive(sensitive("a"))', '"a"'),
  ),
  example('provider-functions', '1.7.5', '1.8.5', BUILT_IN_FUNCTION),
  example(
    'moved-between-types',
    '1.7.5 tofu@1.9.1',
    '1.8.5 tofu@1.11.5',
    data() + block('moved', 'from = null_resource.a', 'to = terraform_data.a'),
  ),
  example(
    'cross-variable-validation',
    '1.8.5',
    '1.9.8 tofu@1.9.1',
    block('variable "b"', 'default = 2') + variable('default = 1', rule('validation', 'var.a < var.b')),
    block('variable "b"', 'default = 2') + ONE + output(1, rule('precondition', 'var.a < var.b')),
  ),
  example(
    'removed-provisioner',
    '1.8.5 tofu@1.9.1',
    '1.9.8 tofu@1.11.5',
    removed(onDestroy('"true"'), lifecycle('destroy = true')),
  ),
  example('ephemeral-values', '1.9.8 tofu@1.9.1', '1.10.0 tofu@1.11.5', variable('default = 1', 'ephemeral = true')),
  example(
    'negative-element',
    '1.9.8 tofu@1.9.1',
    '1.10.0 tofu@1.11.5',
    output('element(tolist([1, 2]), -1)'),
    expecting('element([1, 2], length([1, 2]) - 1)', 2),
  ),
  example(
    's3-lock-file',
    '1.9.8 tofu@1.9.1',
    '1.10.0 tofu@1.11.5',
    s3('use_lockfile = true'),
    s3('dynamodb_table = "locks"'),
  ),
  example(
    'short-circuit',
    '1.11.2 tofu@1.9.1',
    '1.13.5 tofu@1.11.5',
    NO_OBJECT + output('var.a == null || var.a.size > 0'),
    NO_OBJECT + expecting('var.a == null ? true : var.a.size > 0', true),
  ),
  example(
    'short-circuit',
    '1.11.2',
    '1.13.5',
    variable('type = number', 'default = null') + output('(\nvar.a == null ||\nvar.a > 0\n)'),
  ),
  example('short-circuit', '1.11.2', '1.13.5', variable('default = []') + output('length(var.a) > 0 && var.a[0] == 1')),
  example(
    'deprecated-argument',
    '1.14.9 tofu@1.9.1',
    '1.15.5 tofu@1.11.5',
    variable('default = 1', 'deprecated = "Use b."'),
    variable('default = 1', 'description = "Deprecated: use b."'),
  ),
  example(
    'output-type',
    '1.14.9 tofu@1.11.5',
    '1.15.5',
    output('["a"]', 'type = list(string)'),
    output('tolist(["a"])'),
  ),
  example('convert-function', '1.14.9', '1.15.5', output('convert(1, string)'), expecting('tostring(1)', '"1"')),
  example(
    'module-source-expression',
    '1.14.9',
    '1.15.5 tofu@1.9.1',
    withChild(block('locals', 'a = "child"') + block('module "child"', 'source = "./${local.a}"')),
    withChild(call()),
  ),

  example(
    'backend-expression',
    '1.15.5',
    'tofu@1.9.1',
    variable('default = "a.tfstate"') + settings(block('backend "local"', 'path = var.a')),
    settings(block('backend "local"')),
  ),
  example(
    'provider-for-each',
    '1.15.5',
    'tofu@1.9.1',
    block('provider "random"', 'alias = "b"', KEYS) + block('resource "random_pet" "a"', 'provider = random.b["a"]'),
    ALIAS + PET,
  ),
  example('removed-lifecycle', 'tofu@1.9.1', 'tofu@1.11.5', removed(lifecycle('destroy = false'))),
  example('built-in-provider-functions', 'tofu@1.9.1', 'tofu@1.11.5', BUILT_IN_FUNCTION),
  example(
    'lifecycle-enabled',
    '1.15.5 tofu@1.9.1',
    'tofu@1.11.5',
    data(lifecycle('enabled = true')),
    data('count = true ? 1 : 0'),
  ),

  example(
    'map-as-block',
    '0.12.31',
    '0.11.14',
    nullResource(block('triggers', 'a = "a"')),
    nullResource(block('triggers =', '"a.b" = "a"')),
  ),
  example('map-as-block', '0.12.31', '0.11.14', nullResource(block('triggers', '"a.b" = "a"'))),
  example(
    'block-as-map',
    '0.12.31',
    '0.11.14',
    nullResource(block('lifecycle =', 'prevent_destroy = true')),
    nullResource(lifecycle('prevent_destroy = true')),
  ),
  example('list-in-brackets', '0.12.31', '0.11.14', shuffle('["${var.a}"]'), shuffle('"${var.a}"')),
  example('reserved-variable-name', '0.12.31', '0.11.14', block('variable "version"', 'default = 1'), ONE),
  example('name-with-leading-digit', '0.12.31', '0.11.14', block('resource "null_resource" "1st"'), nullResource()),
  example(
    'bool-as-count',
    '0.12.31',
    '0.11.14',
    variable('default = true') + nullResource('count = "${var.a}"'),
    variable('default = true') + nullResource('count = "${var.a ? 1 : 0}"'),
  ),
  example(
    'destroy-provisioner-references',
    '0.13.7',
    '0.12.31',
    ONE + nullResource(onDestroy('"echo ${var.a}"')),
    ONE + nullResource('triggers = { a = var.a }', onDestroy('"echo ${self.triggers.a}"')),
  ),
  example(
    'list-and-map-functions',
    '1.3.9 tofu@1.11.5',
    '0.13.7',
    output('list("a")'),
    output('[tolist(["a"]), tomap({ a = 1 })]'),
  ),
  example(
    'quoted-type',
    '1.3.9',
    '0.13.7',
    variable('type = "list"', 'default = []'),
    variable('type = list(string)', 'default = []'),
  ),
  example(
    'ignore-changes-wildcard',
    '1.3.9',
    '0.13.7',
    nullResource(lifecycle('ignore_changes = ["*"]')),
    nullResource(lifecycle('ignore_changes = all')),
  ),
  example(
    'vendor-provisioners',
    '1.3.9',
    '0.13.7',
    nullResource(block('provisioner "puppet"', 'server = "127.0.0.1"')),
    nullResource(
      block('connection', 'host = "127.0.0.1"'),
      block('provisioner "remote-exec"', 'inline = ["puppet agent --test"]'),
    ),
  ),
  example(
    'sensitive-output',
    '1.3.9',
    '0.13.7',
    PASSWORD + output('random_password.a.result'),
    PASSWORD + output('random_password.a.result', 'sensitive = true'),
  ),
  example('provisioner-remote-path', '1.3.9 tofu@1.11.5', '0.13.7', upload('~/.ssh/a'), upload('.ssh/a'), {
    apply: true,
  }),
  example(
    'ipv6-netmask',
    '1.3.9',
    '0.13.7',
    output('cidrnetmask("fd00::/64")'),
    expecting('split("/", "fd00::/64")[1]', '"64"'),
  ),
  // Only 0.14 to 1.2 accept it, and conda-forge has none of those.
  example(
    'optional-attributes-experiment',
    '1.3.9 1.15.5',
    '',
    settings('experiments = [module_variable_optional_attrs]'),
  ),
  example(
    'import-into-missing-module',
    '1.9.8 tofu@1.9.1',
    '1.8.5',
    importing('module.gone.terraform_data.a', '"a"'),
    withChild(call() + importing('module.child.terraform_data.a', '"a"'), data()),
  ),
  example('s3-role-arguments', '1.10.0', '1.9.8 tofu@1.11.5', s3(ROLE), s3(`assume_role = { ${ROLE} }`)),
  example(
    'sensitive-conditional',
    '1.10.0 tofu@1.11.5',
    '1.9.8 tofu@1.9.1',
    SECRET + output('true ? {} : var.a'),
    SECRET + output('true ? {} : var.a', 'sensitive = true'),
  ),
  example(
    'sensitive-conditional',
    '1.10.0',
    '1.9.8',
    SECRET + data('for_each = true ? { a = "a" } : var.a'),
    SECRET + data('for_each = true ? { a = "a" } : nonsensitive(var.a)'),
  ),
  example(
    'sensitive-child-output',
    '1.13.5 1.7.5',
    '1.11.2 1.8.5',
    withChild(call() + output('module.child.a'), output(1, 'sensitive = true')),
    withChild(call() + output('module.child.a', 'sensitive = true'), output(1, 'sensitive = true')),
  ),

  example(
    'templatefile-sensitive-path',
    '1.8.5',
    '1.9.8 tofu@1.9.1',
    withTemplate(output('templatefile(sensitive("a.tpl"), {})', 'sensitive = true'), 'a'),
    withTemplate(output('templatefile(nonsensitive(sensitive("a.tpl")), {})'), 'a'),
  ),
  example(
    'splat-on-sensitive-value',
    '1.9.8 1.7.5',
    '1.10.0 1.5.7 tofu@1.9.1',
    SECRET + output('var.a[*]', 'sensitive = true'),
    SECRET + output('var.a == null ? [] : [var.a]', 'sensitive = true'),
  ),
  example(
    'templatefile-unknown-map',
    '1.10.0',
    '1.10.2 1.9.8',
    withTemplate(
      variable('type = map(string)', 'default = { b = "b" }') + output('templatefile("a.tpl", var.a)'),
      '${b}',
    ),
    withTemplate(
      variable('type = map(string)', 'default = { b = "b" }') + output('templatefile("a.tpl", { b = var.a.b })'),
      '${b}',
    ),
  ),
];

/** A call of each added function. For those with a rewrite: its words to fill in, and what they should give. */
export const CALLS = {
  sum: ['[1]'],
  alltrue: ['[true]', [{ LIST: '[true, true]' }, true], [{ LIST: '[true, false]' }, false], [{ LIST: '[]' }, true]],
  anytrue: ['[true]', [{ LIST: '[false, true]' }, true], [{ LIST: '[false]' }, false], [{ LIST: '[]' }, false]],
  textdecodebase64: ['"YQ==", "UTF-8"'],
  textencodebase64: ['"a", "UTF-8"'],
  nonsensitive: ['"a"'],
  one: ['[1]', [{ LIST: 'toset([1])' }, 1], [{ LIST: '[]' }, null]],
  sensitive: ['"a"'],
  endswith: ['"a", "a"', [{ TEXT: '"ab"', SUFFIX: '"b"' }, true], [{ TEXT: '"ab"', SUFFIX: '"a"' }, false]],
  startswith: ['"a", "a"', [{ TEXT: '"ab"', PREFIX: '"a"' }, true], [{ TEXT: '"ab"', PREFIX: '"abc"' }, false]],
  timecmp: ['"2020-01-01T00:00:00Z", "2020-01-01T00:00:00Z"'],
  plantimestamp: [''],
  strcontains: ['"a", "a"', [{ TEXT: '"a.c"', PART: '"."' }, true], [{ TEXT: '"abc"', PART: '"."' }, false]],
  issensitive: ['"a"'],
  templatestring: ['local.text, {}'],
  ephemeralasnull: ['"a"'],
  base64gunzip: ['base64gzip("a")'],
  cidrcontains: ['"10.0.0.0/8", "10.0.0.1"'],
  urldecode: ['"a"'],
};
