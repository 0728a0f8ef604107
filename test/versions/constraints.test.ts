import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkCoreConstraint } from '../../src/pins/core-constraint.js';
import { pinRulesOf } from '../../src/terraform/capabilities.js';
import { parseConstraint } from '../../src/versions/constraint.js';
import {
  checkProviderConstraints,
  findAllowedVersion,
  isProviderConstraintMalformed,
  pickProviderVersion,
} from '../../src/versions/provider-constraint.js';
import core from '../data/core-constraints.json';
import providers from '../data/provider-constraints.json';

const releaseOf = (binary) => ({ tool: binary.split('-')[0], version: binary.split('-')[1] });
const answers = (binaries, answer) => Object.fromEntries(binaries.map((binary) => [binary, answer(releaseOf(binary))]));

test('the recordings hold 1,440 results', () => {
  expect([...core.cases, ...providers.cases].flatMap(({ results }) => Object.keys(results))).toHaveLength(1440);
});

test.each(core.cases)('required_version = $constraint', ({ constraint, results }) => {
  const words = { allows: 'allowed', excludes: 'blocked', malformed: 'malformed' };
  expect(answers(core.binaries, (release) => words[checkCoreConstraint(constraint, release)])).toEqual(results);
});

test.each(providers.cases)('provider version = $constraint', ({ constraint, results }) => {
  const chosen = (release) =>
    isProviderConstraintMalformed(constraint, pinRulesOf(release).providerDialect)
      ? 'malformed'
      : (pickProviderVersion([constraint], providers.available, pinRulesOf(release).providerDialect) ?? 'none');
  expect(answers(providers.binaries, chosen)).toEqual(results);
});

test('any text is a list of terms or malformed', () => {
  const text = fc.string({ unit: fc.constantFrom(...'0123456789.,<>=!~ -+vax\n'), maxLength: 400 });
  fc.assert(
    fc.property(text, (constraint) => {
      expect(parseConstraint(constraint)?.length ?? constraint.split(',').length).toBe(constraint.split(',').length);
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test('pins are called contradictory only when no version satisfies them', () => {
  const small = fc.integer({ min: 0, max: 2 });
  const term = fc
    .tuple(fc.constantFrom('=', '!=', '>', '>=', '<', '<=', '~>'), fc.array(small, { minLength: 1, maxLength: 3 }))
    .map(([operator, segments]) => `${operator} ${segments.join('.')}`);
  const all = Array.from({ length: 216 }, (_, n) => [...n.toString(6).padStart(3, '0')].join('.'));
  fc.assert(
    fc.property(fc.array(term, { maxLength: 3 }), fc.constantFrom('classic', 'modern'), (terms, dialect) => {
      const possible = all.some((version) => checkProviderConstraints(terms, version, dialect) === 'allows');
      expect(findAllowedVersion(terms, dialect) !== undefined).toBe(possible);
    }),
    { seed: 2, numRuns: 500 },
  );
});
