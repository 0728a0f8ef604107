import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from '@cdktf/hcl2json';
import fc from 'fast-check';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { childrenOf, nodeOf, parseNode } from '../../src/hcl/expression.js';
import { allAttributes } from '../../src/hcl/query.js';
import { scanHcl } from '../../src/hcl/scan.js';
import { quoteHcl } from '../../src/hcl/strings.js';
import { MAX_DEPTH } from '../../src/hcl/tokens.js';
import { projectDir } from '../helpers/environment.js';
import { forAll, textOf } from '../helpers/property.js';

/** A node as one line, with its operator or kind before its parts. */
function outline(node) {
  if (node.kind === 'literal') return JSON.stringify(node.value);
  if (node.kind === 'name' || (node.kind === 'get' && /^[a-z.]+$/.test(node.text))) return node.name ?? node.text;
  const names = node.kind === 'for' ? [node.keyName ?? [], node.valueName].flat() : [];
  const dots = node.spreads || node.groups ? ['...'] : [];
  return `(${[node.name ?? node.kind, ...names, ...childrenOf(node).map(outline), ...dots].join(' ')})`;
}
const everyNode = (node) => [node, ...childrenOf(node).flatMap(everyNode)];
const heightOf = (node) => childrenOf(node).reduce((most, child) => Math.max(most, heightOf(child) + 1), 0);

test.each([
  ['null', 'null'],
  ['-1.5e2', '-150'],
  ['(var.a.b)', 'var.a.b'],
  ['"${var.a}"', 'var.a'],
  ['"é\\n${var.a}$${b}"', '(template "é\\n" var.a "${b}")'],
  ['{ a = 1 }', '(object "a" 1)'],
  ['{\n(a) = b\n"c": -d, for = 1\n}', '(object a b "c" (- 0 d) "for" 1)'],
  ['{ a = (b\n+ 1) }', '(object "a" (+ b 1))'],
  ['!f(1, var.a)', '(! (f 1 var.a))'],
  ['p::q::f(a, [b,]...)', '(p::q::f a (tuple b) ...)'],
  ['var.a == 1 ? var.b : false', '(conditional (== var.a 1) var.b false)'],
  ['a ? b : c ? d : e', '(conditional a b (conditional c d e))'],
  ['a || b && c != d <= e + f * g', '(|| a (&& b (!= c (<= d (+ e (* f g))))))'],
  ['a - b - c-d', '(- (- a b) c-d)'],
  ['a[b].0.1', '(get (get (get a b) 0) 1)'],
  ['a[*].b[0]', '(for [*] ([*] a) (get (get [*] "b") 0))'],
  ['a.*.b[0]', '(get (for [*] ([*] a) (get [*] "b")) 0)'],
  ['[ # c\nfor\nk, v in a : v /* d */ if k]', '(for k v a v k)'],
  ['{ for v in a : v => 1... }', '(for v a v 1 ...)'],
  ['<<-E\n  a\\n$${b}\n    ${c}\n  E', '(template "a\\\\n${b}\\n  " c "\\n")'],
  ['"a ${~ b ~} c"', '(template "a" b "c")'],
  ['"%{ if a }b%{ else }${c}%{ endif }"', '(template (conditional a (template "b") (template c)))'],
  ['"%{ for k, v in a ~} ${v}%{ endfor }"', '(template (join "" (for k v a (template "" v))))'],
  // Only 0.11 reads these.
  ['"${f(\\"a\\")}"', '(f "a")'],
  ['"%{Referer}i ${a}"', '(template "%{Referer}i " a)'],
  ['"a${b.1st}"', '(template "a" (unparsed))'],
])('takes %j apart', (text, expected) => {
  expect(outline(parseNode(text))).toBe(expected);
});

test('each part has its source', () => {
  const texts = childrenOf(parseNode('f( a.b[0] , [1, 2], { c = d }, !e )')).map(({ text }) => text);
  expect(texts).toEqual(['a.b[0]', '[1, 2]', '{ c = d }', '!e']);
});

test.each([
  ['nothing', ''],
  ['a syntax error', '1 +'],
  ['two expressions', 'a b'],
  ['a dot with no name', 'a.+'],
  ['a directive that is not closed', '"%{ if a }b"'],
  ['a directive that closes nothing', '"a%{ endfor }"'],
  ['nesting that would overflow the stack', `${'!'.repeat(50_000)}a`],
  ['the deepest nesting that is tried', '['.repeat(250)],
  ['a long chain of splats', `a${'[*]'.repeat(20_000)}`],
  ['a long chain of old splats', `a${'.*'.repeat(20_000)}`],
  ['a long chain of operators', `a${' + a'.repeat(20_000)}`],
  ['a huge list', `[${'a,'.repeat(60_000)}]`],
  ['chains inside each other', `${'('.repeat(100)}a${`${'.b'.repeat(150)})`.repeat(100)}`],
  ['directives inside each other', `"${'%{if a}'.repeat(10_000)}${'%{endif}'.repeat(10_000)}"`],
])('%s stays whole', (_, text) => {
  expect(parseNode(text)).toEqual({ kind: 'unparsed', text });
});

test('any text gives a node that can be walked', () => {
  const pieces = [...'()[]{}"\\.,:?!-*=~\n1', '${', '%{if ', '%{endif}', '[*]', '...', 'for a in ', '<<a\n', '/*'];
  forAll(textOf(...pieces), textOf(...pieces), fc.constantFrom(1, 300), (start, end, times) => {
    expect(heightOf(parseNode(`${start.repeat(times)}a${end.repeat(times)}`))).toBeLessThanOrEqual(MAX_DEPTH);
  });
});

test('an expression that is written out is read back', () => {
  const { expression } = fc.letrec((tie) => {
    const part = tie('expression');
    const of = (write, expected, ...more) =>
      fc.tuple(part, part, ...more).map(([a, b, c]) => [write(a[0], b[0], c), expected(a[1], b[1], c)]);
    return {
      expression: fc.oneof(
        { maxDepth: 4 },
        textOf('"', '\\', '${', '%{', '}', '\n').map((text) => [quoteHcl(text), JSON.stringify(text)]),
        of(
          (a, b, op) => `(${a}\n${op} ${b})`,
          (a, b, op) => `(${op} ${a} ${b})`,
          fc.constantFrom('&&', '<', '-', '%'),
        ),
        of(
          (a, b) => `f(${a}, # c\n${b})`,
          (a, b) => `(f ${a} ${b})`,
        ),
        of(
          (a, b) => `${a}[${b}]`,
          (a, b) => `(get ${a} ${b})`,
        ),
        of(
          (a, b) => `{\n(${a}) = ${b}\n}`,
          (a, b) => `(object ${a} ${b})`,
        ),
        of(
          (a, b) => `[for v in ${a} : ${b}]`,
          (a, b) => `(for v ${a} ${b})`,
        ),
        of(
          (a, b) => `"\${${a}}-\${${b}}"`,
          (a, b) => `(template ${a} "-" ${b})`,
        ),
      ),
    };
  });
  forAll(expression, ([text, expected]) => expect(outline(parseNode(text))).toBe(expected));
});

test("reads every expression of this repository's modules that HashiCorp's parser accepts", async () => {
  const unparsed = [];
  let count = 0;
  for (const path of globSync('{test,scenarios}/**/*.tf', { cwd: projectDir })) {
    const text = readFileSync(join(projectDir, path), 'utf8');
    const nodes = allAttributes(scanHcl(path, text)).flatMap(({ value }) => everyNode(nodeOf(value)));
    const missed = nodes.filter(({ kind }) => kind === 'unparsed');
    count += nodes.length;
    if (missed.length > 0 && (await parse(path, text).catch(() => false))) unparsed.push([path, missed]);
  }
  expect(unparsed).toEqual([]);
  expect(count).toBeGreaterThan(1000);
});
