import { type Command, Option } from 'commander';

const SELECT = 'What to run:';
const SIDES = 'Old and new versions, such as terraform=1.5.7,aws=5.100.0,ref=v2.1.0:';
const BINARIES = 'How to run:';
const VERDICT = 'What fails the run:';
const OUTPUT = 'Reports (a file, or - for standard output):';

/** Syntax, description, help group, and whether it may be repeated. */
const FLAGS = {
  config: ['--config <file>', 'default: the nearest matrix.yml', SELECT],
  noConfig: ['--no-config', 'ignore matrix.yml', SELECT],
  terraform: ['--terraform <list>', 'versions, such as 1.5,latest or ">= 1.3"', SELECT, true],
  tofu: ['--tofu <list>', 'OpenTofu versions, such as latest', SELECT, true],
  provider: ['--provider <name=list>', 'versions, such as aws=4.67.0,latest', SELECT, true],
  providerMode: ['--provider-mode <name=mode>', 'real, mock, faked or inferred', SELECT, true],
  scenario: ['--scenario <glob>', 'only these scenarios', SELECT, true],
  base: ['--base <ref>', "default: the pull request's base, or the default branch", SELECT],
  changed: ['--changed <ref>', 'only what changed since this git ref', SELECT],
  steps: ['--steps <list>', 'from init, validate, plan, apply, replan, destroy, test', SELECT, true],
  apply: ['--apply', 'also apply and destroy, with no cloud', SELECT],
  test: ['--test', "also run the module's own tests", SELECT],
  var: ['--var <name=value>', 'set a variable', SELECT, true],
  varJson: ['--var-json <name=json>', 'set a variable to a JSON value', SELECT, true],
  varFile: ['--var-file <file>', 'set variables from a file', SELECT, true],
  module: ['--module <source=dir>', 'use this folder for a remote module', SELECT, true],
  allPatches: ['--all-patches', 'every release in a range, not a sample', SELECT],
  noProbes: ['--no-probes', 'no extra runs to find inputs or causes', SELECT],
  noExplore: ['--no-explore', 'use only the given inputs', SELECT],
  shard: ['--shard <i/n>', 'only this part of the runs, such as 1/3', SELECT],
  resolved: ['--resolved <text>', 'versions from "list --github-matrix"', SELECT],
  from: ['--from <versions>', 'deployed today; ref=last-tag works too', SIDES],
  via: ['--via <versions>', 'apply these on the way', SIDES, true],
  to: ['--to <versions>', 'upgrade to these; default: your files', SIDES, true],
  state: ['--state <file>', 'start from this state file', SIDES],
  source: ['--source <list>', 'installed, official or conda-forge', BINARIES, true],
  cacheDir: ['--cache-dir <dir>', 'where downloads and results are kept', BINARIES],
  offline: ['--offline', 'download nothing', BINARIES],
  noCache: ['--no-cache', 'ignore cached results', BINARIES],
  jobs: ['--jobs <n>', 'runs at once; default: one per core', BINARIES],
  timeout: ['--timeout <seconds>', 'per step; default: 300', BINARIES],
  sandbox: ['--sandbox <mode>', 'auto (default), require or off', BINARIES],
  trustConfig: ['--trust-config', "let a pull request's matrix.yml reach outside the sandbox", BINARIES],
  failFast: ['--fail-fast', 'stop after the first failure', BINARIES],
  pin: ['--pin <constraint>', 'test this required_version instead', VERDICT],
  providerPin: ['--provider-pin <name=constraint>', 'test this provider pin instead', VERDICT, true],
  keepPins: ['--keep-pins', 'let Terraform enforce the pins', VERDICT],
  allowMissing: ['--allow-missing', 'do not fail for unavailable releases', VERDICT],
  failOn: ['--fail-on <list>', 'differences, hazards, warnings, changes', VERDICT, true],
  minCoverage: ['--min-coverage <percent>', 'fail if fewer resources are tested', VERDICT],
  baseline: ['--baseline <file>', 'compare with this earlier JSON report', VERDICT],
  onlyNew: ['--only-new', 'fail only for what is new since then', VERDICT],
  verbose: ['--verbose', 'print every detail', OUTPUT],
  json: ['--json <file>', 'the full report', OUTPUT],
  junit: ['--junit <file>', 'JUnit XML', OUTPUT],
  markdown: ['--markdown <file>', 'for a pull request', OUTPUT],
  html: ['--html <file>', 'a page to explore the results', OUTPUT],
  table: ['--table <file>', 'a compatibility table for a README', OUTPUT],
  coverage: ['--coverage <file>', 'the tested resources, as LCOV', OUTPUT],
  comment: ['--comment <id>', 'keep one comment on the pull request', OUTPUT],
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
  'module',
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
