import { readFileSync } from 'node:fs';
import { scanHcl } from '../hcl/scan.js';
import { messageOf, UsageError } from '../support/errors.js';
import { isJsonObject, type Json, type JsonObject, leavesOf } from '../support/json.js';
import { createMasker, SHORTEST_SECRET } from '../support/secrets.js';
import { elementsOf } from '../support/wire/cty.js';
import { LOCAL_MOUNT } from './mounts.js';
import type { ModuleFolder, ModuleTree } from './tree.js';

/** A state that the user pulled. */
export interface GivenState {
  readonly bytes: Uint8Array;
  /**
   * A module that declares each of its types, so that their providers and schemas are there even if no code names
   * them.
   */
  readonly tree: ModuleTree;
  /** Masks each value of the state, unless it also appears in `moduleText`. */
  maskerFor(moduleText: string): (text: string) => string;
}

export function readGivenState(path: string, label: string): GivenState {
  let bytes: Buffer;
  let state: Json;
  try {
    bytes = readFileSync(path);
    state = JSON.parse(bytes.toString()) as Json;
  } catch (error) {
    // Leave out the parser's message, since it quotes the state, which may hold secrets.
    throw new UsageError(
      `--state: ${label} ${error instanceof SyntaxError ? 'is not JSON' : `cannot be read: ${messageOf(error)}`}`,
    );
  }
  if (!isJsonObject(state) || typeof state.version !== 'number' || !(state.resources ?? state.modules))
    throw new UsageError(
      `--state: ${label} is no state file, or an encrypted one. "terraform state pull" prints what is needed.`,
    );
  // 0.11 keeps resources by module and by name.
  const modules = elementsOf(state.modules).filter(isJsonObject);
  const resources = [
    ...elementsOf(state.resources),
    ...modules.flatMap((module) => Object.values(module.resources ?? {})),
  ].filter(isJsonObject);
  const values = [
    ...[state, ...modules].flatMap(({ outputs }) =>
      Object.values(outputs ?? {}).map((output) => (output as JsonObject).value),
    ),
    ...resources
      .flatMap(({ instances, primary, deposed }) => [instances, primary, deposed].flatMap(elementsOf))
      .filter(isJsonObject)
      .flatMap((instance) => [instance.attributes, instance.attributes_flat, instance.identity]),
  ];
  const secrets = [...new Set(values.flatMap(leavesOf))].filter((value) => value.length >= SHORTEST_SECRET);
  return {
    bytes,
    tree: declare(resources),
    maskerFor: (moduleText) => createMasker(secrets, moduleText),
  };
}

function declare(resources: readonly JsonObject[]): ModuleTree {
  const lines = resources.flatMap(({ mode, type, provider }) => {
    // Without the registry's host, each tool looks in its own.
    const [, source = '', name] =
      /provider(?:\["(?:registry\.(?:terraform\.io|opentofu\.org)\/)?([\w./-]*\/)|\.)([\w-]+)/.exec(String(provider)) ??
      [];
    if (name === undefined || name === 'terraform' || !/^[\w-]+$/.test(String(type))) return [];
    return [
      `terraform { required_providers { ${name} = { source = "${source.replace(/^-\//, '')}${name}" } } }`,
      `${mode === 'data' ? 'data' : 'resource'} "${type}" "stored" { provider = ${name} }`,
    ];
  });
  const file = scanHcl('state.tf', [...new Set(lines)].join('\n'));
  const root: ModuleFolder = {
    dir: '',
    mount: LOCAL_MOUNT,
    label: 'state',
    files: [{ ...file, name: file.path, encoding: 'utf8', readBy: ['terraform', 'tofu'], override: false }],
    calls: [],
  };
  return { root, folders: [root] };
}
