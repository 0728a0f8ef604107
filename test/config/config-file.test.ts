import { expect, test } from 'vitest';
import { FULL, load, refusal, texts } from './support.js';

async function portable(config) {
  const matrix = await load(config);
  return JSON.stringify(matrix).replaceAll(matrix.baseDir, '');
}

test.each([
  ['a BOM', `\uFEFF${FULL}`],
  ['CRLF', FULL.replaceAll('\n', '\r\n')],
  ['UTF-16LE', Buffer.from(`\uFEFF${FULL}`, 'utf16le')],
  ['UTF-16BE', Buffer.from(`\uFEFF${FULL}`, 'utf16le').swap16()],
  ['other spellings', FULL.replace('1.0.x, 1.1.0, 1.10, latest', '1.0.X, v1.1.0, "1.10", Latest')],
  ['a comma list', FULL.replace(/\[(0\.11.*)\]/, '$1')],
  ['one value for a list', FULL.replace(/\[(latest|ci.tfvars|TF_VAR_region|5.100.0)\]/g, '$1')],
  ['trailing slashes', FULL.replace(/(examples\/\*|examples\/complete|vendor\/vpc)$/gm, './$1/')],
  ['a Latin-1 comment', Buffer.concat([Buffer.from(FULL), Buffer.from('# é', 'latin1')])],
])('reads the same with %s', async (_, config) => {
  expect(await portable(config)).toBe(await portable(FULL));
});

test('resolves anchors and merge keys, and keeps their lines', async () => {
  const { scenarios } = await load(`x-old: &old [0.12, 1.10]
x-base: &base
  terraform: *old
  tofu: 1.9
  mocks: { data.aws_ami: { when: { name: a }, values: { id: b } } }
scenarios:
  - tofu: ">= 1.6, < 1.8, latest"
    <<: [*base, { terraform: latest, env: A }]
    path: .
    x-note: ignored
`);
  expect(texts(scenarios[0].terraform)).toEqual(['0.12', '1.10']);
  expect(texts(scenarios[0].tofu)).toEqual(['>= 1.6, < 1.8', 'latest']);
  expect(scenarios[0]).toMatchObject({
    env: ['A'],
    mocks: [{ when: { name: 'a' }, values: { id: 'b' }, origin: 'matrix.yml:5' }],
  });
});

test('a number that would change stays text', async () => {
  const { scenarios } = await load('vars: { a: [1.10, 012345678901, 12345678901234567890, .inf, 1.5, -3, no, null] }');
  expect(scenarios[0].vars.a).toEqual(['1.10', '012345678901', '12345678901234567890', '.inf', 1.5, -3, 'no', null]);
});

test('an empty key is left out, and an empty list replaces', async () => {
  const { scenarios } = await load(
    'terraform: 1.5\ntofu: 1.9\nvars:\nscenarios:\n- { path: ., terraform: , tofu: [] }',
  );
  expect([texts(scenarios[0].terraform), scenarios[0].tofu, scenarios[0].vars]).toEqual([['1.5'], [], {}]);
});

const bomb = Array.from({ length: 12 }, (_, n) => `&a${n + 1} [${`*a${n},`.repeat(9)}]`).join(',');

test.each([
  ['scenarios:\n\t- .', ':2: YAML does not allow tabs'],
  ['tofu: 1.9\n\ntofu: 1.8', ':3: duplicate key "tofu"'],
  ['\nterrafrom: 1.5', ':2: unknown key "terrafrom". Did you mean "terraform"?'],
  ['scenarios:\n- path: .\n  var_files: x', ':3: unknown key "var_files". Did you mean "varFiles"?'],
  ['scenarios:\n- paht: .', ':2: unknown key "paht". Did you mean "path"?'],
  ['scenarios:\n- name: x', ':2: path: this key is missing'],
  ['expect: []', ':1: unknown key "expect". It belongs in an entry of "scenarios"'],
  ['terraform: >= 1.3', ':1: YAML needs quotes around text that starts with >. Write ">= 1.3"'],
  ['terraform: [1.0, >= 1.3, < 1.6]', ':1: YAML needs quotes around text that starts with >. Write ">= 1.3, < 1.6"'],
  ['terraform:\n- != 1.3', ':2: YAML needs quotes around text that starts with !'],
  ['providers:\n  *: { mode: mock }', ':2: YAML needs quotes around text that starts with *. Write "*"'],
  ['scenarios:\n- *', ':2: YAML needs quotes around text that starts with *. Write "*"'],
  ['scenarios:\n- */x', ':2: YAML needs quotes around text that starts with *. Write "*/x"'],
  ['vars: &a { b: *a }', ':1: no anchor &a'],
  ['tofu: 1.9\n---\ntofu: 1.8', ':2: a second YAML document'],
  ['tofu:\u00A01.9\nvars: {}', ':1: this line has a no-break space'],
  ['```yaml\ntofu: 1.9\n```', ':1: this is a Markdown code fence'],
  ['- a', ':1: expected a map'],
  ['version: 2\nnewKey: 1', ':1: the file has format version 2'],
  ['version: 1.5.7', ":1: version: this is the version of the file's format"],
  ['terraform:\n- 1.5\n- newest', ':3: terraform: "newest" is not a version or a range'],
  ['terraform: { a: b }', ':1: terraform: expected a version or a range'],
  ['terraform: ""', ':1: terraform: "" is not a version or a range'],
  ['terraform: 0.10', ':1: terraform: "0.10" is below 0.11.0'],
  ['terraform: "< 0.11"', 'is below 0.11.0'],
  ['providers:\n  aws: { mode: fake }', ':2: mode: "fake" is not a mode'],
  ['providers:\n  aws: 5.0.0', ':2: aws: expected a map with keys from: versions, mode'],
  ['providers:\n  "*": { versions: 1 }', ':2: "*" takes a mode only'],
  ['mocks:\n  data.aws_ami.ubuntu: { id: a }', /:2: data.aws_ami.ubuntu: .*when/],
  ['mocks:\n  aws_vpc.main: { id: a }', /:2: aws_vpc.main: .*when/],
  ['mocks:\n  aws_vpc:\n  - { id: a }', ':3: unknown key "id"'],
  ['modules:\n  a/b/c: nowhere', ':2: no module folder "nowhere"'],
  ['scenarios: []', ':1: the list of scenarios is empty'],
  ['scenarios:\n- .\n- nothing/*', ':3: "nothing/*" matches no folder'],
  ['scenarios:\n- examples/docs', ':2: "examples/docs" has no Terraform files'],
  ['scenarios:\n- nowhere', ':2: "nowhere" does not exist'],
  ['scenarios:\n- { path: examples/*, name: a }', ':2: one name cannot stand for the 2 folders'],
  ['scenarios:\n- { path: ., name: a }\n- { path: vendor/vpc, name: a }', ':3: the name "a" is already taken'],
  ['scenarios:\n- { path: ., env: A }\n- { path: ., env: B }', ':3: this folder is already a scenario'],
  ['scenarios:\n- path: .\n  varFiles:\n  - no.tfvars', ':4: no variable file "no.tfvars"'],
  ['scenarios:\n- path: .\n  files: { /x: y }', ':3: /x: expected the path of a file, relative'],
  ['scenarios:\n- path: .\n  env: [A=b]', ':3: env: expected the name of an environment variable'],
])('refuses %j', async (config, message) => {
  expect(await refusal(load(config))).toMatch(
    typeof message === 'string' && message[0] === ':' ? `matrix.yml${message}` : message,
  );
});

test.each([
  ['size', `#${' '.repeat(1 << 20)}`, 'limit of 1 MiB'],
  ['nesting', `vars: { a: ${'['.repeat(100)}${']'.repeat(100)} }`, 'limit of 64 levels'],
  ['nesting past the stack', `vars: { a: ${'['.repeat(20_000)}${']'.repeat(20_000)} }`, 'limit of 64 levels'],
  ['aliases', `x-a: [&a 1, ${'*a,'.repeat(10_001)}]`, 'limit of 10000 aliases'],
  ['expansion', `x-a: [&a0 x, ${bomb}]`, 'limit of 16 MiB'],
  ['encoding', Buffer.from('\nvars: { a: é }', 'latin1'), 'matrix.yml:2: this line is not valid UTF-8'],
])('names the limit on %s', async (_, config, message) => {
  expect(await refusal(load(config))).toContain(message);
});
