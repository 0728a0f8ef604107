import type { Call } from '../lifecycle.js';
import type { ProviderCall } from '../real/configured.js';
import type { ProviderClient } from './client.js';
import { errorsOf } from './messages.js';

export function providerCallOf(method: string, request: Uint8Array): ProviderCall<ProviderClient> {
  return { method, request, send: (client) => client.call(method, request) };
}

export function callOf(
  method: string,
  request: Uint8Array,
  response: { decode(bytes: Uint8Array): { readonly diagnostics: readonly Uint8Array[] } },
): Call<ProviderClient> {
  return { ...providerCallOf(method, request), refuses: (answer) => errorsOf(response.decode(answer)).length > 0 };
}
