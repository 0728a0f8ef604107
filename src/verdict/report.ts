import type { ScenarioInfo } from '../execution/scenario-info.js';
import type { Outage } from '../install/types.js';
import type { Hazard } from '../module/hazards/hazard.js';
import type { DeclaredPin, ProposedPins } from '../pins/pin.js';
import type { Json } from '../support/json.js';
import type { PlanSnapshot } from '../terraform/plan/plan-snapshot.js';
import type { Step } from '../terraform/steps/step.js';
import type { Cell, Probe } from './cell/cell.js';
import type { Upgrade } from './upgrades/upgrade.js';

export const FAIL_ON = ['differences', 'hazards', 'warnings', 'changes'] as const;
export type FailOn = (typeof FAIL_ON)[number];

/** The choices that a verdict depends on. */
export interface RunSettings {
  /** Those that every scenario runs. */
  readonly steps: readonly Step[];
  readonly keepPins: boolean;
  readonly allowMissing: boolean;
  readonly failOn: readonly FailOn[];
  readonly proposed: ProposedPins;
  /** The cells come from a search of the releases, not from a matrix. */
  readonly searched?: boolean | undefined;
}

export interface Shard {
  /** From 1. */
  readonly index: number;
  readonly total: number;
  /** The ids of all cells of the whole matrix, in order. Shards that differ here do not belong together. */
  readonly cellIds: readonly string[];
}

/** What a run observed, before any conclusion is drawn across cells. */
export interface Observations {
  /** The version of tfmatrix. */
  readonly tfmatrix: string;
  readonly startedAt: string;
  readonly durationMs: number;
  /** The command that repeats the run, quoted for a POSIX shell. */
  readonly command: string;
  readonly settings: RunSettings;
  readonly scenarios: readonly ScenarioInfo[];
  /** By subject (`terraform`, `tofu`, a listed provider): every known stable release, oldest first. */
  readonly releases: Readonly<Record<string, readonly string[]>>;
  /** Exactly what the matrix asks for. */
  readonly cells: readonly Cell[];
  readonly probes?: readonly Probe[] | undefined;
  readonly upgrades?: readonly Upgrade[] | undefined;
  /** Under `--changed`: the scenarios that were left out, as no change since the ref reaches them. */
  readonly unreached?: { readonly ref: string; readonly scenarios: readonly string[] } | undefined;
  /** What was run. `commit` ends in `-dirty` where tracked files differ from it. */
  readonly origin?: { readonly repository: string; readonly commit: string; readonly folder: string } | undefined;
  /** By cell id. A report keeps them only for a shard, since differences are found on the merged whole. */
  readonly plans: Readonly<Record<string, PlanSnapshot>>;
  readonly notices: readonly string[];
  readonly outages: readonly Outage[];
  readonly shard: Shard | null;
  readonly interrupted: boolean;
}

export interface Difference {
  readonly scenario: string;
  readonly address: string;
  /** Each side with its cell ids. A secret reads `(sensitive)`; `absent` marks plans that lack the address. */
  readonly values: readonly { readonly cells: readonly string[]; readonly value: Json; readonly absent?: true }[];
}

export const PIN_STANDINGS = ['backed', 'could-loosen', 'too-loose', 'no-pin', 'invalid', 'no-evidence'] as const;

/** What the evidence says of one folder's pin on one subject. */
export interface PinReport {
  readonly dir: string;
  /** `terraform`, `tofu` or a provider's name. */
  readonly subject: string;
  /** The folder's own pins, then those of the local modules that it calls. */
  readonly declared: readonly DeclaredPin[];
  /** Null when the evidence supports none, and for OpenTofu when it needs no pin of its own. */
  readonly suggested: string | null;
  /** In place of a suggestion: the two versions that ran, between which the floor lies. */
  readonly gap?: { readonly above: string; readonly upTo: string } | undefined;
  /** Releases that the suggestion admits and that were not run. */
  readonly notRun: readonly string[];
  /** Of the proposed pin if there is one, else of the declared ones. */
  readonly standing: (typeof PIN_STANDINGS)[number];
  /** Older passing ranges that one constraint cannot also hold, as Terraform has no OR. */
  readonly alternatives: readonly string[];
  /** Whole sentences: what the pin really admits, what narrows it, why nothing is suggested. */
  readonly notes: readonly string[];
}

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
  /** Only in reports of 0.1.0. */
  'provider-differs',
  'broken',
  'flaky',
  'unsettled',
] as const;

/** The findings on a failure that the pins admit. */
export const BREACHES: readonly Finding['kind'][] = ['too-loose', 'broken', 'flaky', 'unsettled'];

/** A conclusion that a person should read. Errors decide the exit code. */
export interface Finding {
  readonly kind: (typeof FINDING_KINDS)[number];
  readonly severity: 'error' | 'warning';
  readonly scenario: string | null;
  readonly message: string;
  readonly cells: readonly string[];
  readonly file: string | null;
  readonly line: number | null;
}

/** Cell ids that changed since a baseline. */
export interface Changes {
  /** Also those that failed before, and now have an error that they lacked. */
  readonly newlyFailing: readonly string[];
  readonly newlyFailingProbes?: readonly string[] | undefined;
  readonly fixed: readonly string[];
  /** Cells on a release or listed provider version that the baseline did not have. */
  readonly newlyReleased: readonly string[];
  readonly newlyUntested: readonly string[];
  /** These three hold ids of upgrades. */
  readonly newlyFailingUpgrades?: readonly string[] | undefined;
  readonly fixedUpgrades?: readonly string[] | undefined;
  readonly newlyUntestedUpgrades?: readonly string[] | undefined;
}

export type ExitCode = 0 | 1 | 3 | 130;

/** The JSON report, the source of every other format. */
export interface Report extends Observations {
  readonly schemaVersion: 1;
  readonly differences: readonly Difference[];
  readonly hazards: readonly Hazard[];
  readonly pins: readonly PinReport[];
  readonly findings: readonly Finding[];
  /** Null without a baseline. */
  readonly changes: Changes | null;
  /** A baseline was asked for, and there was none. */
  readonly baselineMissing?: true | undefined;
  readonly exitCode: ExitCode;
}

export function stepsIn(
  { scenarios, settings }: Pick<Observations, 'scenarios' | 'settings'>,
  scenario: string,
): readonly Step[] {
  return scenarios.find(({ name }) => name === scenario)?.steps ?? settings.steps;
}
