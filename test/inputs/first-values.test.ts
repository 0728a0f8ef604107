import { expect, test } from 'vitest';
import { generateFirstValues } from '../../src/inputs/first-values.js';
import { variablesOf } from '../../src/module/variables.js';
import { treeOf } from '../helpers/module-tree.js';

async function madeUp(text, file = 'main.tf') {
  const tree = await treeOf({ [file]: text });
  return Object.values((await generateFirstValues(variablesOf(tree.root), tree, '/', 0)).values)[0];
}
const validated = (...conditions) =>
  `variable "tier" {\ntype = string\n${conditions.map((text) => `validation {\ncondition = ${text}\n}\n`).join('')}}\n`;

test.each([
  ['contains(["gold", "tin"], var.tier)', 'gold'],
  ['contains(["a]b", "tin"], var.tier)', 'a]b'],
  ['contains([\n  "gold", # the best\n  "tin",\n], lower(var.tier))', 'gold'],
  ['contains(toset(["gold"]), var.tier)', 'gold'],
  ['contains([0, 7], var.tier)', 0],
  ['contains([-1, 7], var.tier)', -1],
  ['var.tier == null ? true : (contains(["gold"], var.tier))', 'gold'],
  ['!contains(["tin"], var.tier) && contains(["gold"], var.tier)', 'gold'],
  ['contains(["eu"], var.region) && contains(["gold"], var.tier)', 'gold'],
])('%s gives its first choice', async (condition, choice) => {
  expect(await madeUp(validated('var.tier != ""', condition))).toBe(choice);
});

test.each([
  '!contains(["gold"], var.tier)',
  '!(contains(["gold"], var.tier))',
  'contains(["gold"], var.tiers)',
  'contains(["gold"], substr(var.tier, 0, 4))',
  'contains(local.tiers, var.tier)',
  'contains([], var.tier)',
  'contains(["gold"], var.tier) +',
])('%s offers no choice', async (condition) => {
  expect(await madeUp(validated(condition))).toBe(await madeUp(validated()));
});

test('finds a choice in JSON', async () => {
  const variable = { tier: { validation: { condition: '${contains(["gold"], var.tier)}' } } };
  expect(await madeUp(JSON.stringify({ variable }), 'main.tf.json')).toBe('gold');
});

test.each([
  ['1', 'string'],
  ['var.subnet_ids', 'list'],
  ['length(var.subnet_ids)', 'list'],
  ['[for id in var.subnet_ids : id]', 'list'],
  ['"${var.subnet_ids.0}"', 'list'],
  ['"${var.subnet_ids}"', 'string'],
  ['var.subnet_ids_2', 'string'],
  ['split(",", var.subnet_ids)', 'string'],
  ['split(local.comma, trimspace(var.subnet_ids))[0]', 'string'],
  ['[split(",", var.other), var.subnet_ids]', 'list'],
  ['split(",", join(",", var.subnet_ids))', 'list'],
  ['["${split(\\",\\", var.subnet_ids)}"]', 'string'],
])('a variable with no type, where the module has %s, gets a %s', async (use, kind) => {
  const value = await madeUp(`variable "subnet_ids" {}\noutput "a" {\n  value = ${use}\n}\n`);
  expect(Array.isArray(value) ? 'list' : typeof value).toBe(kind);
});

test('a declared type wins over how the variable is read', async () => {
  expect(await madeUp('variable "a" { type = number }\noutput "a" { value = split(",", var.a) }')).toBe(1);
});
