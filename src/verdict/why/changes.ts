import { provisionerRemotePath } from '../../module/hazards/rules/provisioner-remote-path.js';
import type { Change } from './change.js';

const changelog = (version: string): string => `https://github.com/hashicorp/terraform/blob/v${version}/CHANGELOG.md`;

export const CHANGES: readonly Change[] = [
  {
    id: 'short-circuit',
    terraform: ['< 1.12.0'],
    tofu: ['< 1.10.0'],
    signs: [{ error: /^Attempt to get attribute from null value|argument must not be null/ }],
    what: '|| and && evaluate both sides',
    fix: 'Write the condition with ? :',
    source: changelog('1.12.2'),
  },
  {
    id: provisionerRemotePath.id,
    terraform: [provisionerRemotePath.affects],
    signs: [{ error: /\bscp: (?:~|\S*\$)/ }],
    what: "no shell expands ~ or $HOME in an upload's path",
    fix: 'Use a relative path, which starts in the home folder',
    source: provisionerRemotePath.source,
  },
];
