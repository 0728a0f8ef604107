import { type Command, Option } from 'commander';

const SELECT = 'What to run:';
const SIDES = 'Sides, each KEY=VALUE,… with terraform, tofu, ref or a provider as keys:';
const BINARIES = 'Binaries and speed:';
const VERDICT = 'The verdict:';
const OUTPUT = 'Reports (- is standard output):';

/** Syntax, description, help group, and whether it may be repeated. */
const FLAGS = {
  config: ['--config <file>', 'default: matrix.yml, from here up to the repository root', SELECT],
  noConfig: ['--no-config', 'ignore matrix.yml', SELECT],
  terraform: ['--terraform <list>', 'selectors, such as 0.12,1.5.7,latest or ">= 1.3, < 1.6"', SELECT, true],
  tofu: ['--tofu <list>', 'OpenTofu selectors; either list replaces both of matrix.yml', SELECT, true],
  provider: ['--provider <name=list>', 'versions of a provider, one cell each', SELECT, true],
  providerMode: ['--provider-mode <name=mode>', 'real, mock, faked or inferred; * names every provider', SELECT, true],
  scenario: ['--scenario <glob>', 'only the scenarios of this name', SELECT, true],
  changed: ['--changed <ref>', 'only the scenarios that a change since this git ref can reach', SELECT],
  steps: [
    '--steps <list>',
    'from init, validate, plan, apply, replan, destroy, test; each brings what it needs',
    SELECT,
    true,
  ],
  apply: ['--apply', 'also apply, plan again and destroy, with no cloud', SELECT],
  test: ['--test', "also run the module's own test files", SELECT],
  var: ['--var <name=value>', 'set a variable', SELECT, true],
  varJson: ['--var-json <name=json>', 'set a variable to a value of any type, null included', SELECT, true],
  varFile: ['--var-file <file>', 'set variables from a file', SELECT, true],
  allPatches: ['--all-patches', 'every release of a range, not a sample', SELECT],
  noProbes: ['--no-probes', 'run the matrix and nothing else: no solving for inputs, floors, repeats or blame', SELECT],
  noExplore: ['--no-explore', 'run a reusable module with its given inputs only', SELECT],
  shard: ['--shard <i/n>', 'only this share of the cells', SELECT],
  resolved: ['--resolved <text>', 'the versions from "list --github-matrix"', SELECT],
  from: ['--from <side>', 'what is deployed; ref=last-tag is the last release', SIDES],
  via: ['--via <side>', 'apply here on the way', SIDES, true],
  to: ['--to <side>', 'plan here; default: the working tree, with the same versions', SIDES, true],
  state: ['--state <file>', 'start from this state, in place of an apply', SIDES],
  source: ['--source <list>', 'in order, from installed, official, conda-forge', BINARIES, true],
  cacheDir: ['--cache-dir <dir>', "default: the user's cache folder", BINARIES],
  offline: ['--offline', 'use only what is installed or cached', BINARIES],
  noCache: ['--no-cache', 'run cached cells again; binaries stay cached', BINARIES],
  jobs: ['--jobs <n>', 'cells at once; default: the number of cores', BINARIES],
  timeout: ['--timeout <seconds>', 'for each step; default: 300', BINARIES],
  sandbox: ['--sandbox <mode>', 'auto, require or off; default: auto, which on a pull request means require', BINARIES],
  trustConfig: [
    '--trust-config',
    'on a pull request or with --sandbox require, let matrix.yml reach outside a cell',
    BINARIES,
  ],
  failFast: ['--fail-fast', 'start no more cells after a failure', BINARIES],
  pin: ['--pin <constraint>', 'judge this required_version in place of the declared ones', VERDICT],
  providerPin: ['--provider-pin <name=constraint>', 'the same for a provider', VERDICT, true],
  keepPins: ['--keep-pins', 'lift nothing: run the module exactly as written', VERDICT],
  allowMissing: ['--allow-missing', 'a release that cannot be had does not change the exit code', VERDICT],
  failOn: [
    '--fail-on <list>',
    'also fail for differences, hazards, warnings, or the changes of an upgrade',
    VERDICT,
    true,
  ],
  minCoverage: ['--min-coverage <percent>', 'fail if fewer of the resource blocks are planned or tested', VERDICT],
  baseline: ['--baseline <file>', 'an earlier JSON report to compare with', VERDICT],
  onlyNew: ['--only-new', 'fail only for what the baseline did not have', VERDICT],
  verbose: ['--verbose', 'print every detail, and a line for each run', OUTPUT],
  json: ['--json <file>', 'the full report', OUTPUT],
  junit: ['--junit <file>', 'JUnit XML', OUTPUT],
  markdown: ['--markdown <file>', 'the evidence for a pull request', OUTPUT],
  html: ['--html <file>', 'one self-contained page', OUTPUT],
  table: ['--table <file>', 'a compatibility table for a README', OUTPUT],
  coverage: ['--coverage <file>', 'the resource blocks that were reached, as LCOV', OUTPUT],
  comment: ['--comment <id>', 'in GitHub Actions, keep a comment of this id on the pull request', OUTPUT],
} as const satisfies Record<string, readonly [string, string, string, true?]>;

type FlagName = keyof typeof FLAGS;
type ValueOf<Flag> = Flag extends readonly [string, string, string, true]
  ? string[]
  : Flag extends readonly [`${string}<${string}`, ...unknown[]]
    ? string
    : boolean;

/** The flags as commander hands them over. A list flag holds one entry for each time it was given. */
export type Flags = { readonly [Name in Exclude<FlagName, 'config' | 'json'>]?: ValueOf<(typeof FLAGS)[Name]> } & {
  readonly config?: string | false;
  readonly cache?: boolean;
  readonly probes?: boolean;
  readonly explore?: boolean;
  readonly json?: string | true;
};

export const CELL_FLAGS: readonly FlagName[] = [
  'config',
  'trustConfig',
  'provider',
  'providerMode',
  'var',
  'varFile',
  'source',
  'cacheDir',
  'offline',
];
export const MATRIX_FLAGS: readonly FlagName[] = [
  ...CELL_FLAGS,
  'terraform',
  'tofu',
  'scenario',
  'allPatches',
  'pin',
  'providerPin',
];
export const RUNNING_FLAGS: readonly FlagName[] = ['steps', 'apply', 'test', 'jobs', 'timeout', 'sandbox', 'noCache'];
export const REPORT_FLAGS: readonly FlagName[] = [
  'allowMissing',
  'failOn',
  'verbose',
  'json',
  'junit',
  'markdown',
  'html',
  'table',
  'comment',
];

export function withFlags(command: Command, names: readonly FlagName[]): Command {
  for (const [name, [syntax, description, group, repeats]] of Object.entries<readonly [string, string, string, true?]>(
    FLAGS,
  )) {
    if (!names.includes(name as FlagName)) continue;
    const option = new Option(syntax, description).helpGroup(group);
    command.addOption(
      repeats
        ? option.argParser((value: string, earlier: string[] | undefined) => [...(earlier ?? []), value])
        : option,
    );
  }
  return command;
}

export function withExamples(command: Command, examples: readonly string[]): Command {
  return command.addHelpText('after', `\nExamples:\n${examples.map((example) => `  tfmatrix ${example}`).join('\n')}`);
}
