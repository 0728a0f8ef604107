// Modules that pass a value through a random chain of functions, locals, modules and resources into a provisioner.
import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { call } from './module-tree.js';

const hash = (name) => (text) => createHash(name).update(text).digest('hex');

/** Each function in HCL, and what it makes of a text. Go's gzip gives other bytes than Node's, so that one has none. */
const FUNCTIONS = {
  base64: [(value) => `base64encode("u:\${${value}}")`, (text) => Buffer.from(`u:${text}`).toString('base64')],
  gzip: [(value) => `base64gzip(${value})`, () => null],
  reverse: [(value) => `strrev(${value})`, (text) => [...text].reverse().join('')],
  sha256: [(value) => `sha256(${value})`, hash('sha256')],
  md5: [(value) => `md5(${value})`, hash('md5')],
  spread: [
    (value) => `join("~", [for c in split("", ${value}) : upper(c)])`,
    (text) => [...text.toUpperCase()].join('~'),
  ],
  none: [(value) => value, (text) => text],
};

/** Each gives the code that takes a value, the expression that reads it back, and any other files. */
const HOPS = {
  local: (value, name) => [`locals { ${name} = ${value} }`, `local.${name}`],
  field: (value, name) => [
    `locals {\n ${name} = { a = { v = ${value}, other = var.s } }\n ${name}_alias = local.${name}.a\n}`,
    `local.${name}_alias.v`,
  ],
  computedKey: (value, name) => [
    `locals { ${name} = { v = { v = "" }, a = { v = ${value} } } }`,
    `local.${name}[lower("A")].v`,
  ],
  module: (value, name) => [
    call(name, `./${name}`, `given = { v = ${value} }`),
    `module.${name}.taken`,
    { [`${name}/main.tf`]: 'variable "given" {}\noutput "taken" { value = var.given.v }\n' },
  ],
  moduleInstance: (value, name) => [
    call(name, `./${name}`, `for_each = { other = ${value} }\ngiven = each.value`),
    `module.${name}["other"].taken`,
    {
      [`${name}/main.tf`]: 'variable "given" {}\noutput "taken" { value = var.given }\noutput "other" { value = 1 }\n',
    },
  ],
  forEach: (value, name) => [
    `resource "null_resource" "${name}" {\n for_each = { id = { v = ${value}, other = var.s } }\n triggers = { v = each.value.v }\n}`,
    `null_resource.${name}["id"].triggers.v`,
  ],
  dataSource: (value, name) => [
    `data "null_data_source" "${name}" { inputs = { v = ${value} } }`,
    `data.null_data_source.${name}.outputs["v"]`,
  ],
  template: (value, name) => ['', `templatefile("${name}.tpl", { v = ${value} })`, { [`${name}.tpl`]: '${v}' }],
  override: (value, name) => [
    `resource "null_resource" "${name}" { triggers = { v = "" } }`,
    `null_resource.${name}.triggers.v`,
    { [`${name}_override.tf`]: `resource "null_resource" "${name}" { triggers = { v = ${value} } }\n` },
  ],
};

const connection = (user) => `connection {\n host = "example"\n user = ${user}\n}\n`;
/** The body of a resource whose provisioner takes a text. */
const SINKS = {
  command: (text) => `provisioner "local-exec" { command = ${text} }`,
  self: (text) =>
    `triggers = { v = ${text}, other = var.s }\nprovisioner "local-exec" {\n when = destroy\n command = self.triggers.v\n}`,
  inline: (text) => `${connection('"me"')}provisioner "remote-exec" { inline = ["true", ${text}] }`,
  destination: (text) =>
    `${connection('"me"')}provisioner "file" {\n content = "x"\n destination = "/tmp/\${replace(${text}, "/", "_")}"\n}`,
  user: (text) => `${connection(text)}provisioner "remote-exec" { inline = ["true"] }`,
};

const oneOf = (table) => fc.constantFrom(...Object.keys(table));
export const chains = fc.record({
  steps: fc.array(fc.tuple(oneOf(FUNCTIONS), oneOf(HOPS)), { minLength: 1, maxLength: 4 }),
  sink: oneOf(SINKS),
});

/**
 * The files that lead the expression `source` along a chain, into the provisioner of `null_resource.NAME`. That gets
 * `NAME-got-VALUE`, which is spelled nowhere in the code. `forms` is what `text` turns into on the way.
 */
export function writeChain({ steps, sink }, name, source, text = '') {
  const files = {};
  const code = [];
  const forms = [text];
  let value = source;
  for (const [index, [encoding, hop]] of steps.entries()) {
    const [inHcl, inJs] = FUNCTIONS[encoding];
    const [lines, reference, more] = HOPS[hop](inHcl(value), `${name}_${index}`);
    code.push(lines);
    Object.assign(files, more);
    forms.push(forms.at(-1) && inJs(forms.at(-1)));
    value = reference;
  }
  code.push(`resource "null_resource" "${name}" {\n${SINKS[sink](`join("-", ["${name}", "got", ${value}])`)}\n}\n`);
  return { files: { ...files, [`${name}.tf`]: code.join('\n') }, forms: forms.filter(Boolean) };
}
