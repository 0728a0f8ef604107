import type { Report } from '../../model/report.js';
import { MARKS } from '../marks.js';
import { count } from '../text.js';
import type { Section } from './item.js';

/** Says that the sandbox was switched off, or that cells got the network although one was required. */
export function sandboxSection({ settings, cells }: Report): Section | null {
  const online = settings.sandbox === 'require' ? cells.filter(({ sandboxed }) => sandboxed === false).length : 0;
  if (settings.sandbox !== 'off' && online === 0) return null;
  const text =
    online === 0
      ? 'The sandbox was off (--sandbox off), so the module could read any file or secret of this machine.'
      : `${count(online, 'run')} had the network, for a provider that is set to real.`;
  return { heading: 'No sandbox', items: [{ symbol: '!', tone: MARKS.untested.tone, title: [text], details: [] }] };
}
