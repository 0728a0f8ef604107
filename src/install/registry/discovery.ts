import { remember } from '../../support/collections.js';
import type { Environment } from '../../support/environment.js';
import { isJsonObject, type JsonObject } from '../../support/json.js';
import { normalizeHost, readCliConfig } from '../cli-config.js';
import { jsonOf } from '../http/body.js';
import { type BufferedReply, type HttpClient, HttpError, type RequestOptions, showStatus } from '../http/types.js';
import { authorize } from './credentials.js';

/** One API of a registry. */
export interface Service {
  /** Ends with a slash. */
  readonly url: URL;
  /** Asks for a path below `url`, with the user's token for the registry's host. */
  get(path: string, options?: RequestOptions): Promise<BufferedReply>;
}

/** Resolves to undefined when the host offers no such service. Rejects with `HttpError`. */
export type Discover = (host: string, service: 'modules.v1' | 'providers.v1') => Promise<Service | undefined>;

interface Directory {
  readonly base: string;
  readonly services: JsonObject;
}

/** Terraform's service discovery, asking each host once. */
export function createDiscovery(http: HttpClient, env: Environment): Discover {
  const directories = new Map<string, Promise<Directory>>();

  async function readDirectory(host: string): Promise<Directory> {
    const base = `https://${host}/.well-known/terraform.json`;
    const override = readCliConfig(env).services.get(host);
    if (override) return { base, services: override };
    const reply = await http.get(base, await authorize(host, env));
    if (reply.status === 404) return { base, services: {} };
    if (reply.status !== 200) throw new HttpError(showStatus(reply));
    const services = jsonOf(reply);
    if (!isJsonObject(services)) throw new HttpError(`${base} is not a JSON object`);
    return { base: reply.url.href, services };
  }

  return async (written, service) => {
    const host = normalizeHost(written);
    const { base, services } = await remember(directories, host, () => readDirectory(host));
    const location = services[service];
    if (typeof location !== 'string') return undefined;
    if (!URL.canParse(location, base)) throw new HttpError(`${host} gives an invalid URL for ${service}`);
    const url = new URL(location.replace(/\/?$/, '/'), base);
    return { url, get: async (path, options) => http.get(url.href + path, await authorize(host, env, options)) };
  };
}
