import type { Tool } from '../../versions/version.js';

/** A definite answer that is the module's own fault: Terraform would refuse it too. */
export class Refusal extends Error {}

/** The module is unavailable for a reason that is not its fault, such as an outage. */
export class Unavailable extends Error {}

/**
 * Takes what may be a secret out of the addresses in a text: a login, a signed path, and every parameter except
 * `ref`.
 */
export function redact(text: string): string {
  return text
    .replace(/:\/\/\S*@/g, '://')
    .replace(/\/[\w=+%.-]{100,}/g, '/...')
    .replace(/\?([^\s'"]+)/g, (_, query: string) => {
      const ref = query.split('&').find((pair) => pair.startsWith('ref='));
      return ref ? `?${ref}` : '';
    });
}

export interface RemoteCall {
  readonly source: string;
  /** The `version` argument. Only a registry source uses it. */
  readonly version: string | undefined;
  /** Decides the registry of a source that names no host. */
  readonly tool: Tool;
}

export type FetchedModule =
  | {
      readonly kind: 'fetched';
      /** The whole package, without `.git`. The folder is named by the hash of its contents and never changes. */
      readonly packageDir: string;
      /** Empty, or such as `modules/x`. */
      readonly subdir: string;
      readonly version: string | null;
    }
  /** A definite answer that is the module's own fault. */
  | { readonly kind: 'refused'; readonly message: string };

export interface ModuleFetcher {
  /** Fetches each package once. Rejects with `Trouble` when a failure is not the module's fault. */
  fetch(call: RemoteCall): Promise<FetchedModule>;
}
