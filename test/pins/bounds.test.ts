import fc from 'fast-check';
import { expect, test } from 'vitest';
import { boundsOf, createAllowsTest, nextMajor, nextMinor, numbersOf, termsOf } from '../../src/pins/bounds.js';
import { compareVersions } from '../../src/versions/version.js';
import { forAll } from '../helpers/property.js';

const write = ({ minimum, maximum }) =>
  `${minimum?.inclusive ? '[' : '('}${minimum?.version ?? ''}, ${maximum?.version ?? ''}${maximum?.inclusive ? ']' : ')'}`;

test.each([
  ['!= 1.5.0', 'classic', '(, )'],
  ['1.5', 'classic', '[1.5.0, 1.5.0]'],
  ['~> 1.5', 'classic', '[1.5.0, 2.0.0)'],
  ['~> 1.5.2', 'classic', '[1.5.2, 1.6.0)'],
  ['~> 1', 'classic', '[1.0.0, )'],
  ['~> 1', 'modern', '[1.0.0, 2.0.0)'],
  ['>= 1.9, > 1.10, >= 1.10, <= 3, < 3, < 4', 'classic', '(1.10.0, 3.0.0)'],
])('%s (%s) spans %s', (constraint, dialect, span) => {
  expect(write(boundsOf(termsOf([constraint]), dialect))).toBe(span);
});

test('without !=, the bounds hold exactly the admitted releases', () => {
  const digits = (minLength) => fc.array(fc.nat(2), { minLength, maxLength: 3 }).map((parts) => parts.join('.'));
  const term = fc.tuple(fc.constantFrom('=', '>', '>=', '<', '<=', '~>'), digits(1)).map((parts) => parts.join(' '));
  forAll(fc.array(term, { maxLength: 3 }), digits(3), (constraints, version) => {
    const { minimum, maximum } = boundsOf(termsOf(constraints), 'classic');
    const inside = (bound, side) => !bound || side * compareVersions(version, bound.version) + bound.inclusive / 2 > 0;
    expect(createAllowsTest(constraints, 'terraform', 'classic')(version)).toBe(
      inside(minimum, 1) && inside(maximum, -1),
    );
  });
});

test("a tool's prerelease counts as its release, and a provider's does not", () => {
  const admits = (subject) => createAllowsTest(['>= 1.6.0'], subject, 'modern')('1.6.0-rc1');
  expect([admits('terraform'), admits('aws')]).toEqual([true, false]);
  expect([numbersOf, nextMinor, nextMajor].map((next) => next('1.9.3-rc1'))).toEqual(['1.9.3', '1.10.0', '2.0.0']);
});
