import { listsPlan } from '../terraform/subcommands.js';
import type { Rendered } from './rendered.js';

/** What a unit's `extra_arguments` pass to a plan. */
export interface PlanArguments {
  readonly varFiles: readonly { readonly path: string; readonly isOptional: boolean }[];
  /** From `-var`, which wins over any variable file. */
  readonly flagVars: Readonly<Record<string, string>>;
  /** From `TF_VAR_*`. */
  readonly envVars: Readonly<Record<string, string>>;
}

export function readPlanArguments({ terraform }: Rendered): PlanArguments {
  const blocks = Object.values(terraform?.extra_arguments ?? {}).filter(({ commands }) => listsPlan(commands));
  const valuesOf = (flag: string, words: readonly string[] | null | undefined): string[] =>
    (words ?? []).flatMap((word, index, all) => {
      const [, name, value = all[index + 1]] = /^--?([\w-]+)(?:=(.*))?$/s.exec(word) ?? [];
      return name === flag && value !== undefined ? value : [];
    });
  const pairs = blocks.flatMap((block) => valuesOf('var', block.arguments)).map((pair) => pair.split(/=(.*)/s, 2));
  const variables = blocks.flatMap((block) => Object.entries(block.env_vars ?? {}));
  return {
    varFiles: blocks.flatMap((block) => [
      ...[...valuesOf('var-file', block.arguments), ...(block.required_var_files ?? [])].map((path) => ({
        path,
        isOptional: false,
      })),
      ...(block.optional_var_files ?? []).map((path) => ({ path, isOptional: true })),
    ]),
    flagVars: Object.fromEntries(pairs.map(([name = '', value = '']) => [name, value])),
    envVars: Object.fromEntries(
      variables.flatMap(([name, value]) => (name.startsWith('TF_VAR_') ? [[name.slice('TF_VAR_'.length), value]] : [])),
    ),
  };
}
