import type { Change } from '../change.js';
import { changelog, tofuChangelog } from './sources.js';

/** Bugs of some releases that correct modules run into. */
export const BUGS: readonly Change[] = [
  {
    id: 'templatefile-sensitive-path',
    terraform: ['< 1.9.0'],
    tofu: ['< 1.8.0'],
    signs: [{ error: /Call to function "templatefile" failed: panic .*value is marked/ }],
    what: 'a bug makes templatefile() fail on a sensitive path',
    fix: 'Wrap the path in nonsensitive()',
    source: changelog('1.9.8'),
    tofuSource: tofuChangelog('1.8.0'),
  },
  {
    id: 'splat-on-sensitive-value',
    terraform: ['>= 1.6.0, < 1.10.0'],
    tofu: ['< 1.9.0'],
    signs: [{ error: /^panic: Value\.Range on marked value/ }],
    what: '[*] on a sensitive value can cause a crash',
    fix: 'For a single value, write VALUE == null ? [] : [VALUE]',
    source: 'https://github.com/hashicorp/terraform/issues/34669',
  },
  {
    id: 'templatefile-unknown-map',
    terraform: ['= 1.10.0'],
    signs: [{ error: /Call to function "templatefile" failed: panic .*value is (?:not known|marked)/ }],
    what: 'a bug makes templatefile() fail on a map that is unknown or sensitive',
    fix: 'Write the map out in the call: { KEY = VALUE }',
    source: changelog('1.10.5'),
  },
];
