import type { Listing, ProviderAddress } from '../install/types.js';
import type { ValueChange } from '../model/assumption.js';
import type { ExploredSoFar, InputPlace, InputSet, Retreat } from '../model/exploration.js';
import type { Job, Values } from '../model/job.js';
import type { PhaseRecord, RecordedDiagnostic, RecordOf } from '../model/record.js';
import type { JsonObject } from '../support/json.js';
import type { Tool } from '../versions/version.js';

/**
 * A question is a generator. It yields what it needs, the engine sends the answer back, and at the end it returns its
 * own answer. It touches no file, process or clock, so the same answers always lead it the same way.
 */
export type Question<Answer> = Generator<Request, Answer, unknown>;

export type Request =
  | { readonly kind: 'run'; readonly jobs: readonly Job[] }
  | { readonly kind: 'all'; readonly questions: readonly Question<unknown>[] }
  | { readonly kind: 'list'; readonly of: Tool | ProviderAddress }
  | ({ readonly kind: 'schemas' } & SchemasRequest)
  | {
      readonly kind: 'suggest';
      readonly purpose: 'cure' | 'control';
      readonly error: RecordedDiagnostic;
      readonly values: Values;
    }
  | { readonly kind: 'explore'; readonly phase: PhaseRecord; readonly soFar: ExploredSoFar }
  | ({ readonly kind: 'retreat' } & RetreatRequest)
  | { readonly kind: 'removable'; readonly phase: PhaseRecord; readonly vars: JsonObject };

export interface SchemasRequest {
  /** Stands for the code that it ran. */
  readonly phase: PhaseRecord;
  readonly provider: string;
  readonly versions: readonly string[];
}

export interface RetreatRequest {
  readonly errors: readonly RecordedDiagnostic[];
  readonly vars: JsonObject;
  /** The set that it was built on. */
  readonly foundation: JsonObject;
  /** Take out whole variables, which loses more and needs fewer runs. */
  readonly isWhole: boolean;
}

/** Runs jobs side by side. The records come in the order of the jobs. */
export function* runJobs<Ran extends Job>(jobs: readonly Ran[]): Question<RecordOf<Ran>[]> {
  return jobs.length === 0 ? [] : ((yield { kind: 'run', jobs }) as RecordOf<Ran>[]);
}

export function* runJob<Ran extends Job>(job: Ran): Question<RecordOf<Ran>> {
  const [record] = yield* runJobs([job]);
  return record as RecordOf<Ran>;
}

/** Asks questions side by side. They must not change anything that they share, as they end in any order. */
export function* askAll<Answer>(questions: readonly Question<Answer>[]): Question<Answer[]> {
  return (yield { kind: 'all', questions }) as Answer[];
}

/** The versions of a tool or a provider. Null where no source can list them. */
export function* listVersions(of: Tool | ProviderAddress): Question<Listing | null> {
  return (yield { kind: 'list', of }) as Listing | null;
}

/** For each version whose schema is cached: how many of the names that the code uses it lacks. Downloads nothing. */
export function* countUnknownNames(request: SchemasRequest): Question<Record<string, number>> {
  return (yield { kind: 'schemas', ...request }) as Record<string, number>;
}

/** Changes to some values that may each cure an error, the likeliest first. */
export function* askForCures(error: RecordedDiagnostic, values: Values): Question<ValueChange[]> {
  return (yield { kind: 'suggest', purpose: 'cure', error, values }) as ValueChange[];
}

/** Changes that together give every assumption which reaches an error another value of the same shape. */
export function* askForControl(error: RecordedDiagnostic, values: Values): Question<ValueChange[]> {
  return (yield { kind: 'suggest', purpose: 'control', error, values }) as ValueChange[];
}

/** The next set of inputs to try on the code that a phase ran. Null where nothing more can be reached. */
export function* askForSet(phase: PhaseRecord, soFar: ExploredSoFar): Question<InputSet | null> {
  return (yield { kind: 'explore', phase, soFar }) as InputSet | null;
}

/** A set without the parts that some errors may come from. */
export function* askForRetreat(request: RetreatRequest): Question<Retreat> {
  return (yield { kind: 'retreat', ...request }) as Retreat;
}

/** The parts of some inputs that the types of a phase's variables allow a caller to leave out. */
export function* askForRemovable(phase: PhaseRecord, vars: JsonObject): Question<InputPlace[]> {
  return (yield { kind: 'removable', phase, vars }) as InputPlace[];
}
