import { expect, test } from 'vitest';
import { renderCellList, renderFetched } from '../../../src/report/commands/list.js';

const planned = (scenario, selector, version, providers = {}) => ({
  id: '',
  scenario,
  tool: 'terraform',
  selector,
  version,
  providers,
});

test('scenarios with the same releases share a line, which says what each selector gave', () => {
  const cells = [
    ...['a', 'b'].flatMap((name) => [planned(name, '1.5.7', '1.5.7'), planned(name, 'latest', '1.9.8')]),
    planned('b', '7', null, { aws: '5.0.0' }),
  ];
  expect(renderCellList(cells).split('\n')).toEqual([
    '5 runs of 2 scenarios.',
    '',
    'a',
    'b',
    '  on 1.5.7, 1.9.8 (latest)',
    '',
    'b with aws 5.0.0',
    '  on 7 (no such release)',
    '',
  ]);
});

test('a range is not repeated beside each of its releases', () => {
  const cells = ['1.9.0', '1.9.1'].map((version) => planned('a', '>= 1.9', version));
  expect(renderCellList(cells)).toContain('  on 1.9.0, 1.9.1\n');
});

test('fetch gives the source of each item, or why it has none', () => {
  const items = [
    { name: 'a', source: 'official', reason: null },
    { name: 'b', source: null, reason: { code: 'unavailable', message: 'gone' } },
  ];
  expect(renderFetched(items)).toBe(
    '? 1 cached, 1 unavailable. Runs that need it will be untested.\n\n  ✓  a  from official\n  ?  b  gone\n',
  );
  expect(renderFetched(items.slice(0, 1))).toMatch(/^✓ 1 cached\./);
});
