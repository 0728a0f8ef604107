// The calls that a configured provider gets. Their answers are stored as JSON.
import type { JsonObject } from '../../../support/json.js';
import type { GobStruct, GobValue } from '../../../support/wire/gob-types.js';
import type { Call } from '../lifecycle.js';
import type { Configure } from '../real/configured.js';
import {
  APPLY_REQUEST,
  type AttributeDiff,
  CONFIG,
  configOf,
  DIFF_REQUEST,
  identify,
  type Request,
} from './messages.js';
import type { PluginCall } from './plugin-client.js';

type Failure = { readonly Error?: { readonly Message?: string } };
type Entries<Value> = readonly (readonly [string, Value])[];

export type Diff = Failure & { readonly attributes: Entries<AttributeDiff> };
export type Read = Failure & { readonly id?: string; readonly attributes: Entries<string> };

type DiffReply = Failure & { readonly Diff?: { readonly Attributes?: ReadonlyMap<string, GobStruct> } };
type StateReply = Failure & {
  readonly State?: { readonly ID?: string; readonly Attributes?: ReadonlyMap<string, string> };
};

/** It ignores a setting that it does not have. */
export const configure: Configure<PluginCall> = async (call, settings) => {
  if (!settings) return [];
  const { Error: failure } = (await call('Plugin.Configure', [CONFIG, configOf(settings)])) as Failure;
  return failure ? [{ summary: failure.Message ?? '', detail: '' }] : [];
};

/** `NewExtra` and `Meta` are left out, as only the provider's own apply reads them. */
export function diffCall(request: Request): Call<PluginCall> {
  return callOf('netrpc/diff', request, async (call): Promise<Diff> => {
    const reply = (await call('Plugin.Diff', [DIFF_REQUEST, request])) as DiffReply;
    const attributes = [...(reply.Diff?.Attributes ?? [])].map(
      ([key, { NewExtra: _, ...diff }]) => [key, diff] as const,
    );
    return { attributes, ...failureOf(reply) };
  });
}

/** Both halves of a read or a create at once, since the second needs all of the first's diff. */
export function applyCall(kind: 'data' | 'resource', type: string, args: JsonObject): Call<PluginCall> {
  const request = { Info: { Type: type }, Config: configOf(args) };
  const prefix = kind === 'data' ? 'Plugin.ReadData' : 'Plugin.';
  return callOf(kind === 'data' ? 'netrpc/read' : 'netrpc/apply', request, async (call): Promise<Read> => {
    const planned = (await call(`${prefix}Diff`, [DIFF_REQUEST, request])) as DiffReply;
    if (planned.Error) return { attributes: [], ...failureOf(planned) };
    const Diff = (planned.Diff ?? {}) as GobValue;
    const reply = (await call(`${prefix}Apply`, [APPLY_REQUEST, { ...request, Diff }])) as StateReply;
    return { id: reply.State?.ID ?? '', attributes: [...(reply.State?.Attributes ?? [])], ...failureOf(reply) };
  });
}

function callOf(method: string, request: Request, send: (call: PluginCall) => Promise<unknown>): Call<PluginCall> {
  return {
    method,
    request: identify(request),
    send: async (call) => Buffer.from(JSON.stringify(await send(call))),
    refuses: (answer) => 'Error' in JSON.parse(String(answer)),
  };
}

export function failureOf({ Error: failure }: Failure): Failure {
  return failure ? { Error: failure } : {};
}
