import { execFileSync } from 'node:child_process';
import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { isKnown } from '../../../src/inputs/explore/value.js';
import { realBinary } from '../../helpers/binaries.js';
import { writeTree } from '../../helpers/tree.js';
import { predictorOf } from './support.js';

const VARIABLES = Object.entries({
  none: ['string', 'null'],
  text: ['string', '12'],
  number: ['number', '"3"'],
  flag: ['bool', '"true"'],
  empty: ['list(string)', '[]'],
  names: ['set(string)', '["b", "a", "b"]'],
  tags: ['map(string)', '{ b = 1, a = true }'],
  pair: ['tuple([string, number])', '[1, "2"]'],
  untyped: ['any', '{}'],
  rules: [
    'list(object({ a = optional(number, 1), b = optional(object({ c = optional(string, "d") }), {}), e = optional(bool) }))',
    '[{ a = null }, { a = 2, b = { c = 3 } }]',
  ],
})
  .map(([name, [type, value]]) => `variable "${name}" {\ntype = ${type}\ndefault = ${value}\n}\n`)
  .join('');

/** Expressions are parted by ` ; ` or a line end. */
const listOf = (text) =>
  text
    .trim()
    .replaceAll('#{', '${')
    .split(/ ; |\n/);

/** For these we predict a value or an error. */
const PREDICTED = [
  ...listOf(String.raw`
1 + 2 * 3 - 4 ; 7 / 2 ; -7 % 3 ; 0 * -1 == 0 ; "2" + 1 ; null + 1 ; ceil(10 / 3) ; floor(-1.5) ; 1 < "2" ; 2 >= 2 ; -var.number
abs(-2) ; max(1, 3) ; min([4, 2]...) ; max() ; signum(-5) ; sum([1, "2"]) ; sum([]) ; range(3) ; range(1, 3) ; range(1.5)
1 == "1" ; null == null ; [] == null ; [1] == [1] ; { a = 1 } != { a = 1 } ; var.empty == [] ; var.empty != [] ; var.untyped == {}
var.empty == tolist(var.empty) ; toset(["a", "b"]) == var.names ; [var.empty] == [[]] ; compact([""]) == [] ; keys({}) == []
var.rules[*].a == [1, 2] ; var.rules[*].a == tolist([1, 2]) ; concat([1], [2]) == [1, 2] ; merge(var.tags, {}) == var.tags
!true ; !"false" ; !null ; true && "true" ; false || false ; false && var.none.a ; true || var.none.a ; true && var.none.a
true ? 1 : 2 ; true ? 1 : "a" ; false ? "a" : true ; null ? 1 : 2 ; "true" ? 1 : 2 ; true ? 1 : var.none.a ; true ? null : "a"
"a#{1}#{true}" ; "#{1}" ; "a#{null}" ; "#{1.5}x" ; "a #{~ "b" ~} c" ; "$#{a}#{1}\n\u00e9" ; "%%{a}#{1}"
"%{ if var.flag }a%{ else }b%{ endif }" ; "%{ if false }a%{ endif }" ; "%{ if true }#{1}%{ endif }" ; "%{ for k, v in var.tags ~} #{k}=#{v},%{ endfor }"
var.none ; var.text ; var.number ; var.flag ; var.names ; var.tags ; var.pair ; var.rules
[1, 2][1] ; [1][1] ; [1]["0"] ; [1]["00"] ; [1][-1] ; [1].length ; [1].0 ; { a = 1 }.b ; { a = 1 }.constructor ; { 1 = 2 }[1] ; "a".b ; var.names[0]
{ __proto__ = 1 } ; {}.__proto__ ; merge({ __proto__ = { a = 1 } }, {}) ; { for k in ["__proto__"] : k => 1 } ; tomap({ __proto__ = 1 }) ; { (var.text) = 1 } ; { (var.none) = 1 }
var.none[*] ; "a"[*] ; var.rules[*].b.c ; var.rules.*.b[0] ; [{ a = [1] }][*].a[0] ; var.names[*]
[for k, v in var.tags : k] ; [for k, v in var.names : k] ; [for i, v in ["a"] : i] ; [for v in [1, 2] : v if v > 1] ; [for v in null : v] ; [for v in "a" : v]
{ for v in ["a", "a"] : v => 1 } ; { for i, v in ["a", "b", "a"] : v => i... } ; length([for v in range(100) : v]) ; [for v in toset([10, 9]) : v]
lower("Ab") ; upper(true) ; lower(null) ; trimspace(" a\n") ; startswith("ab", "a") ; endswith("ab", "a") ; strcontains("ab", "")
split(",", "") ; split("", "ab") ; replace("a/b", "/", "$&") ; replace("ab", "", "-") ; join("-", [1, "a"]) ; join("-", [null]) ; join(",", var.names)
regex("b+", "abb") ; regex("c", "ab") ; regex("(a)(c)?", "ab") ; regex("(?P<n>a)", "a") ; regex("(?:a)b", "ab") ; regex("(", "a") ; regex("(?=a)", "a")
regexall("[[:digit:]]", "1a2") ; regexall("(?i)(A)", "aA") ; can(regex("^\\pL+\\z", "é")) ; can(regex("^(a+)+$", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab"))
length("ab") ; length("\r\n") ; length({ a = 1 }) ; length(1) ; length(null) ; contains(["1"], 1) ; contains(var.names, "a") ; contains(["a"], var.none) ; contains([null], null) ; contains([], null)
alltrue([]) ; alltrue([true, null]) ; alltrue(["true"]) ; anytrue([null, true]) ; anytrue([]) ; keys({ b = 1, 10 = 2, 9 = 3 }) ; values(var.tags) ; keys([])
merge({ a = 1 }, null, { a = 2 }) ; merge([]...) ; merge(tomap({ a = 1 }), var.tags) ; merge(tomap({ c = 1 }), var.tags) ; zipmap(["a"], [1]) ; zipmap(["a"], [])
lookup({ a = 1 }, "a") ; lookup({}, "a") ; lookup({}, "a", null) ; lookup(var.tags, "c", 1) ; lookup({ a = 1 }, "a", var.none.a) ; lookup([], "a", 1) ; lookup(null, "a", 1)
concat([1], ["a"]) ; concat(tolist([1]), tolist(["a"])) ; concat(var.names, []) ; flatten([[1, [2]], var.names]) ; compact(["", null, 1]) ; distinct([1, "1", 2]) ; sort([10, 9])
slice([1, 2], 0, 1) ; slice([1], 0, 2) ; element([1, 2], 3) ; element([1, 2], -1) ; element([], 0) ; element(var.names, 0) ; one([]) ; one([1]) ; one([1, 2])
setunion(["b"], ["a", "b"]) ; setsubtract([1, 2], ["1"]) ; setintersection([1, 2], [2], [2, 3]) ; setproduct([1, 2], ["a"]) ; setproduct([1]) ; length(toset([{ a = 1, b = 2 }, { b = 2, a = 1 }]))
coalesce(null, "", "a") ; coalesce(1, "a") ; coalesce("", null) ; coalescelist([], [1]) ; coalescelist([], [])
toset([1, "1"]) ; toset({}) ; tolist(null) ; tolist("a") ; tomap({ a = 1, b = "c" }) ; tomap([]) ; tostring(1) ; tostring([])
tonumber("1.5") ; tonumber("") ; tonumber("a") ; tonumber("0x10") ; tonumber(true) ; tobool("true") ; tobool("1") ; tobool(1) ; tobool("yes") ; nonsensitive(sensitive(1))
try(var.none.a, 1) ; try(var.none, 1) ; try([][0], {}.a) ; can([][0]) ; can(null)
`),
  '<<-E\n  a\\n$${b}\n    ${1}\n  E\n',
  '<<E\n%{ for v in [1, 2] ~}\n  ${v}\n\n%{~ endfor ~}\n\nb\nE\n',
];

/** For these JavaScript's own answer would be wrong, so we may also predict nothing. */
const MAY_BE_UNKNOWN = listOf(`
0.1 + 0.2 == 0.3 ; 9007199254740993 == 9007199254740992 ; tostring(1 / 3) ; "#{1e21}x" ; "" + 1 ; 1 % 0 ; signum(0.5) ; tonumber("1e3")
length("😀") ; upper("ß") ; regexall("a*", "baab") ; replace("a", "/a/", "b") ; range(3, 0) ; length(range(1000)) ; length(setproduct(range(20), range(20)))
length([for v in concat(range(200), range(200)) : v]) ; can([cidrhost("a", 1)]) ; format("%v", null) ; lower() ; lower("a", "b") ; length([], []) ; { ([]) = 1 } ; "a#{[]}"
`);

test('where we predict a value or an error, Terraform agrees', async () => {
  const expressions = [...PREDICTED, ...MAY_BE_UNKNOWN];
  const results = `locals {\nresults = [\n${expressions.map((text) => `try([${text}], "error"),\n`).join('')}]\n}\n`;
  const cwd = writeTree({ 'main.tf': VARIABLES + results });
  const output = execFileSync((await realBinary('terraform', '1.15.5')).path, ['console', '-no-color'], {
    cwd,
    env: { HOME: cwd, CHECKPOINT_DISABLE: '1' },
    input: 'base64encode(nonsensitive(sensitive(jsonencode(local.results))))',
  });
  const actual = JSON.parse(Buffer.from(JSON.parse(output.toString()), 'base64').toString());

  const predict = await predictorOf(VARIABLES);
  const disagreements = expressions.flatMap((text, index) => {
    const value = predict(text);
    const predicted = value === undefined ? 'error' : isKnown(value) ? [value] : 'unknown';
    const isExcused = predicted === 'unknown' && index >= PREDICTED.length;
    return isExcused || isDeepStrictEqual(predicted, actual[index])
      ? []
      : `${text}: ${JSON.stringify(predicted)}, and Terraform has ${JSON.stringify(actual[index])}`;
  });
  expect(disagreements).toEqual([]);
});
