import { expect, test } from 'vitest';
import { choiceOf, chooseSteps } from '../../src/terraform/steps/choice.js';

test.each([
  [{}, 'init validate plan'],
  [{ apply: true }, 'init validate plan apply replan destroy'],
  [{ test: true }, 'init validate plan test'],
  [{ steps: ['destroy'] }, 'init plan apply destroy'],
  [{ steps: ['test'] }, 'init test'],
  [{ steps: ['validate'], apply: true, test: true }, 'init validate plan apply replan destroy test'],
])('%j runs %s, and can be asked for again', (choice, expected) => {
  const steps = chooseSteps(choice);
  expect(steps.join(' ')).toBe(expected);
  expect(chooseSteps(choiceOf(steps))).toEqual(steps);
});
