/** The commands that run provisioners, and that a real provider acts on. */
export const APPLYING = ['apply', 'destroy', 'test'];

/** The commands that take `-var` whatever else they are given. `apply` refuses it beside a saved plan. */
export const TAKING_VARIABLES = ['plan', 'console', 'test'];
