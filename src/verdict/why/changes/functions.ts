import { type Change, EVERY_RELEASE } from '../change.js';
import { changelog, tofuChangelog } from './sources.js';

interface AddedFunction {
  readonly name: string;
  /** The first release that has it. Null where Terraform has none. */
  readonly terraform: string | null;
  /** Left out where OpenTofu has it or lacks it from the start. */
  readonly tofu?: string;
  /** An expression that older releases can evaluate to the same. */
  readonly instead?: string;
}

export const ADDED_FUNCTIONS: readonly AddedFunction[] = [
  { name: 'sum', terraform: '0.13.0' },
  { name: 'alltrue', terraform: '0.14.0', instead: '!contains(LIST, false)' },
  { name: 'anytrue', terraform: '0.14.0', instead: 'contains(LIST, true)' },
  { name: 'textdecodebase64', terraform: '0.14.0' },
  { name: 'textencodebase64', terraform: '0.14.0' },
  { name: 'nonsensitive', terraform: '0.15.0' },
  { name: 'one', terraform: '0.15.0', instead: 'try(tolist(LIST)[0], null)' },
  { name: 'sensitive', terraform: '0.15.0' },
  { name: 'endswith', terraform: '1.3.0', instead: 'trimsuffix(TEXT, SUFFIX) != TEXT' },
  { name: 'startswith', terraform: '1.3.0', instead: 'substr(TEXT, 0, length(PREFIX)) == PREFIX' },
  { name: 'timecmp', terraform: '1.3.0' },
  { name: 'plantimestamp', terraform: '1.5.0' },
  { name: 'strcontains', terraform: '1.5.0', instead: 'length(split(PART, TEXT)) > 1' },
  { name: 'issensitive', terraform: '1.8.0', tofu: '1.7.0' },
  { name: 'templatestring', terraform: '1.9.0', tofu: '1.7.0' },
  { name: 'ephemeralasnull', terraform: '1.10.0', tofu: '1.11.0' },
  { name: 'base64gunzip', terraform: null, tofu: '1.7.0' },
  { name: 'cidrcontains', terraform: null, tofu: '1.7.0' },
  { name: 'urldecode', terraform: null, tofu: '1.7.0' },
];

export const FUNCTION_CHANGES: readonly Change[] = ADDED_FUNCTIONS.map(({ name, terraform, tofu, instead }) => ({
  id: `function-${name}`,
  terraform: terraform ? [`< ${terraform}`] : EVERY_RELEASE,
  ...(tofu && { tofu: [`< ${tofu}`], tofuSource: tofuChangelog(tofu) }),
  signs: [{ error: new RegExp(`There is no function named "${name}"|unknown function called: ${name}\\b`) }],
  what: `there is no ${name}() function`,
  fix: instead ? `Write ${instead}` : null,
  source: terraform ? changelog(terraform) : tofuChangelog(tofu ?? ''),
}));
