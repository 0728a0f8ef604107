import { z } from 'zod';
import type { CtyType } from '../support/wire/cty.js';
import { assumptionSchema, errorTraceSchema } from './assumption.js';
import { cellProviderSchema } from './cell.js';
import { diagnosticSchema, functionCallSchema, testRunSchema } from './diagnostic.js';
import type { Expectation } from './expectation.js';
import type { CellJob, Job } from './job.js';
import { cellJobSchema, upgradeJobSchema } from './job.js';
import { OTHER_STORED, PROVIDER_MODES, SOURCES, STEPS } from './names.js';
import type { Infer } from './parts.js';
import { jsonValue, outageSchema, reasonSchema, stringList, toolName, wholeNumber } from './parts.js';
import { coverageSchema, planSchema, resourceChangeSchema } from './plan.js';
import { scenarioSchema } from './scenario.js';
import { breakSchema, forcingValueSchema, newDefaultSchema, pinToChangeSchema, sideSchema } from './upgrade.js';

export const stepUsesSchema = z.object({
  providers: z.boolean(),
  variables: z.boolean(),
  /** The values of data sources and resources. */
  data: z.boolean(),
  /** Objects that have been applied. Such a step also runs provisioners. */
  objects: z.boolean().optional(),
});
/** What a step works with, and so what its errors can come from. */
export type StepUses = Infer<typeof stepUsesSchema>;

const recordedDiagnosticSchema = diagnosticSchema.extend({ trace: errorTraceSchema.optional() });
/** Every error has a trace, and no warning has one. */
export type RecordedDiagnostic = Infer<typeof recordedDiagnosticSchema>;

const commandSchema = z.object({
  step: z.enum(STEPS),
  /** For a command that checked something which its step runs without, such as the backend: what it checked. It keeps only the module's errors. */
  check: z.string().optional(),
  uses: stepUsesSchema,
  /** What the process returned, or null if it was killed or never ran. `endingOf` says what it means. */
  exitCode: z.int().nullable(),
  diagnostics: z.array(recordedDiagnosticSchema),
  /** Something happened to the command that says nothing of the module. */
  trouble: reasonSchema.nullable(),
  tests: z.array(testRunSchema).optional(),
  /** For each run block of the tests: the resources in its plan or state, by their addresses without keys. */
  testedResources: z.array(z.object({ file: z.string(), run: z.string(), addresses: stringList })).optional(),
  /** What a plan over existing objects would change. Absent unless it exited 2, for "has changes". */
  changed: z.array(resourceChangeSchema).optional(),
});
/** One Terraform command. Its diagnostics have the user's paths, and no secrets. */
export type CommandRecord = Infer<typeof commandSchema>;

const sampleSchema = z.object({ type: z.custom<CtyType>(), value: jsonValue });
/** One value that we mocked for a top-level attribute or nested block, with its type. It can be pasted into `mocks:`. */
export type Sample = Infer<typeof sampleSchema>;

const assumedValueSchema = z.object({
  type: z.string(),
  /** Its names from the object down: `root_block_device.encrypted`. */
  attribute: z.string(),
  /** What would have given the real value: the cloud at the old side's apply, or a refresh by the new provider. */
  source: z.enum(['cloud', 'refresh']),
  /** The other stored values with which the provider takes another action. */
  other: z.enum(OTHER_STORED),
  /** For a boolean: what the new side wants. */
  wanted: z.boolean().optional(),
  /** Neither side sets it, and the new provider no longer leaves it to the cloud. */
  isNoLongerComputed: z.boolean().optional(),
});
/** A stored value that an upgrade's plan depends on, and that a real cloud may have otherwise. */
export type AssumedValue = Infer<typeof assumedValueSchema>;

const addedDefaultSchema = z.object({
  type: z.string(),
  attribute: z.string(),
  /** Of its value as text. The value is in the plan, which is masked. */
  fingerprint: z.string(),
});
/** A default that the provider of an upgrade's new side has, and that the old side's state lacks. */
export type AddedDefault = Infer<typeof addedDefaultSchema>;

export const mockFactsSchema = z.object({
  /** The types that the real provider planned or read. */
  real: stringList,
  /** Those of them for which it gave an error. */
  refused: stringList,
  /** The types for which its validation gave an error, and `provider` for its own settings. */
  rejected: stringList,
  /** The types for which we gave values. */
  faked: stringList,
  /** What the real provider could not do offline. Without a type, it could not be configured. */
  fallbacks: z.array(z.object({ type: z.string().nullable(), why: z.string() })),
  /** `TYPE.argument`, for each planned type: only the cloud knows whether a change of it forces a replacement. */
  mayReplace: stringList.optional(),
  /** The types whose mocked plan shows replacements, since the profile lists the arguments that force one. */
  listsReplacements: stringList.optional(),
  /** `TYPE.argument`, for each that the module leaves unset and a provider with our empty settings filled in. */
  fromEmptySettings: stringList.optional(),
  /** The settings that came from the profile's defaults. */
  defaulted: stringList,
  /** `TYPE.attribute`, for each that a mocked apply gave a value. */
  invented: stringList,
  /** The types for which a plan refuses or changes an object that we mocked, although its arguments are as they were. */
  drifted: stringList,
  /**
   * By type, then by attribute: what we mocked and the module may read. Where the mocked value quotes an argument or a
   * setting, as an ARN does a name and a region, the sample has a name or region of ours, since the user's may be secret.
   */
  samples: z.record(z.string(), z.record(z.string(), sampleSchema)),
  /** These two only in an upgrade, and absent where there is none. */
  assumed: z.array(assumedValueSchema).optional(),
  addedDefaults: z.array(addedDefaultSchema).optional(),
  /** The result must not be cached, since a fallback may not happen again in another run. */
  provisional: z.boolean(),
});
/** Who answered for one provider in one phase. Types are written as in matrix.yml: `TYPE` or `data.TYPE`. */
export type MockFacts = Infer<typeof mockFactsSchema>;

const providerSchema = cellProviderSchema.omit({ plan: true, faked: true, profileError: true }).extend({
  name: z.string(),
  address: z.object({ host: z.string(), namespace: z.string(), type: z.string() }),
  /** Every constraint on it in the module tree. One in a remote module is not local. */
  pins: z.array(z.object({ constraint: z.string(), isLocal: z.boolean() })),
  hasProfile: z.boolean(),
  /** Why it was unavailable, or could not be spoken to. */
  unavailable: reasonSchema.optional(),
  /** The errors that `init` would give for its pins. A mock attaches in a way that skips Terraform's own check. */
  refusal: z.array(recordedDiagnosticSchema).optional(),
  outage: outageSchema.optional(),
  mock: mockFactsSchema.omit({ samples: true }).optional(),
});
export type ProviderRecord = Infer<typeof providerSchema>;

export const misfitSchema = z.object({
  provider: z.string(),
  /** Its index among the rules. Null for a setting of the provider's profile. */
  rule: wholeNumber.nullable(),
  /** Null for the rule's type or its `when`. */
  attribute: z.string().nullable(),
  message: z.string(),
});
/** A part of the user's `mocks:` or profile that one version of a provider has no place for. */
export type MisfitPart = Infer<typeof misfitSchema>;

const phaseSchema = z.object({
  release: z.object({ tool: toolName, version: z.string() }),
  /** The scenario's own folder, and a hash of its files and inputs. */
  dir: z.string(),
  digest: z.string(),
  /** Null where it was unavailable. */
  binary: z.object({ source: z.enum(SOURCES), sha256: z.string() }).nullable(),
  providers: z.array(providerSchema),
  /** Nothing runs without a remote module: either its source could not be reached, or it has no such module. */
  missingModule: z
    .union([z.object({ reason: reasonSchema }), z.object({ error: recordedDiagnosticSchema })])
    .optional(),
  /** Every command that ran, in order. Empty where the phase did not start. */
  commands: z.array(commandSchema),
  assumptions: z.array(assumptionSchema),
  /** For a root module: what its variable files set and it does not declare. */
  undeclaredVariables: z.array(z.object({ name: z.string(), file: z.string() })),
  /** After an apply, with its outputs and what its provisioners would have done. */
  plan: planSchema.nullable(),
  coverage: coverageSchema.nullable(),
  /** The ids of the resource blocks that have an instance in the plan. */
  plannedBlocks: stringList.optional(),
  /** The backend, remote states or test files that the release did not check. Absent where no check was due. */
  unchecked: stringList.optional(),
  /** The provisioners that could not be made harmless, and were left out. */
  skippedProvisioners: z.array(z.object({ file: z.string(), line: wholeNumber, why: z.string() })),
  misfits: z.array(misfitSchema.extend({ origin: z.string() })),
  /** Absent where nothing ran. */
  sandboxed: z.boolean().optional(),
  log: z.string(),
  durationMs: z.number(),
});
/** Steps on one release, one set of provider versions and one version of the source. It stops at the first that fails. */
export type PhaseRecord = Infer<typeof phaseSchema>;

const common = z.object({
  scenario: scenarioSchema,
  phases: z.array(phaseSchema),
  /** What kept the job from running, or from running to its end. */
  trouble: reasonSchema.nullable(),
  /** How often it ran. A record from the cache has 0. */
  runs: wholeNumber,
});

export const cellRecordSchema = common.extend({
  job: cellJobSchema,
  /** The scenario's known failures. */
  expect: z.array(z.custom<Expectation>()),
  /** The mode that was asked for, for each provider that the job lists. */
  modes: z.record(z.string(), z.enum(PROVIDER_MODES)),
  /** Whether the scenario has tests, and was asked to run them. They get a second phase where the release can. */
  wantsTests: z.boolean(),
  /** The calls of functions that the binary lacks. */
  unknownFunctions: z.array(functionCallSchema),
  repro: z.string().nullable(),
});
/** What happened in a cell or a probe. It holds no conclusion. */
export type CellRecord = Infer<typeof cellRecordSchema>;

/** A mocked or generated value that flows into an argument. Two with the same key are the same value. */
const suppliedValueSchema = z.object({ name: z.string(), key: z.string() });

const changeTraceSchema = z.object({
  address: z.string(),
  /** By changed attribute: those that flow into it. Null where the side has no such block. */
  newSide: z.record(z.string(), z.array(suppliedValueSchema)).nullable(),
  oldSide: z.record(z.string(), z.array(suppliedValueSchema)).nullable(),
  /** The changed attributes that the old side's code surely set. */
  setByOldSide: stringList,
  /** Those that the code of one side does not have at all. Absent where there is none. */
  onOneSide: stringList.optional(),
  /** For a replacement. */
  values: z.array(forcingValueSchema).optional(),
});
/** Where the values of an update or a replacement come from. */
export type ChangeTrace = Infer<typeof changeTraceSchema>;

const moveSchema = z.object({
  /** The innermost of the user's modules that holds both addresses: as reports name it, and from the scenario's folder. */
  dir: z.string(),
  path: z.string(),
  from: z.string(),
  to: z.string(),
  text: z.string(),
  /** Whether one of its addresses lies in a remote module. */
  crossesPackages: z.boolean(),
});
/** A `moved` block from an object that is destroyed to one just like it that is created. */
export type Move = Infer<typeof moveSchema>;

export const upgradeRecordSchema = common.extend({
  job: upgradeJobSchema,
  /** The versions that each side ran with, from the old to the new. Empty where one could not be resolved. */
  sides: z.array(sideSchema),
  /** Every side has the same code, values and versions. Then there are phases only if the user asked for a run. */
  identical: z.boolean().optional(),
  /** The ref of the old side does not have the scenario's folder. */
  isNewFolder: z.boolean().optional(),
  /** Where a side is not just what its ref has. */
  notes: stringList.optional(),
  /** The release that wrote a given state, where the file says. */
  stateWrittenBy: sideSchema.optional(),
  /** By phase. */
  changeTraces: z.array(z.array(changeTraceSchema)),
  /** The old side, planned against its own state. It runs only once some plan has had changes. */
  selfPlan: phaseSchema.optional(),
  breaks: z.array(breakSchema),
  /** The blocks that changed code takes an instance of, by their addresses in their own modules. */
  indexed: z.array(z.string()).optional(),
  moves: z.array(moveSchema),
  /** The old versions of the providers that moved, although a deployed lock file would have kept them. */
  keptProviders: sideSchema.optional(),
  /** These two are absent where there is none. */
  newDefaults: z.array(newDefaultSchema).optional(),
  pinsToChange: z.array(pinToChangeSchema).optional(),
  repro: z.string(),
});
/** What happened in an upgrade. It has one phase for each side that was to run. It holds no conclusion. */
export type UpgradeRecord = Infer<typeof upgradeRecordSchema>;

export type JobRecord = CellRecord | UpgradeRecord;

export type RecordOf<Ran extends Job> = Ran extends CellJob ? CellRecord : UpgradeRecord;
