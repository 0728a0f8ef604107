import type { Binary } from '../../install/types.js';
import { remember } from '../../support/collections.js';
import { Trouble } from '../../support/errors.js';
import type { JsonObject } from '../../support/json.js';
import { EMPTY_PROFILE } from '../profiles/profile.js';
import { chooseSettings } from '../profiles/settings.js';
import { AnswerLog } from './answer-log.js';
import { AppliedObjects } from './applied-objects.js';
import { keepInside } from './keep-inside.js';
import type { MockedPlanRules } from './mocked-plan.js';
import {
  type Configured,
  type ConfiguredRequest,
  NoAnswer,
  type ProviderCall,
  type ProviderError,
  quoteError,
} from './real/configured.js';
import { ruleValues } from './rules.js';
import { type Kind, labelOf } from './schema.js';
import type { MockedProvider, MockRequest, ProviderVersion } from './types.js';
import { hasSettings, type SettingsValidator, validateSettings } from './validate-settings.js';

/** What `MockFacts` calls a provider's own block. */
const SETTINGS_LABEL = 'provider';

/** A plan, a read or an apply, whose answer may hold the provider's error. */
export interface Call<Client> extends ProviderCall<Client> {
  refuses(answer: Buffer): boolean;
}

/**
 * One provider block in one Terraform command, on any protocol. It decides which calls reach the real provider.
 * A method that returns null leaves the answer to the caller, which mocks it.
 */
export interface Instance<Client> {
  readonly objects: AppliedObjects;
  readonly answerLog: Pick<AnswerLog, 'samples' | 'stored' | 'noteRejected' | 'hasRealAnswers'>;
  /** Gives the errors that are the module's own. `validator` is called only if the block sets something. */
  validate<Problem>(block: JsonObject, validator: () => Promise<SettingsValidator<Problem>>): Promise<Problem[]>;
  /** Gives the errors that are the module's own. `block` has `UNKNOWN_TEXT` for what is not known. */
  configure(block: JsonObject): Promise<readonly ProviderError[]>;
  /** The settings that it was configured with, so that mocked values can use the same region and project. */
  settings(): JsonObject;
  /** Passes a validation or a function call to the configured provider. On null, ask the unconfigured one. */
  askConfigured(label: string, question: ProviderCall<Client>): Promise<Buffer | null>;
  /** A call that Terraform did not make. Getting no answer is not recorded as a fallback. */
  tryAsking(question: ProviderCall<Client>): Promise<Buffer | null>;
  /** Has the real provider read a stored state, configured or not. Null if there is no binary, or it cannot do so offline. */
  upgradeState(type: string, question: ProviderCall<Client>): Promise<Buffer | null>;
  /** For a closer look at a refused state: asks the process that `upgradeState` asks, and records nothing. */
  tryUpgrader(question: ProviderCall<Client>): Promise<Buffer | null>;
  /** Whether the real provider is configured, and plans this type. */
  plansForReal(type: string): boolean;
  /** What the profile knows of a type whose plan is mocked. */
  mockedPlanOf(type: string): MockedPlanRules;
  /** Records the computed arguments that the module leaves unset and a real plan filled in. */
  noteFilledIn(type: string, names: () => readonly string[]): void;
  /** `call` is null for an imported object, whose state we mocked. */
  plan(type: string, call: Call<Client> | null): Promise<Buffer | null>;
  /** `callWith` gets the paths that had to be moved into the cell, by argument. */
  read(
    kind: Kind,
    type: string,
    config: JsonObject,
    callWith: (changed: JsonObject) => Call<Client>,
  ): Promise<Buffer | null>;
  /** A create or an update. `seed` is the object's own. */
  apply(
    type: string,
    config: JsonObject,
    seed: string,
    callWith: (changed: JsonObject) => Call<Client>,
  ): Promise<Buffer | null>;
}

/** The state of one mocked provider in one cell, across its Terraform commands. */
export interface Lifecycle<Client> {
  readonly answerLog: AnswerLog;
  readonly objects: AppliedObjects;
  start(): Instance<Client>;
  settle(hasFailed: boolean): boolean;
  end(): Promise<void>;
}

export function createLifecycle<Client>(
  { binary, profile, otherVersions, triesEmptySettings, blocks }: MockedProvider,
  { rules, cell, addressOf, earlier, repeat = 0, seed: runSeed = 0 }: MockRequest,
  configured: (request: ConfiguredRequest) => Configured<Client>,
): Lifecycle<Client> {
  const answerLog = new AnswerLog();
  const objects = new AppliedObjects(addressOf, earlier?.invented, runSeed);
  const readers = new Map<string, Configured<Client>>();
  const hasEmptySettings = !profile && triesEmptySettings === true && blocks.some(({ type }) => type === 'resource');
  const needsNetwork = (label: string): boolean => profile?.network.includes(label) ?? false;

  const accepts = (version: ProviderVersion, block: JsonObject): Promise<boolean> =>
    configured({ ...version, settings: chooseSettings(version.profile, block).settings })
      .configure()
      .then(
        (errors) => errors.length === 0,
        (error: unknown) =>
          error instanceof Trouble && ['mock-fault', 'timeout', 'protocol'].includes(error.code)
            ? false
            : Promise.reject(error),
      );

  /** A configure error is the module's if this version accepts the profile alone, and another accepts the module's settings. */
  async function isModulesFault(own: ProviderVersion, block: JsonObject): Promise<boolean> {
    if (!(await accepts(own, {}))) return false;
    for await (const other of otherVersions()) if (await accepts(other, block)) return true;
    // Don't cache the result: a source may get such a version later.
    answerLog.markProvisional();
    return false;
  }

  function start(): Instance<Client> {
    let real: Configured<Client> | undefined;
    let settings: JsonObject | undefined;

    /** A type that reads files gets a process inside the cell. Terraform may call a function before it configures. */
    function processFor(label: string): Configured<Client> | undefined {
      if (!binary || !profile || !Object.hasOwn(profile.files, label)) return real;
      const own = settings ?? chooseSettings(profile, {}).settings;
      return remember(readers, JSON.stringify(own), () => configured({ binary, profile, settings: own, cell }));
    }

    async function forward(
      label: string,
      question: ProviderCall<Client>,
      to: Configured<Client> | undefined,
    ): Promise<Buffer | null> {
      if (!to || answerLog.hasFallenBack(label)) return null;
      return to.ask(question).catch((error: unknown) => answerLog.fallBack(label, error));
    }

    async function answer(label: string, call: Call<Client> | null, to = processFor(label)): Promise<Buffer | null> {
      if (needsNetwork(label)) answerLog.fallBack(label, new NoAnswer('it calls the network', true));
      const given = call && (await forward(label, call, to));
      if (given && hasEmptySettings && call.refuses(given)) {
        answerLog.fallBack(label, new NoAnswer('it refuses the plan, perhaps for lack of settings', true));
        answerLog.note(label, 'faked');
        return null;
      }
      answerLog.note(label, !given ? 'faked' : call.refuses(given) ? 'refused' : 'real');
      return given;
    }

    /** No error here is the module's, since none of its settings is used. */
    async function tryEmptySettings(own: Binary): Promise<void> {
      if (answerLog.hasFallenBack(null)) return;
      const candidate = configured({ binary: own, profile: EMPTY_PROFILE, settings: {}, stopsAtFirstRefusal: true });
      const errors = await candidate.configure().catch((error: unknown) => answerLog.fallBack(null, error));
      if (errors?.length === 0) real = candidate;
      else if (errors) answerLog.fallBack(null, new NoAnswer(`it ${quoteError(errors)}`, true));
    }

    function upgrader(): Configured<Client> | undefined {
      return real ?? (binary ? configured({ binary, profile: profile ?? EMPTY_PROFILE, settings: null }) : undefined);
    }

    return {
      objects,
      answerLog,
      async validate(block, validator) {
        if (!binary || !hasSettings(block)) return [];
        try {
          const problems = await validateSettings(block, await validator());
          if (problems.length > 0) answerLog.noteRejected(SETTINGS_LABEL);
          return problems;
        } catch (error) {
          // It may have died of a value that we altered, so that says nothing about the module.
          const died = error instanceof Trouble && error.code === 'mock-fault';
          answerLog.fallBack(SETTINGS_LABEL, died ? new NoAnswer(error.message, false) : error);
          return [];
        }
      },
      async configure(block) {
        if (binary && hasEmptySettings) await tryEmptySettings(binary);
        if (!binary || !profile) return [];
        const setup = chooseSettings(profile, block);
        const candidate = configured({ binary, profile, settings: setup.settings });
        const errors = await candidate.configure().catch((error: unknown) => answerLog.fallBack(null, error));
        answerLog.noteDefaults(setup.defaulted);
        if (errors?.length === 0) {
          real = candidate;
          settings = setup.settings;
        } else if (errors && (await isModulesFault({ binary, profile }, block))) return errors;
        else if (errors) answerLog.fallBack(null, new NoAnswer(`it ${quoteError(errors)}`, true));
        return [];
      },
      settings: () => settings ?? {},
      askConfigured: async (label, question) =>
        needsNetwork(label) ? null : forward(label, question, label.startsWith('function.') ? processFor(label) : real),
      tryAsking: (question) => tryAsking(real, question),
      upgradeState: async (type, question) =>
        (await upgrader()
          ?.ask(question)
          .catch((error: unknown) => answerLog.fallBack(type, error))) ?? null,
      tryUpgrader: (question) => tryAsking(upgrader(), question),
      plansForReal: (type) => real !== undefined && !needsNetwork(type) && !answerLog.hasFallenBack(type),
      mockedPlanOf(type) {
        const replaces = profile?.replaces?.[type];
        if (replaces) answerLog.noteListedReplacements(type);
        return { replaces: replaces ?? [], defaults: profile?.argumentDefaults?.[type] ?? {} };
      },
      noteFilledIn(type, names) {
        if (hasEmptySettings) answerLog.noteFromEmptySettings(type, names());
      },
      plan(type, call) {
        answerLog.noteMayReplace(type, profile?.mayReplace?.[type] ?? []);
        // The adapter lays a rule's values over the real plan.
        if (rules.some((rule) => rule.kind === 'resource' && rule.type === type)) answerLog.note(type, 'faked');
        return answer(type, real ? call : null, real);
      },
      read(kind, type, config, callWith) {
        const label = labelOf(kind, type);
        const written = profile?.files[label];
        const isListed = written !== undefined || profile?.forward.includes(label);
        const isRuled = Object.keys(ruleValues(rules, kind, type, config)).length > 0;
        const moved = isListed && !isRuled ? keepInside(cell, written ?? [], config) : null;
        return answer(label, moved && { ...callWith(moved), isEphemeral: kind === 'ephemeral' });
      },
      async apply(type, config, seed, callWith) {
        const dependsOn = profile?.applies?.[type];
        const moved = dependsOn && answerLog.isReal(type) && keepInside(cell, profile.files[type] ?? [], config);
        if (!moved) return null;
        // Cache by resource address, so that random values match across releases and runs.
        // A repeat draws new ones, or else an unlucky value would be blamed on the provider's version.
        const request = JSON.stringify([type, seed, config, repeat]);
        return answer(type, { ...callWith(moved), request, isEphemeral: dependsOn === 'clock' });
      },
    };
  }

  return {
    answerLog,
    objects,
    start,
    settle(hasFailed) {
      // The failure may come from a value that our empty settings led to. Only a run without them can tell.
      const givesUp = hasFailed && hasEmptySettings && !answerLog.hasFallenBack(null);
      if (givesUp) {
        answerLog.fallBack(null, new NoAnswer('a step failed with empty settings', true));
        objects.forgetDrift();
      }
      return answerLog.settle(givesUp) || givesUp;
    },
    end: async () => void (await Promise.all([...readers.values()].map(({ stop }) => stop()))),
  };
}

async function tryAsking<Client>(
  to: Configured<Client> | undefined,
  question: ProviderCall<Client>,
): Promise<Buffer | null> {
  if (!to) return null;
  return to.ask(question).catch((error: unknown) => (error instanceof NoAnswer ? null : Promise.reject(error)));
}
