// The fixed sets of words that the schemas use. They stand apart so that reading one does not load the validator.

export const STEPS = ['init', 'validate', 'plan', 'apply', 'replan', 'destroy', 'test'] as const;
export type Step = (typeof STEPS)[number];

export const DEFAULT_STEPS: readonly Step[] = ['init', 'validate', 'plan'];

export const STATUSES = ['pass', 'fail', 'crash', 'untested', 'not-applicable'] as const;
export type Status = (typeof STATUSES)[number];

export const TEST_STATUSES = ['pass', 'fail', 'skip', 'untested'] as const;

export const SOURCES = ['installed', 'official', 'conda-forge'] as const;
export type SourceName = (typeof SOURCES)[number];

export const PROVIDER_MODES = ['real', 'mock', 'faked', 'inferred'] as const;
export type ProviderMode = (typeof PROVIDER_MODES)[number];

/** Who planned a provider's resources: the real binary, our mock, or each for some types. */
export const PLAN_KINDS = ['real', 'faked', 'mixed'] as const;
export type PlanKind = (typeof PLAN_KINDS)[number];

/**
 * Why a probe was run: to try the providers' minimum versions, to find the version to blame, to see whether a failure
 * repeats, to see whether a mock fits another provider version, to try other values in place of ours, or to run a
 * module with other inputs than its own.
 */
export const QUESTIONS = ['floor', 'blame', 'repeat', 'mocks', 'inputs', 'explore'] as const;

export const FAIL_ON = ['differences', 'hazards', 'warnings', 'changes'] as const;
export type FailOn = (typeof FAIL_ON)[number];

export const PIN_STANDINGS = [
  'backed',
  /** It allows no failure, but nothing near its minimum version was seen to pass. */
  'partly-backed',
  'could-loosen',
  'too-loose',
  'no-pin',
  'invalid',
  'no-evidence',
] as const;

export const FINDING_KINDS = [
  'too-loose',
  'unmet-expect',
  'malformed-pin',
  'empty-pin',
  'proposal-excludes-passes',
  'proposal-reaches-hazard',
  'missing-shard',
  'no-resources',
  'provider-not-exercised',
  'provider-differs',
  'broken',
  'flaky',
  'unsettled',
  'low-coverage',
  'version-file-excluded',
] as const;

export const UPGRADE_STATUSES = ['clean', 'changes', 'destroys', 'fail', 'untested', 'identical'] as const;

export const OTHER_STORED = ['matching', 'differing'] as const;

/** What an upgrade may do to a resource, the most serious first. `forget` is what a `removed` block does. */
export const ACTIONS = ['delete', 'replace', 'update', 'forget', 'create', 'move'] as const;

export const BREAK_KINDS = [
  'variable-removed',
  'variable-required',
  'variable-narrowed',
  'default-changed',
  'output-removed',
  'pin-tightened',
] as const;

/** The selector of the release that a root uses. It stays the same when that release moves, so that the two can be compared. */
export const IN_USE = 'in use';
