const MOST_LISTED = 5;

/** `a, b and c`. A long list keeps its two ends. */
export function listOf(items: readonly string[]): string {
  const all = [...new Set(items)];
  if (all.length > MOST_LISTED) return `${all[0]}, ${all.at(-1)} and ${all.length - 2} between`;
  return all.length < 2 ? all.join('') : `${all.slice(0, -1).join(', ')} and ${all.at(-1)}`;
}

export function quote(constraint: string): string {
  return JSON.stringify(constraint);
}

/** The Terragrunt hooks that an error may come from, for a message. */
export function describeHooks(names: readonly string[]): string {
  return `${listOf(names)}, which ${names.length > 1 ? 'were' : 'was'} not run`;
}
