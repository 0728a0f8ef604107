import { resolve } from 'node:path';
import type { ProviderMode } from '../model/names.js';
import { mapValues } from '../support/collections.js';
import { UsageError } from '../support/errors.js';
import { statIfPresent } from '../support/files.js';
import type { JsonObject } from '../support/json.js';
import type { Selector } from '../versions/selector.js';
import { findVarFile } from './folders.js';
import type { ProviderSetting } from './matrix.js';
import { readSelector } from './selectors.js';
import type { Settings } from './settings.js';

/** What the command line may lay over the file. */
export interface Flags {
  /** Selector texts, already split. Giving either list replaces both, in every scenario. */
  readonly terraform?: readonly string[] | undefined;
  readonly tofu?: readonly string[] | undefined;
  readonly providers?: Readonly<Record<string, readonly string[]>> | undefined;
  /** `*` names every provider, and beats the modes that the file gives by name. */
  readonly providerModes?: Readonly<Record<string, ProviderMode>> | undefined;
  readonly vars?: Readonly<Record<string, string>> | undefined;
  /** Values of any type, null included. They replace those under `vars` in the file. */
  readonly jsonVars?: JsonObject | undefined;
  readonly varFiles?: readonly string[] | undefined;
  /** Folders by remote module source, as under `modules` in the file. */
  readonly modules?: Readonly<Record<string, string>> | undefined;
}

export function flagSettings(flags: Flags, cwd: string): Settings {
  const providers = new Map<string, ProviderSetting>();
  for (const [name, texts] of Object.entries(flags.providers ?? {})) {
    if (name === '*' || texts.length === 0) {
      throw new UsageError(`--provider ${name}: give one provider's name and its versions, such as aws=5.100.0.`);
    }
    providers.set(name, { versions: readFlag(`--provider ${name}`, texts) });
  }
  for (const [name, mode] of Object.entries(flags.providerModes ?? {})) {
    providers.set(name, { ...providers.get(name), mode });
  }
  const terraform = readFlag('--terraform', flags.terraform, true);
  const tofu = readFlag('--tofu', flags.tofu);
  return {
    ...(terraform.length + tofu.length > 0 && { terraform, tofu }),
    providers: Object.fromEntries(providers),
    vars: flags.jsonVars,
    flagVars: flags.vars,
    modules: mapValues(flags.modules, (dir) => findModuleFolder(dir, cwd)),
    varFiles: flags.varFiles?.map((file) => findVarFile(file, [cwd], '--var-file')),
  };
}

function findModuleFolder(written: string, cwd: string): string {
  const path = resolve(cwd, written);
  if (!statIfPresent(path, '--module')?.isDirectory())
    throw new UsageError(`--module: ${JSON.stringify(written)} is not a folder.`);
  return path;
}

function readFlag(flag: string, texts: readonly string[] = [], isTerraform = false): Selector[] {
  return texts.map((text) => {
    const selector = readSelector(text, isTerraform);
    if (typeof selector === 'string') throw new UsageError(`${flag}: ${selector}`);
    return selector;
  });
}
