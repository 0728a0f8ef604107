import { unescape as decodePercents } from 'node:querystring';
import type { Environment } from '../support/environment.js';
import { UsageError } from '../support/errors.js';
import { readCliConfig } from './cli-config.js';
import { readNetrcPasswords } from './http/netrc.js';
import { tokensFromHelper } from './registry/credentials.js';

/** A shorter value is a placeholder such as `none` or `token`, which is also a word of many messages. */
const SHORTEST_TOKEN = 6;
const OUR_TOKEN = /^TF_TOKEN_|^(GITHUB|GH|GITLAB|CI)_(.*_)?(TOKEN|PASSWORD)$/;
/** Other credentials of the job, such as AWS_SECRET_ACCESS_KEY. They count if they are long: POSTGRES_PASSWORD is often `postgres`. */
const SHORTEST_OTHER_TOKEN = 16;
const OTHER_TOKEN = /^(?!TF_VAR_)(.*_)?(TOKEN|PASSWORD|SECRET|JWT(_V\d)?|(API|SECRET_ACCESS|PRIVATE)_KEY)$/;
/** A proxy may be given with no scheme. */
const PASSWORD_IN_URL = /^(?:[a-z\d+]+:\/\/)?[^\s:/@]*:(?!\/\/)(\S+)@/i;

/**
 * The credentials that tfmatrix itself was given: in its environment, in Terraform's CLI configuration and in `.netrc`.
 * No cell is handed them, but without a sandbox a module can read them from the disk.
 */
export async function findOwnTokens(env: Environment): Promise<string[]> {
  const inEnvironment = Object.entries(env).flatMap(([name, value = '']) => {
    if (OUR_TOKEN.test(name) || (OTHER_TOKEN.test(name) && value.length >= SHORTEST_OTHER_TOKEN)) return [value];
    const password = /(PROXY|URL|MIRROR|ALIAS)$/i.test(name) ? PASSWORD_IN_URL.exec(value.trim())?.[1] : undefined;
    return password === undefined ? [] : [password, decodePercents(password)];
  });
  const all = [
    ...inEnvironment,
    ...registryTokens(env),
    ...(await tokensFromHelper(env)),
    ...(await readNetrcPasswords(env)),
  ];
  return [...new Set(all.map((token) => token.trim()))].filter(({ length }) => length >= SHORTEST_TOKEN);
}

function registryTokens(env: Environment): readonly string[] {
  try {
    return readCliConfig(env).allTokens;
  } catch (error) {
    // A broken configuration stops only a run that has to download something.
    if (error instanceof UsageError) return [];
    throw error;
  }
}
