import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { domainToASCII } from 'node:url';
import { constantOf } from '../hcl/query.js';
import { scanHcl } from '../hcl/scan.js';
import type { Body } from '../hcl/syntax.js';
import { remember } from '../support/collections.js';
import { namesIn } from '../support/disk.js';
import type { Environment } from '../support/environment.js';
import { messageOf, UsageError } from '../support/errors.js';
import { isJsonObject, type Json, type JsonObject } from '../support/json.js';

export interface Mirror {
  /** A folder, or for a network mirror a URL. */
  readonly location: string;
  readonly include: readonly string[];
  readonly exclude: readonly string[];
}

/** What tfmatrix takes from the user's Terraform and OpenTofu CLI configuration. Hosts are normalized. */
export interface CliConfig {
  readonly tokens: ReadonlyMap<string, string>;
  /** Also those that a later one replaces. */
  readonly allTokens: readonly string[];
  /** From `host` blocks, which are used instead of service discovery. */
  readonly services: ReadonlyMap<string, JsonObject>;
  /** Undefined when there is no `provider_installation` block, so that the implied folders apply. */
  readonly filesystemMirrors: readonly Mirror[] | undefined;
  readonly networkMirrors: readonly Mirror[];
  /** The `direct` methods. Undefined when there is no `provider_installation` block. */
  readonly direct: readonly Mirror[] | undefined;
  readonly helper: { readonly name: string; readonly args: readonly string[] } | undefined;
  readonly pluginCaches: readonly string[];
}

const configs = new WeakMap<Environment, CliConfig>();

export function normalizeHost(host: string): string {
  const [, name = host, port = ''] = /^(.*?)(?::443|(:\d+))?$/.exec(host) ?? [];
  return (domainToASCII(name) || name.toLowerCase()) + port;
}

export function readCliConfig(env: Environment): CliConfig {
  return remember(configs, env, () => {
    const files = configFiles(env).filter(existsSync).map(readConfigFile);
    const all = (key: string): Json[] => files.flatMap((file) => file[key] ?? []);
    const byHost = (key: string): [string, JsonObject][] =>
      objectsIn(all(key))
        .flatMap((hosts) => Object.entries(hosts))
        .flatMap(([host, bodies]) =>
          objectsIn(bodies).map((body): [string, JsonObject] => [normalizeHost(host), body]),
        );
    const installation = objectsIn(all('provider_installation'));
    const mirrors = (method: string, key: string): Mirror[] =>
      objectsIn(installation.flatMap((block) => block[method] ?? [])).flatMap((mirror) =>
        stringsIn(key === '' ? '' : mirror[key]).map((location) => ({
          location,
          include: stringsIn(mirror.include),
          exclude: stringsIn(mirror.exclude),
        })),
      );
    const expand = (path: string): string => path.replace(/\$(?:\{(\w+)\}|(\w+))/g, (_, a, b) => env[a ?? b] ?? '');
    const tokens = [
      ...byHost('credentials').flatMap(([host, { token }]) => stringsIn(token).map((text) => [host, text] as const)),
      ...tokensInEnvironment(env),
    ];
    return {
      tokens: new Map(tokens),
      allTokens: tokens.map(([, token]) => token),
      services: new Map(byHost('host').map(([host, { services }]) => [host, objectsIn(services)[0] ?? {}])),
      filesystemMirrors: installation.length > 0 ? mirrors('filesystem_mirror', 'path') : undefined,
      networkMirrors: mirrors('network_mirror', 'url'),
      direct: installation.length > 0 ? mirrors('direct', '') : undefined,
      helper: byHost('credentials_helper').map(([name, { args }]) => ({ name, args: stringsIn(args) }))[0],
      pluginCaches: [env.TF_PLUGIN_CACHE_DIR ?? '', ...stringsIn(all('plugin_cache_dir')).map(expand)].filter(Boolean),
    };
  });
}

/** Later files win. As in Terraform, naming a file in the environment turns off all the others. */
function configFiles(env: Environment): string[] {
  const named = env.TF_CLI_CONFIG_FILE || env.TERRAFORM_CONFIG;
  if (named) return [named];
  if (!env.HOME) return [];
  const tofuDir = join(env.XDG_CONFIG_HOME || join(env.HOME, '.config'), 'opentofu');
  const filesIn = (dir: string): string[] =>
    namesIn(dir)
      .filter((name) => /\.tfrc(\.json)?$/.test(name))
      .map((name) => join(dir, name));
  return [
    join(tofuDir, 'tofurc'),
    ...filesIn(tofuDir),
    join(env.HOME, '.tofurc'),
    join(env.HOME, '.terraformrc'),
    ...filesIn(join(env.HOME, '.terraform.d')),
  ];
}

/** A file that is half understood could send a request to the public registry that was meant for a private one. */
function readConfigFile(path: string): JsonObject {
  let text: string;
  try {
    text = new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    throw new UsageError(`Cannot read the CLI configuration ${path}: ${messageOf(error)}`);
  }
  // Terraform tells JSON from HCL by the first character, whatever the file is called.
  const file = scanHcl(text.trimStart().startsWith('{') ? 'config.json' : 'config', text);
  if (file.error) throw new UsageError(`${path}:${file.error.line}: the CLI configuration has a syntax error`);
  return toJson(file);
}

/** Blocks take the shape that they have in the JSON syntax. */
function toJson({ attributes, blocks }: Body): JsonObject {
  const entries = new Map<string, Json>(
    attributes.map(({ name, value }) => [name, value.kind === 'template' ? value.value : (constantOf(value) ?? null)]),
  );
  for (const block of blocks) {
    const nested = block.labels.reduceRight<Json>((inner, label) => ({ [label]: inner }), toJson(block));
    entries.set(block.type, [...objectsIn(entries.get(block.type)), nested]);
  }
  return Object.fromEntries(entries);
}

function tokensInEnvironment(env: Environment): [string, string][] {
  return Object.entries(env).flatMap(([name, token]): [string, string][] => {
    if (!name.startsWith('TF_TOKEN_') || !token) return [];
    return [[normalizeHost(name.slice('TF_TOKEN_'.length).replaceAll('__', '-').replaceAll('_', '.')), token]];
  });
}

function objectsIn(value: unknown): JsonObject[] {
  return [value].flat().filter(isJsonObject);
}

function stringsIn(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === 'string');
}
