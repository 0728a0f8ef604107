import { expect, test } from 'vitest';
import { endingOf } from '../../../src/terraform/steps/ending.js';
import { plainError } from '../../../src/terraform/steps/output.js';

const changed = [{ address: 'a.b', action: 'update', attributes: [] }];

test.each([
  [{ step: 'plan', exitCode: 0 }, 'succeeded'],
  [{ step: 'plan', exitCode: 1 }, 'failed'],
  [{ step: 'plan', exitCode: 2 }, 'crashed'],
  [{ step: 'plan', exitCode: 2, changed }, 'succeeded'],
  [{ step: 'replan', exitCode: 2, changed }, 'failed'],
  [{ step: 'replan', exitCode: 2, changed: [] }, 'succeeded'],
  [{ step: 'replan', exitCode: 2 }, 'crashed'],
  [{ step: 'init', exitCode: 1, check: 'backend' }, 'succeeded'],
  [{ step: 'init', exitCode: 1, check: 'backend', diagnostics: [plainError('Bad')] }, 'failed'],
  [{ step: 'init', exitCode: 1, check: 'backend', trouble: { code: 'system', message: '' } }, 'failed'],
])('%j has %s', (record, ending) => {
  expect(endingOf({ diagnostics: [], trouble: null, ...record })).toBe(ending);
});
