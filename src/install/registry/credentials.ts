import { join } from 'node:path';
import { remember } from '../../support/collections.js';
import { namesIn } from '../../support/disk.js';
import type { Environment } from '../../support/environment.js';
import { isJsonObject } from '../../support/json.js';
import { runProcess } from '../../support/process.js';
import { readCliConfig } from '../cli-config.js';
import { gistOf } from '../faults.js';
import { jsonOf } from '../http/body.js';
import { HttpError, type RequestOptions } from '../http/types.js';
import { PLATFORM } from '../platform.js';

const HELPER_TIMEOUT_MS = 60_000;
const asked = new WeakMap<Environment, Map<string, Promise<string | undefined>>>();

/** Adds the user's token for a host: from the environment, a `credentials` block, or else the credentials helper. */
export async function authorize(host: string, env: Environment, options?: RequestOptions): Promise<RequestOptions> {
  const ofHelper = remember(asked, env, () => new Map<string, Promise<string | undefined>>());
  const token = (
    readCliConfig(env).tokens.get(host) ?? (await remember(ofHelper, host, () => askHelper(host, env)))
  )?.trim();
  return { headers: { ...options?.headers, ...(token && { authorization: `Bearer ${token}` }) } };
}

/** The tokens that the credentials helper has given so far. */
export async function tokensFromHelper(env: Environment): Promise<string[]> {
  const answers = await Promise.allSettled(asked.get(env)?.values() ?? []);
  return answers.flatMap((answer) => (answer.status === 'fulfilled' && answer.value) || []);
}

async function askHelper(host: string, env: Environment): Promise<string | undefined> {
  const { helper } = readCliConfig(env);
  const plugins = join(env.HOME ?? '/', '.terraform.d/plugins');
  const [file] = [plugins, join(plugins, PLATFORM)].flatMap((dir) =>
    namesIn(dir).flatMap((name) =>
      name.replace(/_v\d.*/, '') === `terraform-credentials-${helper?.name}` ? join(dir, name) : [],
    ),
  );
  if (!helper || file === undefined) return undefined;
  const { exitCode, stdout, stderr } = await runProcess(
    { file, args: [...helper.args, 'get', host], env },
    { timeoutMs: HELPER_TIMEOUT_MS },
  );
  const answer = jsonOf({ body: Buffer.from(stdout) });
  if (exitCode !== 0 || !isJsonObject(answer))
    throw new HttpError(`the credentials helper ${helper.name} gave nothing for ${host}: ${gistOf(stderr)}`);
  return typeof answer.token === 'string' ? answer.token : undefined;
}
