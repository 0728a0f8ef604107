import type { Call } from '../lifecycle.js';
import type { Question } from '../real/configured.js';
import type { ProviderClient } from './client.js';
import { errorsOf } from './messages.js';

export function questionOf(method: string, request: Uint8Array): Question<ProviderClient> {
  return { method, request, send: (client) => client.call(method, request) };
}

export function callOf(
  method: string,
  request: Uint8Array,
  response: { decode(bytes: Uint8Array): { readonly diagnostics: readonly Uint8Array[] } },
): Call<ProviderClient> {
  return { ...questionOf(method, request), refuses: (answer) => errorsOf(response.decode(answer)).length > 0 };
}
