export const COMMANDS = [
  'run',
  'upgrade',
  'pin',
  'bisect',
  'repro',
  'list',
  'fetch',
  'init',
  'report',
  'cache ls',
  'cache verify',
  'cache prune',
];

/** Commands other than `run` that print JSON, as run in fixtures/features. */
export const JSON_COMMANDS = [
  'list --scenario weak --json',
  'list --github-matrix --shards 2',
  'upgrade replaced --from terraform=1.9.8 --to terraform=1.10.0 --json -',
  'run --scenario differs --changed HEAD --json -',
  'pin too-loose --terraform 1.9.8,1.10.0 --json -',
  'bisect differs --good 1.9.8 --bad 1.10.0 --output quota --json',
];

/** Each flag of a help text, and whether it takes a value: `required`, `optional` or `none`. */
export function flagsInHelp(help) {
  return Object.fromEntries(
    [...help.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)(?: ([<[]))?/gm)].flatMap(([, short, long, bracket]) =>
      [short, long].filter(Boolean).map((flag) => [flag, { '<': 'required', '[': 'optional' }[bracket] ?? 'none']),
    ),
  );
}
