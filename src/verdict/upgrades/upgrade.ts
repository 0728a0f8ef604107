import type { Upgrade } from '../../model/upgrade.js';

export function isDestructive({ action }: { readonly action: string }): boolean {
  return action === 'delete' || action === 'replace';
}

/** `onChanges` is `--fail-on changes`. */
export function turnsRed({ status, breaks }: Upgrade, onChanges: boolean): boolean {
  return status === 'destroys' || status === 'fail' || (onChanges && (status === 'changes' || breaks.length > 0));
}
