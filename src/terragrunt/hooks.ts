import type { Unit } from '../module/tree.js';
import { CHECKING, INITIALIZING } from '../terraform/subcommands.js';
import type { Rendered } from './rendered.js';

const READING = ['terragrunt-read-config', 'read-config'];
const PREPARING = [...READING, 'init-from-module', ...INITIALIZING];

/** For each kind of hook, the commands on which it has run by the time that Terraform checks the code. */
const EARLY = { before_hook: [...PREPARING, ...CHECKING], after_hook: PREPARING, error_hook: [] as string[] };

/** The hooks that are switched on. We run none of them. */
export function listHooks({ terraform }: Rendered): Unit['hooks'] {
  return (['before_hook', 'after_hook', 'error_hook'] as const).flatMap((kind) =>
    Object.entries(terraform?.[kind] ?? {})
      .filter(([, hook]) => hook.if !== false)
      .map(([label, { commands }]) => {
        const isOn = (some: readonly string[]): boolean => (commands ?? []).some((command) => some.includes(command));
        return {
          name: `${kind} "${label}"`,
          precedesPlan: isOn(EARLY[kind]),
          precedesSource: isOn(
            { before_hook: [...READING, 'init-from-module'], after_hook: READING, error_hook: [] }[kind],
          ),
        };
      }),
  );
}
