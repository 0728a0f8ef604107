import type { JsonObject } from '../../../support/json.js';
import type { Instance } from '../lifecycle.js';
import { configOf, type Validation } from './messages.js';
import type { PluginCall } from './plugin-client.js';
import type { RealProvider } from './real-provider.js';

/** Has the real provider validate the module's provider block. */
export async function validateProvider(
  instance: Instance<PluginCall>,
  real: RealProvider,
  block: JsonObject,
): Promise<Validation> {
  let warnings: readonly string[] | undefined;
  const Errors = await instance.validate(block, async () => {
    const schema = await real.settingsSchema();
    return {
      schema,
      async validate(settings) {
        const Config = configOf(settings);
        const { Warnings = [], Errors: errors = [] } = await real.validate('Plugin.Validate', { Config });
        // Only the first call is about the module's own block.
        warnings ??= Warnings;
        return errors;
      },
      describe: ({ Message = '' }: { readonly Message?: string }) => Message,
    };
  });
  return { Warnings: warnings ?? [], Errors };
}
