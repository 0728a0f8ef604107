import { readFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { scanHcl } from '../hcl/scan.js';
import { remember } from '../support/collections.js';
import { messageOf, UsageError } from '../support/errors.js';
import { isJsonObject, type Json, type JsonObject, leavesOf } from '../support/json.js';
import { createMasker, type Mask, SHORTEST_SECRET } from '../support/secrets.js';
import { elementsOf } from '../support/wire/cty.js';
import { parseVersion, type Release } from '../versions/version.js';
import { LOCAL_MOUNT } from './mounts.js';
import type { ModuleFolder, ModuleTree } from './tree.js';

/** A state that the user pulled. */
export interface GivenState {
  /** In UTF-8 with no byte order mark, which is all that Terraform reads. */
  readonly bytes: Uint8Array;
  /** Undefined where the file does not say. */
  readonly writtenBy: Release | undefined;
  /**
   * A module that declares each of its types, so that their providers and schemas are there even if no code names
   * them.
   */
  readonly tree: ModuleTree;
  /** Masks each value and instance key of the state, unless it also appears in `moduleText`. */
  maskerFor(moduleText: string): Mask;
}

/** An instance's key in an address. The group is the key in its quotes. */
const KEY = /\[("(?:[^"\\\n]|\\.)*")\]/g;
const MASKED_KEY = /^"\(sensitive \w+\)"$/;
/** Without the schema, the keys of a map can be told from the names of attributes only by how they look. */
const ATTRIBUTE_NAME = /^[a-z\d_.#%]+$/;

export function readGivenState(path: string, label: string): GivenState {
  let text: string;
  let state: Json;
  try {
    // PowerShell writes UTF-16, or a byte order mark, for `terraform state pull > file`.
    text = legacyHookDecode(readFileSync(path), 'utf-8');
    state = JSON.parse(text) as Json;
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
  const instances = resources
    .flatMap((resource) => [resource.instances, resource.primary, resource.deposed].flatMap(elementsOf))
    .filter(isJsonObject);
  const keys = new Set([
    ...instances.flatMap(({ index_key: key }) => (typeof key === 'string' ? key : [])),
    ...resources.flatMap(({ module }) => [...String(module).matchAll(KEY)].map(([, quoted = '']) => unquote(quoted))),
  ]);
  const values = [
    ...[state, ...modules].flatMap(({ outputs }) =>
      Object.values(outputs ?? {})
        .filter(isJsonObject)
        .map(({ value }) => value),
    ),
    ...instances.flatMap((instance) => [instance.attributes, instance.attributes_flat, instance.identity]),
  ];
  const mapKeys = values.flatMap(keysIn).filter((key) => !ATTRIBUTE_NAME.test(key));
  const secrets = [...new Set([...values.flatMap(leavesOf), ...keys, ...mapKeys])].filter(
    (value) => value.length >= SHORTEST_SECRET,
  );
  // Each key gets a number, the same on every side, so that the changes of different instances stay apart.
  const numbers = new Map([...keys].map((key, index) => [key, index + 1]));
  return {
    bytes: Buffer.from(text),
    writtenBy: findWriter(state, resources),
    tree: declare(resources),
    maskerFor(moduleText) {
      const maskValues = createMasker(secrets, moduleText);
      const written = new Set([...(moduleText.match(/[\w-]+/g) ?? []), ...moduleText.split('"')]);
      const maskKey = (quoted: string): string => {
        const key = unquote(quoted);
        const isOpen = MASKED_KEY.test(quoted) || written.has(key) || (!keys.has(key) && maskValues(quoted) === quoted);
        return isOpen ? `[${quoted}]` : `["(sensitive ${remember(numbers, key, () => numbers.size + 1)})"]`;
      };
      // `split` puts the keys at the odd places.
      return (some) =>
        some
          .split(KEY)
          .map((piece, index) => (index % 2 === 1 ? maskKey(piece) : maskValues(piece)))
          .join('');
    },
  };
}

/** Terraform quotes a key as JSON does, but for `${`, `%{` and some control characters. */
function unquote(quoted: string): string {
  try {
    return JSON.parse(quoted) as string;
  } catch {
    return quoted.slice(1, -1);
  }
}

function keysIn(value: Json | undefined): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return [...(isJsonObject(value) ? Object.keys(value) : []), ...Object.values(value).flatMap(keysIn)];
}

/** Both tools write `terraform_version`. Only the addresses of the providers tell them apart. */
function findWriter({ terraform_version: version }: JsonObject, resources: readonly JsonObject[]): Release | undefined {
  if (typeof version !== 'string' || !parseVersion(version)) return undefined;
  const isTofu = resources.some(({ provider }) => String(provider).includes('"registry.opentofu.org/'));
  return { tool: isTofu ? 'tofu' : 'terraform', version };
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
