import fc from 'fast-check';

// Writes modules with a fault of some releases behind nested conditions, all of which the defaults leave false.

export const OLD = '1.9.8';
export const NEW = '1.13.5';

/** `text` gets the reference to its variable, where it has one. `twin` does the same on every release. */
const FAULTS = [
  // Before 1.12, `||` and `&&` evaluate both sides.
  {
    failsOn: OLD,
    text: () => 'local.none == null || local.none.size > 0',
    twin: () => 'local.none == null ? true : local.none.size > 0',
  },
  {
    failsOn: OLD,
    text: () => 'length(local.empty) > 0 && local.empty[0] == "a"',
    twin: () => 'length(local.empty) > 0 ? local.empty[0] == "a" : false',
  },
  {
    failsOn: OLD,
    variable: ['number', '1'],
    text: (it) => `${it} == null || ${it} > 0`,
    twin: (it) => `${it} == null ? true : ${it} > 0`,
  },
  {
    failsOn: OLD,
    variable: ['object({ days = optional(number) })', '{ days = 7 }'],
    text: (it) => `${it}.days != null && ${it}.days > 0`,
    twin: (it) => `${it}.days != null ? ${it}.days > 0 : false`,
  },
  // From 1.10, `element` takes a negative index, and a YAML number with an underscore is a string.
  { failsOn: OLD, text: () => 'element(["a", "b"], -1) == "b"', twin: () => 'element(["a", "b"], 1) == "b"' },
  {
    failsOn: NEW,
    text: () => 'yamldecode("quota: 25_000").quota > 0',
    twin: () => 'yamldecode("quota: 25000").quota > 0',
  },
];

/** Each gives the type and the default of a variable, and a condition on it. */
const CONDITIONS = [
  () => ['bool', 'false', (it) => it],
  () => ['bool', 'true', (it) => `!${it}`],
  (word) => ['string', '"none"', (it) => `${it} == "${word}"`],
  (word) => ['string', `"${word}"`, (it) => `${it} != "${word}"`],
  (word) => ['string', '"none"', (it) => `contains(["${word}", "other"], ${it})`],
  (word) => ['string', '"none"', (it) => `lower(${it}) == "${word}"`],
  () => ['string', 'null', (it) => `${it} != null`],
  (_, number) => ['number', '0', (it) => `${it} > ${number}`],
  (_, number) => ['number', '0', (it) => `${it} == ${number}`],
  (_, number) => ['number', '100', (it) => `${it} <= ${number}`],
  (_, number) => ['number', '0', (it) => `(${it} >= ${number} && ${it} < ${number + 3})`],
  () => ['object({ on = optional(bool, false) })', '{}', (it) => `${it}.on`],
  () => ['object({ name = optional(string) })', '{}', (it) => `${it}.name != null`],
  (word) => ['object({ id = string, kind = optional(string) })', 'null', (it) => `try(${it}.kind == "${word}", false)`],
  () => [
    'object({ log = optional(object({ on = bool })) })',
    '{}',
    (it) => `(${it}.log == null ? false : ${it}.log.on)`,
  ],
  () => ['list(string)', '[]', (it) => `length(${it}) > 0`],
  () => ['map(number)', '{}', (it) => `length(keys(${it})) != 0`],
  (word) => ['set(string)', '[]', (it) => `contains(${it}, "${word}")`],
  () => [
    'map(object({ public = optional(bool, false) }))',
    '{}',
    (it) => `length([for item in values(${it}) : item if item.public]) > 0`,
  ],
];

const anyLayer = fc.record({
  condition: fc.constantFrom(...CONDITIONS),
  word: fc.constantFrom('premium', 'eu', 'gp3'),
  number: fc.integer({ min: 1, max: 40 }),
  place: fc.constantFrom('count', 'for_each', 'conditional', 'module'),
  locals: fc.integer({ min: 0, max: 2 }),
});
const anyModule = fc.record({
  fault: fc.constantFrom(...FAULTS),
  layers: fc.integer({ min: 1, max: 4 }).chain((depth) => fc.array(anyLayer, { minLength: depth, maxLength: depth })),
});

/** The files of each module, and those of its twin without the fault. */
export function writeHiddenFaults(count, seed) {
  return fc.sample(fc.noBias(anyModule), { seed, numRuns: count }).map(({ fault, layers }) => {
    const gates = layers.map(({ condition, word, number, ...layer }, index) => {
      const [type, fallback, text] = condition(word, number);
      return { ...layer, name: `v${index}`, type, fallback, text };
    });
    const [type, fallback] = fault.variable ?? [];
    const filesWith = (text) => writeFolder('', gates, { name: type && 'subject', type, fallback, text });
    return { failsOn: fault.failsOn, faulty: filesWith(fault.text), twin: filesWith(fault.twin) };
  });
}

/** The gates up to the first module call lie in this folder. A child knows its variables by other names. */
function writeFolder(dir, gates, fault) {
  const callAt = gates.findIndex(({ place }) => place === 'module');
  const own = callAt < 0 ? gates : gates.slice(0, callAt + 1);
  const inner = gates.slice(own.length);
  const nameOf = (name, folder = dir) => folder.replaceAll('/', '_') + name;
  const named = (some) => [...some, fault].filter(({ name }) => name);
  // A null that `a && b` spares only the newer release would be a second fault, in the twin too.
  const variables = named(gates).map(({ name, type, fallback }) => {
    const isNullable = fallback === 'null' || name === fault.name;
    return `variable "${nameOf(name)}" {\n  type = ${type}\n${dir ? '' : `  default = ${fallback}\n  nullable = ${isNullable}\n`}}`;
  });

  const locals = ['none = null', 'empty = []'];
  const conditions = own.map(({ name, text, place, locals: steps }) => {
    let condition = text(`var.${nameOf(name)}`);
    for (let step = 0; step < steps; step++) {
      locals.push(`${name}_${step} = ${condition}`);
      condition = `local.${name}_${step}`;
    }
    return { place, condition };
  });
  const isInside = ({ place }) => place === 'conditional' && callAt < 0;
  const outer = conditions.filter((some) => !isInside(some));
  const all = outer.map(({ condition }) => condition).join(' && ') || 'true';
  const hasKeys = outer.some(({ place }) => place === 'for_each');
  const meta = hasKeys ? `for_each = { for key in ["a"] : key => 1 if ${all} }` : `count = ${all} ? 1 : 0`;

  const input = conditions
    .filter(isInside)
    .reduceRight((rest, { condition }) => `${condition} ? (${rest}) : false`, fault.text(`var.${nameOf(fault.name)}`));
  const child = `${dir}child/`;
  const passed = named(inner).map(({ name }) => `  ${nameOf(name, child)} = var.${nameOf(name)}\n`);
  // Validation does not know the key of an instance, so only a plan evaluates the input.
  const block =
    callAt < 0
      ? `resource "terraform_data" "hidden" {\n  ${meta}\n  input = [for _ in range(${hasKeys ? 'each.value' : 'count.index + 1'}) : ${input}]\n}`
      : `module "child" {\n  source = "./child"\n  ${meta}\n${passed.join('')}}`;
  const top = dir ? [] : [`terraform { required_version = ">= ${OLD}" }`, 'resource "terraform_data" "always" {}'];
  return {
    [`${dir}main.tf`]: [...top, ...variables, `locals {\n  ${locals.join('\n  ')}\n}`, block, ''].join('\n'),
    ...(callAt >= 0 && writeFolder(child, inner, fault)),
  };
}
