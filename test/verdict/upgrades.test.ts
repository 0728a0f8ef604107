import { expect, test } from 'vitest';
import { readSide, writeSide } from '../../src/config/upgrades.js';
import { findMoves } from '../../src/engine/upgrades/moves.js';
import { findUpgradeNews } from '../../src/verdict/upgrades/news.js';
import { call, treeOf } from '../helpers/module-tree.js';

test('a side is the same as text and as a map', () => {
  expect(readSide('opentofu=1.9, aws=latest,ref=a=b', '--to')).toEqual({ tofu: '1.9', aws: 'latest', ref: 'a=b' });
  expect(writeSide(readSide({ terraform: 'max', ref: 'v1' }, '--to'))).toBe('terraform=max,ref=v1');
  expect(() => readSide('aws=>= 5', '--to')).toThrow('--to: ">= 5" is a range');
});

test.each([
  ['t.a', 't.b', '.', 't.a', 't.b'],
  ['t.a', 't.a[0]', '.', 't.a', 't.a[0]'],
  ['t.a["x.y"]', 't.b["x.y"]', '.', 't.a', 't.b'],
  ['t.a', 'module.m.t.a', '.', 't.a', 'module.m.t.a'],
  ['module.m["k"].t.a[0]', 'module.m["k"].t.a["x"]', 'm', 't.a[0]', 't.a["x"]'],
  ['module.m[0].t.a', 'module.m[1].t.a', '.', 'module.m[0].t.a', 'module.m[1].t.a'],
])('%s to %s is moved in %s', async (address, like, dir, from, to) => {
  const [move] = findMoves([{ address, like }], await treeOf({ 'main.tf': call('m', './m'), 'm/main.tf': '' }));
  expect([move.dir, move.text]).toEqual([dir, `moved {\n  from = ${from}\n  to   = ${to}\n}\n`]);
});

const run = (status, ...deleted) => ({
  settings: { failOn: [] },
  upgrades: [
    {
      id: 'u',
      status,
      diagnostics: [],
      breaks: [],
      changes: deleted.map((address) => ({ address, action: 'delete' })),
      reason: status === 'untested' ? { code: 'old-side' } : null,
    },
  ],
});

test.each([
  [run('clean'), run('destroys', 'a'), ['newlyFailingUpgrades']],
  [run('destroys', 'a'), run('destroys', 'a', 'b'), ['newlyFailingUpgrades']],
  [run('destroys', 'a', 'b'), run('destroys', 'a'), []],
  [run('destroys', 'a'), run('changes'), ['fixedUpgrades']],
  [run('destroys', 'a'), run('untested'), ['newlyUntestedUpgrades']],
  [{}, run('fail'), ['newlyFailingUpgrades']],
])('news of an upgrade, %#', (baseline, now, lists) => {
  expect(Object.entries(findUpgradeNews(now, baseline)).flatMap(([name, ids]) => ids.map(() => name))).toEqual(lists);
});
