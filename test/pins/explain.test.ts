import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { explainConstraint } from '../../src/pins/explain.js';
import { TERRAFORM } from '../verdict/fixtures.js';

test.each([
  ['<= 0.11', /up to 0\.11\.0\..* excludes 0\.11\.15\..* write "< 0\.12"/],
  ['~> 0.11', /from 0\.11\.0 to below 1\.0\.0\. That includes 0\.12\..* write "~> 0\.11\.0"/],
  ['= 1.3', /only 1\.3\.0\..* write "~> 1\.3\.0"/],
  ['> 0.11', /it allows 0\.11\.15\..* write ">= 0\.12"/],
  ['~> 1', /1\.0\.0 and everything later\..* no maximum\..* "~> 1\.0"/],
  ['~> 1.10, != 1.11.0', /^"[^"]+" allows everything from 1\.10\.0 to below 2\.0\.0, except 1\.11\.0\.$/],
  ['~> 1.10.0, ~> 1.11.1', /allows nothing: a comma means AND.* ">= 1\.10\.0, < 1\.12\.0, != 1\.11\.0"/],
  ['~> 1.10, ~= 1.11.0', /~= is no operator\. Did you mean "~> 1\.10, ~> 1\.11\.0" or "~> 1\.10, != 1\.11\.0"/],
  ['=> 1.0', /Did you mean ">= 1\.0"/],
  ['^1.2', /Did you mean ">= 1\.2, < 2\.0\.0"/],
  ['1.5.x', /no wildcards\. Did you mean "~> 1\.5\.0"/],
  ['>= 1.0 < 2.0', /joined by a comma\. Did you mean ">= 1\.0, < 2\.0"/],
  ['>= 1.0,', /empty term\. Did you mean ">= 1\.0"/],
  ['1.0 || 1.1', /no OR/],
  ['>= 1.6.0-beta1', /from 1\.2\.5.* ">= 1\.6\.0"/],
])('%s', (constraint, words) => {
  expect(explainConstraint(constraint, 'terraform', TERRAFORM)).toMatch(words);
});

test('a provider constraint is read in the dialect of 0.13', () => {
  expect(explainConstraint('~> 1', 'aws')).toMatch(/below 2\.0\.0.* no maximum on Terraform 0\.11 and 0\.12/);
  expect(explainConstraint('>=  v1.2', 'aws')).toMatch(/malformed from 0\.13.* ">= 1\.2"/);
});

test('it calls malformed exactly what Terraform 1.15.5 does', () => {
  const { cases } = JSON.parse(readFileSync(new URL('../data/core-constraints.json', import.meta.url), 'utf8'));
  const refused = cases.filter(({ results }) => results['terraform-1.15.5'] === 'malformed');
  expect(refused.length).toBeGreaterThan(10);
  expect(cases.filter(({ constraint }) => explainConstraint(constraint).includes('is malformed'))).toEqual(refused);
});
