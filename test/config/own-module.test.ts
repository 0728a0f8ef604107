import { expect, test } from 'vitest';
import { findOwnAddresses } from '../../src/config/own-module.js';

const example = (...sources) => ({ isExample: true, sources });
const module = (...sources) => ({ isExample: false, sources });

test.each([
  [
    'its owner',
    'Acme/terraform-aws-my-vpc',
    [example('acme/my-vpc/aws//modules/a', 'acme/other/aws')],
    ['acme/my-vpc/aws'],
  ],
  [
    'a private registry',
    'acme/terraform-aws-vpc',
    [example('tf.acme.test/acme/vpc/aws')],
    ['tf.acme.test/acme/vpc/aws'],
  ],
  ['a fork', 'me/terraform-aws-vpc', [example('acme/vpc/aws')], ['acme/vpc/aws']],
  ['no remote', 'terraform-aws-vpc', [example('acme/vpc/aws')], ['acme/vpc/aws']],
  ['a namesake beside a local call', 'me/terraform-aws-vpc', [example('../..', 'acme/vpc/aws')], []],
  ['a namesake beside its own', 'me/terraform-aws-vpc', [example('me/vpc/aws', 'acme/vpc/aws')], ['me/vpc/aws']],
  ['a namesake that it wraps', 'me/terraform-aws-vpc', [module('acme/vpc/aws'), example('acme/vpc/aws')], []],
  ['a repository that no registry would publish', 'acme/vpc', [example('acme/vpc/aws')], []],
])('with %s', (_, repository, callers, expected) => {
  expect(findOwnAddresses(repository, callers)).toEqual(expected);
});
