import pLimit, { type LimitFunction } from 'p-limit';
import type { Profile } from '../../../config/matrix.js';
import type { Binary } from '../../../install/types.js';
import { remember } from '../../../support/collections.js';
import { Trouble } from '../../../support/errors.js';
import { sha256 } from '../../../support/hash.js';
import type { JsonObject } from '../../../support/json.js';
import { withTrap } from '../../profiles/settings.js';
import type { CellPlace } from '../types.js';
import type { Answers } from './answer-cache.js';
import type { LaunchedProvider } from './launch.js';
import type { ProcessPool } from './process-pool.js';

/** An error that the real provider returned. */
export interface ProviderError {
  readonly summary: string;
  readonly detail: string;
}

/** With null settings, it only makes the provider ready for calls. */
export type Configure<Client> = (client: Client, settings: JsonObject | null) => Promise<ProviderError[]>;

/** A request for a real provider. `method` and `request` name its answer in the cache. */
export interface ProviderCall<Client> {
  readonly method: string;
  readonly request: Uint8Array | string;
  /** Never cache its answer. */
  readonly isEphemeral?: boolean;
  send(client: Client): Promise<Uint8Array>;
}

/** A binary with one set of settings. A second configure would replace the first, so each has a process of its own. */
export interface Configured<Client> {
  /** Its errors. Like `ask`, it rejects with `NoAnswer` where the provider cannot answer offline. */
  configure(): Promise<ProviderError[]>;
  ask(question: ProviderCall<Client>): Promise<Buffer>;
  stop(): Promise<void>;
}

export interface ConfiguredRequest {
  readonly binary: Binary;
  readonly profile: Pick<Profile, 'env' | 'ownEnv' | 'answers'>;
  /** Null leaves it unconfigured. */
  readonly settings: JsonObject | null;
  /** Give up at its first network call in configure, without waiting to see whether it goes on. */
  readonly stopsAtFirstRefusal?: boolean;
  /** Set for a provider that reads a cell's files. Its answers depend on those, so they are not cached. */
  readonly cell?: CellPlace;
}

/** The real provider cannot answer offline, so the answer has to be mocked. */
export class NoAnswer extends Trouble {
  /** Whether asking again would end the same way, so that this can be cached. */
  readonly isLasting: boolean;

  constructor(why: string, isLasting: boolean) {
    super('mock-fault', why);
    this.isLasting = isLasting;
  }
}

/** Some providers ask for things while they are configured, and go on without. Others retry for ever. */
const CONFIGURE_GRACE_MS = 4000;
/** The slowest types take 4 s of CPU to plan. */
const SILENCE_MS = 45_000;
const ANSWERED = 0;
const NOT_ANSWERED = 1;

/** `configurer` may have to start a provider, so it is called before this one takes its share of the memory budget. */
export function createConfigurer<Client>(
  pool: ProcessPool<Client>,
  answers: Answers,
  configurer: (binary: Binary, env: Profile['ownEnv']) => Promise<Configure<Client>>,
): (request: ConfiguredRequest) => Configured<Client> {
  const queues = new Map<string, LimitFunction>();
  const configureErrorsOf = new WeakMap<LaunchedProvider, Promise<ProviderError[]>>();

  return ({ binary, profile: { env, ownEnv, answers: trapAnswers }, settings, cell, stopsAtFirstRefusal }) => {
    const identity = sha256(
      JSON.stringify([settings, env, trapAnswers, ...(stopsAtFirstRefusal ? [stopsAtFirstRefusal] : [])]),
    );
    const key = JSON.stringify([binary.sha256, identity, cell?.cwd]);
    let isStopped = false;

    /** One call at a time, or the trap could not tell which of them used the network. */
    async function call(send: (client: Client, errors: ProviderError[]) => Promise<Uint8Array>): Promise<Uint8Array> {
      const configure = await configurer(binary, ownEnv);
      const inTurn = remember(queues, key, () => pLimit(1));
      return inTurn(() =>
        pool.call(key, { binary, env, answers: trapAnswers, cell }, async (client, provider) => {
          // Another job may have the cell's folder by now.
          if (isStopped) throw new NoAnswer('its run has ended', false);
          const errors = await remember(configureErrorsOf, provider, () =>
            configureOffline(provider, stopsAtFirstRefusal ? 0 : CONFIGURE_GRACE_MS, () =>
              configure(client, settings && withTrap(settings, provider.trap.address)),
            ),
          );
          return watch(provider, send(client, errors), 0);
        }),
      ).catch((error: unknown) => {
        const died = error instanceof Trouble && error.code === 'mock-fault' && !(error instanceof NoAnswer);
        throw died ? new NoAnswer(error.message, false) : error;
      });
    }

    /** Cache a lasting failure to answer too, so that a warm run need not start the provider to find it again. */
    async function cached(
      { method, request, isEphemeral }: Omit<ProviderCall<Client>, 'send'>,
      ask: () => Promise<Uint8Array>,
    ): Promise<Buffer> {
      if (cell || isEphemeral) return Buffer.from(await ask());
      const tagged = await answers(binary, `${identity}/${method}`, request, () =>
        ask().then(
          (answer) => Buffer.concat([Buffer.of(ANSWERED), answer]),
          (error: unknown) =>
            error instanceof NoAnswer && error.isLasting
              ? Buffer.concat([Buffer.of(NOT_ANSWERED), Buffer.from(error.message)])
              : Promise.reject(error),
        ),
      );
      if (tagged[0] === NOT_ANSWERED) throw new NoAnswer(tagged.subarray(1).toString(), true);
      return tagged.subarray(1);
    }

    return {
      async configure() {
        const ask = (): Promise<Uint8Array> => call(async (_, errors) => Buffer.from(JSON.stringify(errors)));
        return JSON.parse(String(await cached({ method: 'configure-offline', request: '' }, ask))) as ProviderError[];
      },
      ask: ({ send, ...question }) =>
        cached(question, () =>
          call((client, [error]) => (error ? Promise.reject(new NoAnswer(error.summary, false)) : send(client))),
        ),
      stop() {
        isStopped = true;
        return pool.stop(key);
      },
    };
  };
}

/** An error that follows a refusal by our trap may come from that refusal, so it is no answer. */
async function configureOffline(
  provider: LaunchedProvider,
  graceMs: number,
  configure: () => Promise<ProviderError[]>,
): Promise<ProviderError[]> {
  let wasRefused = false;
  const onRefusal = (): void => {
    wasRefused = true;
  };
  provider.trap.events.addEventListener('refusal', onRefusal, { once: true });
  const errors = await watch(provider, configure(), graceMs);
  if (wasRefused && errors.length > 0) throw new NoAnswer(`it calls the network, and then ${quoteError(errors)}`, true);
  return errors;
}

/** `says "…"`, with the first line of the first error. The trap's port differs on every run, so it is left out. */
export function quoteError([error]: readonly ProviderError[]): string {
  const [line = ''] = (error?.summary ?? '').split('\n');
  return `says "${line.replace(/127\.0\.0\.1:\d+/g, '{trap}').replace(/[.\s]+$/, '')}"`;
}

/** Gives up on a call once it has used the network for longer than `graceMs`, or has been silent for long. */
function watch<Answer>(provider: LaunchedProvider, work: Promise<Answer>, graceMs: number): Promise<Answer> {
  const done = new AbortController();
  const timers: NodeJS.Timeout[] = [];
  return new Promise<Answer>((resolve, reject) => {
    const giveUp = (why: string, isLasting: boolean) => (): void => reject(new NoAnswer(why, isLasting));
    const calledOut = giveUp('it calls the network', graceMs === 0);
    const onRefusal = (): unknown => (graceMs === 0 ? calledOut() : timers.push(setTimeout(calledOut, graceMs)));
    provider.trap.events.addEventListener('refusal', onRefusal, { signal: done.signal });
    timers.push(setTimeout(giveUp(`it gave no answer within ${SILENCE_MS / 1000} s`, false), SILENCE_MS));
    const explain = async (error: unknown): Promise<void> => {
      if (done.signal.aborted) return;
      provider.kill();
      await provider.ended;
      const panic = provider.panic();
      reject(panic?.startsWith('panic') ? new NoAnswer(`it ended in a ${panic.slice(0, 200)}`, true) : error);
    };
    work.then(resolve, explain);
    provider.ended.then((why) => explain(new Error(why)));
  }).finally(() => {
    done.abort();
    timers.forEach(clearTimeout);
  });
}
