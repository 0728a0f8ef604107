import type { ProviderSetting, Scenario } from './matrix.js';

/** One layer of a scenario's settings: the top level of the file, the scenario's own entry, or the flags. */
export type Settings = { readonly [Key in Exclude<keyof Scenario, 'name' | 'dir'>]?: Scenario[Key] | undefined };

/** A later layer wins over an earlier one. */
export function buildScenario(name: string, dir: string, layers: readonly Settings[]): Scenario {
  const all = <Key extends keyof Settings>(key: Key): Scenario[Key][] =>
    layers.map((layer) => layer[key]).filter((value) => value !== undefined) as Scenario[Key][];
  return {
    name,
    dir,
    terraform: all('terraform').at(-1) ?? [],
    tofu: all('tofu').at(-1) ?? [],
    vars: mergeMaps(all('vars')),
    flagVars: mergeMaps(all('flagVars')),
    varFiles: all('varFiles').flat(),
    files: mergeMaps(all('files')),
    env: all('env').flat(),
    providers: mergeProviders(all('providers')),
    mocks: all('mocks').reverse().flat(),
    modules: mergeMaps(all('modules')),
    expect: all('expect').flat(),
    reproduces: all('reproduces').at(-1),
    apply: all('apply').at(-1),
    test: all('test').at(-1),
    explore: all('explore').at(-1),
    workspace: all('workspace').at(-1),
    stackMember: all('stackMember').at(-1),
    upgrades: all('upgrades').at(-1),
  };
}

function mergeMaps<Value>(maps: readonly Readonly<Record<string, Value>>[]): Record<string, Value> {
  return Object.fromEntries(maps.flatMap((map) => Object.entries(map)));
}

function mergeProviders(layers: readonly Scenario['providers'][]): Scenario['providers'] {
  const merged = new Map<string, ProviderSetting>();
  for (const layer of layers) {
    // A layer's `*` also beats the modes that earlier layers gave by name.
    const mode = layer['*']?.mode;
    if (mode) for (const [name, setting] of merged) merged.set(name, { ...setting, mode });
    for (const [name, setting] of Object.entries(layer)) merged.set(name, { ...merged.get(name), ...setting });
  }
  return Object.fromEntries(merged);
}
