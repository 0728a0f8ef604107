import { mapValues, remember } from '../../../support/collections.js';
import type { JsonObject } from '../../../support/json.js';
import { GobInterface } from '../../../support/wire/gob-types.js';
import { UNKNOWN_TEXT } from '../../../support/wire/legacy-unknown.js';
import type { Instance } from '../lifecycle.js';
import { type Kind, labelOf } from '../schema.js';
import type { MockedProvider, MockRequest } from '../types.js';
import type { Flatmap } from './flatten.js';
import { applyCall, type Diff, diffCall, failureOf, type Read } from './forward.js';
import {
  type AttributeDiff,
  argumentsOf,
  DIFF_REPLY,
  INPUT_REPLY,
  PLAIN_REPLY,
  type Request,
  STATE_REPLY,
  VALIDATE_REPLY,
} from './messages.js';
import { createMockedType, type MockedType, rootOf } from './mocked-type.js';
import type { PluginCall } from './plugin-client.js';
import type { RealProvider } from './real-provider.js';
import type { Body, Handler } from './rpc.js';
import { validateProvider } from './validate-provider.js';

/** A read or an apply is handed only the diff that we gave for it, so the arguments ride along in that. */
const ARGUMENTS_KEY = 'tfmatrix_arguments';

/** Answers Terraform's calls to an instance of one provider. Without `real`, any argument is valid. */
export function mockProvider(
  cell: MockRequest,
  provider: MockedProvider,
  real: RealProvider | null,
): (instance: Instance<PluginCall>) => Handler {
  const types = new Map<string, MockedType>();

  async function typeOf(kind: Kind, { Info }: Request): Promise<MockedType> {
    const type = Info?.Type ?? '';
    const block = await real?.blockOf(kind, type);
    return remember(types, `${kind}.${type}`, () => createMockedType(cell, provider, kind, type, block));
  }

  async function plan(instance: Instance<PluginCall>, request: Request): Promise<Body> {
    const name = request.Info?.Type ?? '';
    const type = await typeOf('resource', request);
    const args = argumentsOf(request);
    const answer = await instance.plan(name, diffCall(request));
    const diff = answer && (JSON.parse(String(answer)) as Diff);
    const state = request.State?.ID ? (request.State.Attributes ?? new Map<string, string>()) : undefined;
    const ruled = diff ? type.ruled(args) : [];
    const isOurs = ([key]: readonly [string, unknown]): boolean => !diff || ruled.includes(rootOf(key));
    const mocked = diff && ruled.length === 0 ? [] : await mockDiff(instance, request, diff === null, state);
    const isFilledIn = ([key, { NewComputed }]: Diff['attributes'][number]): boolean =>
      !NewComputed && !(rootOf(key) in args);
    if (diff) instance.noteFilledIn(name, () => diff.attributes.filter(isFilledIn).map(([key]) => rootOf(key)));
    const Attributes = new Map([
      ...(diff?.attributes ?? []).filter((entry) => !isOurs(entry)),
      ...[...mocked].filter(isOurs),
    ]);
    if (state && Attributes.size > 0) instance.objects.noteChange(name, { id: state.get('id') ?? null }, args);
    return [DIFF_REPLY, { Diff: { Attributes, Meta: carry(args) }, ...failureOf(diff ?? {}) }];
  }

  /** Without a real plan, it adds what the profile knows of the type, and shows a removed argument as a change. */
  async function mockDiff(
    instance: Instance<PluginCall>,
    request: Request,
    isWhole: boolean,
    state: ReadonlyMap<string, string> | undefined,
  ): Promise<Map<string, AttributeDiff>> {
    const name = request.Info?.Type ?? '';
    const type = await typeOf('resource', request);
    const known = isWhole ? instance.mockedPlanOf(name) : { replaces: [], defaults: {} };
    const args = { ...known.defaults, ...argumentsOf(request) };
    if (!state) return diffsOf(type.plan(args, instance.answerLog.samples));

    const diffs = diffsOf(type.update(args, state));
    // Only in a state that our apply wrote can we tell the module's values from the cloud's.
    const block =
      isWhole && instance.objects.mockedNames(name).length > 0 ? await real?.blockOf('resource', name) : undefined;
    const notWritten = ['id', ...Object.keys(args), ...instance.objects.mockedNames(name), ...type.ruled(args)];
    for (const key of state.keys())
      if (block?.attributes[rootOf(key)]?.optional && !notWritten.includes(rootOf(key)))
        diffs.set(key, { NewRemoved: true });
    const forcesNew = (key: string): boolean =>
      known.replaces.some((path) => `${key.replace(/\.~?\d+/g, '')}.`.startsWith(`${path}.`));
    return new Map([...diffs].map(([key, diff]) => [key, forcesNew(key) ? { ...diff, RequiresNew: true } : diff]));
  }

  async function read(instance: Instance<PluginCall>, request: Request): Promise<Body> {
    const name = request.Info?.Type ?? '';
    const args = carriedBy(request);
    const answer = await instance.read('data', name, args, (changed) =>
      applyCall('data', name, { ...args, ...changed }),
    );
    if (answer) return replyOf(answer, {});
    const Attributes = (await typeOf('data', request)).read(args, instance.settings(), instance.answerLog.samples);
    return [STATE_REPLY, { State: { ID: Attributes.get('id'), Attributes } }];
  }

  async function apply(instance: Instance<PluginCall>, request: Request): Promise<Body> {
    const { Info, Diff, State } = request;
    if (Diff?.Destroy) return [STATE_REPLY, {}];
    const name = Info?.Type ?? '';
    const args = carriedBy(request);
    const seed = await instance.objects.seedOf(name, args, !State?.ID);
    let restored: JsonObject = {};
    const answer = await instance.apply(name, args, seed, (moved) => {
      restored = mapValues(moved, (_, key) => args[key] ?? null);
      return applyCall('resource', name, { ...args, ...moved });
    });
    if (answer) return replyOf(answer, restored);

    const planned: Flatmap = new Map([['id', UNKNOWN_TEXT], ...(State?.Attributes ?? [])]);
    for (const [written, { New = '', NewComputed, NewRemoved }] of Diff?.Attributes ?? []) {
      // It marks the hash of a set's element that has unknowns in it.
      const key = written.replaceAll('.~', '.');
      if (NewRemoved) planned.delete(key);
      else planned.set(key, NewComputed ? (State?.Attributes?.get(key) ?? UNKNOWN_TEXT) : New);
    }
    const { state, invented } = (await typeOf('resource', request)).create(
      planned,
      {
        seed,
        settings: instance.settings(),
      },
      instance.answerLog.samples,
    );
    instance.objects.noteApplied(name, { id: state.get('id') ?? null }, args, invented);
    // Here a provider tells provisioners where to connect, for the types that are machines.
    const ConnInfo = new Map(name.startsWith('null_') ? [] : [['host', '198.18.0.1']]);
    return [STATE_REPLY, { State: { ID: state.get('id'), Attributes: state, Ephemeral: { ConnInfo } } }];
  }

  return (instance) => async (method, argument) => {
    const request = argument as Request;
    switch (method) {
      case 'Plugin.Validate':
        return [VALIDATE_REPLY, real ? await validateProvider(instance, real, argumentsOf(request)) : {}];
      case 'Plugin.ValidateResource':
      case 'Plugin.ValidateDataSource': {
        const answer = (await real?.validate(method, request)) ?? {};
        const kind = method === 'Plugin.ValidateResource' ? 'resource' : 'data';
        if (answer.Errors?.length) instance.answerLog.noteRejected(labelOf(kind, request.Type ?? ''));
        return [VALIDATE_REPLY, answer];
      }
      case 'Plugin.Configure': {
        const [refusal] = await instance.configure(argumentsOf({ Config: argument as NonNullable<Request['Config']> }));
        return [PLAIN_REPLY, refusal ? { Error: { Message: refusal.summary } } : {}];
      }
      case 'Plugin.Stop':
        return [PLAIN_REPLY, {}];
      case 'Plugin.Input':
        return [INPUT_REPLY, request];
      case 'Plugin.Refresh':
        return [STATE_REPLY, request];
      case 'Plugin.Diff':
        return plan(instance, request);
      case 'Plugin.Apply':
        return apply(instance, request);
      case 'Plugin.ReadDataDiff': {
        const args = argumentsOf(request);
        return [
          DIFF_REPLY,
          {
            Diff: {
              Attributes: diffsOf((await typeOf('data', request)).plan(args, instance.answerLog.samples)),
              Meta: carry(args),
            },
          },
        ];
      }
      case 'Plugin.ReadDataApply':
        return read(instance, request);
      default:
        throw new Error('the mock has no answer to this call');
    }
  };
}

function carry(args: JsonObject): Map<string, GobInterface> {
  return new Map([[ARGUMENTS_KEY, new GobInterface('string', JSON.stringify(args))]]);
}

function carriedBy({ Diff }: Request): JsonObject {
  const carried = Diff?.Meta?.get(ARGUMENTS_KEY);
  if (!(carried instanceof GobInterface)) throw new Error('the diff came without its arguments');
  return JSON.parse(String(carried.value)) as JsonObject;
}

/** `restored` are the arguments that the real provider was given other values for. */
function replyOf(answer: Buffer, restored: JsonObject): Body {
  const { id, attributes, ...failure } = JSON.parse(String(answer)) as Read;
  const Attributes = new Map([...attributes, ...Object.entries(mapValues(restored, String))]);
  return [STATE_REPLY, failure.Error ? failure : { State: { ID: id, Attributes } }];
}

/** An unknown may turn out to be a list or a map, whose keys Terraform accepts at apply only beneath an unknown size. */
function diffsOf(flat: Flatmap): Map<string, AttributeDiff> {
  return new Map(
    [...flat].flatMap(([key, New]): [string, AttributeDiff][] =>
      New === UNKNOWN_TEXT ? [key, `${key}.#`].map((some) => [some, { NewComputed: true }]) : [[key, { New }]],
    ),
  );
}
