import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Side } from '../model/upgrade.js';
import { mapValues } from '../support/collections.js';
import { UsageError } from '../support/errors.js';
import { statIfPresent } from '../support/files.js';
import { isJsonObject, type JsonObject } from '../support/json.js';
import { findVarFile } from './folders.js';
import type { MockRule } from './matrix.js';
import type { ScenarioData } from './schema.js';
import type { Settings } from './settings.js';
import type { TrustCheck } from './trust.js';
import { readSide } from './upgrades.js';
import type { Locate } from './yaml-place.js';

/** Turns the top level or one entry of the file into settings. `dir` is the scenario's folder. */
export function toSettings(
  data: Partial<ScenarioData>,
  dir: string,
  baseDir: string,
  locate: Locate,
  trust: TrustCheck | null,
): Settings {
  const misplaced = (['versions', 'locked', 'profile'] as const).find((key) => data.providers?.['*']?.[key]);
  if (misplaced) {
    throw new UsageError(`${locate('providers', '*', misplaced)}: "*" takes a mode only. Name the provider.`);
  }
  const varFiles = data.varFiles?.map((file, index) => findVarFile(file, [dir, baseDir], locate('varFiles', index)));
  const modules = mapValues(data.modules, (folder, source) => findModule(folder, baseDir, locate('modules', source)));
  trust?.checkKeys(data, locate);
  for (const [index, file] of varFiles?.entries() ?? []) trust?.checkPath(file, locate('varFiles', index));
  for (const [source, folder] of Object.entries(modules)) trust?.checkPath(folder, locate('modules', source));
  return {
    ...withoutEmpty({ terraform: data.terraform, tofu: data.tofu, vars: data.vars, files: data.files, env: data.env }),
    varFiles,
    providers: mapValues(data.providers, ({ versions, locked, mode, profile }) =>
      withoutEmpty({
        versions: versions?.length ? versions : undefined,
        locked,
        mode,
        profile:
          profile &&
          withoutEmpty({ ...profile, versions: profile.versions && mapValues(profile.versions, withoutEmpty) }),
      }),
    ),
    mocks: Object.entries(data.mocks ?? {}).flatMap(([key, mock]) => toMockRules(key, mock, locate)),
    modules,
    expect: data.expect?.map(withoutEmpty),
    reproduces: data.reproduces ?? undefined,
    apply: data.apply ?? undefined,
    test: data.test ?? undefined,
    explore: data.explore ?? undefined,
    upgrades: data.upgrades?.map(({ from, via, to }, index) => {
      const read =
        (key: string) =>
        (side: string | Side): Side =>
          readSide(side, locate('upgrades', index, key));
      return {
        from: read('from')(from),
        via: (via ?? []).map(read('via')),
        to: to?.length ? to.map(read('to')) : [{}],
      };
    }),
  };
}

function toMockRules(key: string, mock: NonNullable<ScenarioData['mocks']>[string], locate: Locate): MockRule[] {
  const [type = key, kind = 'resource'] = key.split('.').reverse();
  const rules = Array.isArray(mock) ? mock : [isRule(mock) ? mock : { when: {}, values: mock }];
  return rules.map(({ when, values }, index) => ({
    kind: kind as MockRule['kind'],
    type,
    when: when ?? {},
    values,
    origin: locate('mocks', key, index),
  }));
}

/** One rule in place of a list. A type's own attribute named `values` is a list or text wherever it is computed. */
function isRule(mock: JsonObject): mock is { when?: JsonObject; values: JsonObject } {
  const { when = {}, values, ...others } = mock;
  return isJsonObject(when) && isJsonObject(values) && Object.keys(others).length === 0;
}

function findModule(written: string, baseDir: string, where: string): string {
  const path = resolve(baseDir, written);
  if (statIfPresent(path, where)?.isDirectory()) return realpathSync(path);
  throw new UsageError(`${where}: no module folder ${JSON.stringify(written)} (looked for ${path}).`);
}

/** A key with nothing after it counts as left out. */
function withoutEmpty<Value extends object>(value: Value): { [Key in keyof Value]?: NonNullable<Value[Key]> } {
  return Object.fromEntries(Object.entries(value).filter(([, each]) => each !== null && each !== undefined)) as object;
}
