import { expect } from 'vitest';

/** Drives a question to its end, as the engine does. `serve` answers every request but `all`. */
export function answer(question, serve = () => expect.unreachable('the question asked for something')) {
  let step = question.next();
  while (!step.done) {
    const request = step.value;
    step = question.next(
      request.kind === 'all' ? request.questions.map((some) => answer(some, serve)) : serve(request),
    );
  }
  return step.value;
}

/** For a search: takes each version's outcome from a function, and asks the engine for nothing. */
export const outcomesFrom = (outcomeOf) =>
  // biome-ignore lint/correctness/useYield: a question need not ask for anything.
  function* (versions) {
    return versions.map(outcomeOf);
  };
