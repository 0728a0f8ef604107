import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { createMemoryBudget } from '../../../../src/providers/mock/real/memory-budget.js';
import { writeTree } from '../../../helpers/tree.js';

/** A budget, and a way to reserve a part of it for a provider of 100 MB. */
function budgetOf(megabytes) {
  const path = join(writeTree({ provider: '' }), 'provider');
  truncateSync(path, 200e6);
  const memory = createMemoryBudget(megabytes * 1e6);
  const inside = new Map();
  const enter = async (name, idleSince?) => {
    const providerProcess = {
      idleSince: () => inside.get(name),
      stop: async () => inside.delete(name) && memory.release(providerProcess),
    };
    await memory.reserve(providerProcess, { path });
    inside.set(name, idleSince);
  };
  return { enter, inside };
}

test('one provider always fits', async () => {
  const { enter, inside } = budgetOf(1);
  await enter('a');
  expect([...inside.keys()]).toEqual(['a']);
});

test('the provider that has been idle for longest makes room', async () => {
  const { enter, inside } = budgetOf(350);
  for (const [name, idleSince] of [['busy'], ['recent', -1000], ['old', -2000], ['new']]) await enter(name, idleSince);
  expect([...inside.keys()]).toEqual(['busy', 'recent', 'new']);
});

test('one that has a call to answer is waited for', async () => {
  const { enter, inside } = budgetOf(150);
  await enter('a');
  const asked = vi.spyOn(inside, 'get');
  const entering = enter('b');
  await vi.waitUntil(() => asked.mock.calls.length > 2);
  expect([...inside.keys()]).toEqual(['a']);
  inside.set('a', -1000);
  await entering;
  expect([...inside.keys()]).toEqual(['b']);
});
