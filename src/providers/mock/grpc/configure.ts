import { mapValues } from '../../../support/collections.js';
import { isJsonObject, type JsonObject } from '../../../support/json.js';
import { elementsOf } from '../../../support/wire/cty.js';
import { fromJson, type WireObject, type WireValue } from '../../../support/wire/cty-msgpack.js';
import { FORK_POINT } from '../../../terraform/capabilities.js';
import type { AskReal } from '../driver.js';
import type { Configure } from '../real/configured.js';
import { findMisfit } from '../rules.js';
import { type BlockSchema, blockType } from '../schema.js';
import type { SettingsValidator } from '../validate-settings.js';
import type { ProviderClient } from './client.js';
import { pack } from './dynamic-value.js';
import {
  Capabilities,
  ConfigureRequest,
  ConfigureResponse,
  Diagnostic,
  ERROR,
  errorsOf,
  SettingsMessage,
} from './messages.js';
import { fetchSchema } from './real-schema.js';
import { decodeSchema } from './schema-codec.js';
import type { SchemaSource } from './schema-source.js';

export async function createConfigure(real: AskReal<ProviderClient>): Promise<Configure<ProviderClient>> {
  const { protocol, whole } = await fetchSchema(real, 'real');
  const block = decodeSchema(whole.provider, protocol);
  const type = blockType(block);
  const { schemaOptional } = Capabilities.decode(whole.capabilities);
  return async (client, settings) => {
    if (!schemaOptional) await client.prime();
    if (!settings) return [];
    const known = Object.entries(settings).filter(([name]) => Object.hasOwn(type[1], name));
    const misfit = findMisfit(Object.fromEntries(known), type, 'provider');
    if (misfit) return [{ summary: misfit, detail: '' }];
    // Cells on every release share the process, so it is told of one release.
    const request = ConfigureRequest.encode({ version: FORK_POINT.version, config: pack(fill(block, settings)) });
    const answer = await client.call(protocol === 5 ? 'Configure' : 'ConfigureProvider', request);
    return errorsOf(ConfigureResponse.decode(answer));
  };
}

/** An error is an encoded diagnostic. `method` is what Terraform called, as protocols 5 and 6 name it differently. */
export function createSettingsValidator({ config, ask }: SchemaSource, method: string): SettingsValidator<Uint8Array> {
  return {
    schema: config,
    async validate(settings) {
      const answer = await ask(method, SettingsMessage.encode({ config: pack(fill(config, settings)) }));
      return SettingsMessage.decode(answer).diagnostics.filter((bytes) => Diagnostic.decode(bytes).severity === ERROR);
    },
    describe(bytes) {
      const { summary, detail, attribute } = Diagnostic.decode(bytes);
      return [summary, detail, Buffer.from(attribute).toString('hex')].join('\n');
    },
  };
}

/** A block's value as Terraform would send it. What its schema lacks is left out. */
function fill({ attributes, blocks }: BlockSchema, settings: JsonObject): WireObject {
  return {
    ...mapValues(attributes, ({ type }, name) => fromJson(settings[name] ?? null, type)),
    ...mapValues(blocks, ({ nesting, block }, name): WireValue => {
      const items = elementsOf(settings[name])
        .filter(isJsonObject)
        .map((item) => fill(block, item));
      if (nesting === 'list' || nesting === 'set') return items;
      return nesting === 'map' ? {} : (items[0] ?? (nesting === 'group' ? fill(block, {}) : null));
    }),
  };
}
