/** The commands that run provisioners, and that a real provider acts on. */
export const APPLYING = ['apply', 'destroy', 'test'];

/** The commands that take `-var` whatever else they are given. `apply` refuses it beside a saved plan. */
export const TAKING_VARIABLES = ['plan', 'console', 'test'];

/** Whether a list of Terraform's subcommands, as Terragrunt's files write one, covers a plan. */
export function listsPlan(subcommands: readonly string[] | null | undefined): boolean {
  return subcommands?.includes('plan') ?? false;
}

/** The commands that Terragrunt runs to get a folder ready for a plan. */
export const INITIALIZING = ['init'];

/** The commands that check a module's code, and change nothing. */
export const CHECKING = ['validate', 'plan'];
