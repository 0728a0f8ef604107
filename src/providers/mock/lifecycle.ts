import { remember } from '../../support/collections.js';
import { Trouble } from '../../support/errors.js';
import type { JsonObject } from '../../support/json.js';
import { chooseSettings } from '../profiles/settings.js';
import { keepInside } from './keep-inside.js';
import { Ledger } from './ledger.js';
import { Objects } from './objects.js';
import { type Configured, type ConfiguredRequest, NoAnswer, type Question, type Refusal } from './real/configured.js';
import { ruleValues } from './rules.js';
import { type Kind, labelOf } from './schema.js';
import type { MockedProvider, MockRequest } from './types.js';
import { hasSettings, type SettingsValidator, validateSettings } from './validate-settings.js';

/** What `MockFacts` calls a provider's own block. */
const SETTINGS_LABEL = 'provider';

/** A plan, a read or an apply, whose answer may hold the provider's error. */
export interface Call<Client> extends Question<Client> {
  refuses(answer: Buffer): boolean;
}

/**
 * One provider block in one Terraform command, on any protocol. It decides what reaches the real provider, and gives
 * null for what the adapter is to fake.
 */
export interface Instance<Client> {
  readonly objects: Objects;
  readonly ledger: Pick<Ledger, 'samples' | 'noteRejected'>;
  /** Gives the errors that are the module's own. `validator` is called only if the block sets something. */
  validate<Problem>(block: JsonObject, validator: () => Promise<SettingsValidator<Problem>>): Promise<Problem[]>;
  /** Gives the errors that are the module's own. `block` has `UNKNOWN_TEXT` for what is not known. */
  configure(block: JsonObject): Promise<readonly Refusal[]>;
  /** What its profile made of the block, for faked values to agree with. */
  settings(): JsonObject;
  /** A validation or a function call. With null, it is for the provider that was never configured. */
  consult(label: string, question: Question<Client>): Promise<Buffer | null>;
  /** A question of our own, which may well have no answer. */
  inquire(question: Question<Client>): Promise<Buffer | null>;
  /** `call` is null for an object that we invented. */
  plan(type: string, call: Call<Client> | null): Promise<Buffer | null>;
  /** `callWith` gets the arguments that have to change. */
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

/** The life of one mocked provider in one cell. */
export interface Lifecycle<Client> {
  readonly ledger: Ledger;
  readonly objects: Objects;
  start(): Instance<Client>;
  end(): Promise<void>;
}

export function createLifecycle<Client>(
  { binary, profile, otherVersions }: MockedProvider,
  { rules, cell, addressOf, earlier, repeat = 0, seed: runSeed = 0 }: MockRequest,
  configured: (request: ConfiguredRequest) => Configured<Client>,
): Lifecycle<Client> {
  const ledger = new Ledger();
  const objects = new Objects(addressOf, earlier?.invented, runSeed);
  const readers = new Map<string, Configured<Client>>();
  const needsNetwork = (label: string): boolean => profile?.network.includes(label) ?? false;

  const accepts = (request: ConfiguredRequest): Promise<boolean> =>
    configured(request)
      .configure()
      .then(
        (refusals) => refusals.length === 0,
        (error: unknown) => (error instanceof Trouble && error.code !== 'interrupted' ? false : Promise.reject(error)),
      );

  /** Two more runs: this version takes the profile alone, and another version takes the module's settings too. */
  async function isOwnFault(request: ConfiguredRequest, alone: JsonObject): Promise<boolean> {
    if (!(await accepts({ ...request, settings: alone }))) return false;
    for await (const other of otherVersions()) if (await accepts({ ...request, binary: other })) return true;
    // A source may have such a version tomorrow.
    ledger.markProvisional();
    return false;
  }

  function start(): Instance<Client> {
    let real: Configured<Client> | undefined;
    let settings: JsonObject | undefined;

    /** One that reads files runs in the cell. A function needs no configure, so that may come first. */
    function processFor(label: string): Configured<Client> | undefined {
      if (!binary || !profile || !Object.hasOwn(profile.files, label)) return real;
      const own = settings ?? chooseSettings(profile, {}).settings;
      return remember(readers, JSON.stringify(own), () => configured({ binary, profile, settings: own, cell }));
    }

    async function forward(
      label: string,
      question: Question<Client>,
      to: Configured<Client> | undefined,
    ): Promise<Buffer | null> {
      if (!to || ledger.hasFallenBack(label)) return null;
      return to.ask(question).catch((error: unknown) => ledger.fallBack(label, error));
    }

    async function answer(label: string, call: Call<Client> | null, to = processFor(label)): Promise<Buffer | null> {
      if (needsNetwork(label)) ledger.fallBack(label, new NoAnswer('it calls the network', true));
      const given = call && (await forward(label, call, to));
      ledger.note(label, !given ? 'faked' : call.refuses(given) ? 'refused' : 'real');
      return given;
    }

    return {
      objects,
      ledger,
      async validate(block, validator) {
        if (!binary || !hasSettings(block)) return [];
        try {
          const problems = await validateSettings(block, await validator());
          if (problems.length > 0) ledger.noteRejected(SETTINGS_LABEL);
          return problems;
        } catch (error) {
          // It may have died of a value that we altered, so that says nothing about the module.
          const died = error instanceof Trouble && error.code === 'mock-fault';
          ledger.fallBack(SETTINGS_LABEL, died ? new NoAnswer(error.message, false) : error);
          return [];
        }
      },
      async configure(block) {
        if (!binary || !profile) return [];
        const setup = chooseSettings(profile, block);
        const request = { binary, profile, settings: setup.settings };
        const candidate = configured(request);
        const refusals = await candidate.configure().catch((error: unknown) => ledger.fallBack(null, error));
        ledger.noteDefaults(setup.defaulted);
        if (refusals?.length === 0) [real, settings] = [candidate, setup.settings];
        else if (refusals && (await isOwnFault(request, chooseSettings(profile, {}).settings))) return refusals;
        else if (refusals)
          ledger.fallBack(
            null,
            new NoAnswer(`it says "${refusals[0]?.summary.split('\n')[0]?.replace(/\.$/, '')}"`, true),
          );
        return [];
      },
      settings: () => settings ?? {},
      consult: async (label, question) =>
        needsNetwork(label) ? null : forward(label, question, label.startsWith('function.') ? processFor(label) : real),
      inquire: async (question) =>
        (await real
          ?.ask(question)
          .catch((error: unknown) => (error instanceof NoAnswer ? null : Promise.reject(error)))) ?? null,
      plan(type, call) {
        // The adapter lays a rule's values over the real plan.
        if (rules.some((rule) => rule.kind === 'resource' && rule.type === type)) ledger.note(type, 'faked');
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
        const restsOn = profile?.applies?.[type];
        const moved = restsOn && ledger.isReal(type) && keepInside(cell, profile.files[type] ?? [], config);
        if (!moved) return null;
        // Stored by the object and not by the request, so that every release and every run gets the same dice.
        // A repeat throws them again, or an unlucky value would be blamed on the provider's version.
        const request = JSON.stringify([type, seed, config, repeat]);
        return answer(type, { ...callWith(moved), request, isEphemeral: restsOn === 'clock' });
      },
    };
  }

  return {
    ledger,
    objects,
    start,
    end: async () => void (await Promise.all([...readers.values()].map(({ stop }) => stop()))),
  };
}
