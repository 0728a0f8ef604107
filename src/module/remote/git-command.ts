import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gistOf } from '../../install/faults.js';
import { systemCodeOf } from '../../support/errors.js';
import { runProcess } from '../../support/process.js';
import type { ProcessResult } from '../../support/process-result.js';
import { Unavailable } from './outcome.js';
import type { Work } from './store.js';

const TIMEOUT_MS = 5 * 60 * 1000;
const RETRY_DELAYS_MS = [500, 2000];
const SETTINGS = ['core.hooksPath=/dev/null', 'protocol.ext.allow=never', 'gc.auto=0'].flatMap((each) => ['-c', each]);
const LASTING_FAULT =
  /authenticat|could not read (?:user|pass)|denied|not found|not appear to be|not allowed|host key|error: 40[134]|dumb http/i;
/** Inside a git hook these point at the user's own repository. */
const REPOSITORY_VARIABLE =
  /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|(?:ALTERNATE_)?OBJECT_DIRECTOR(?:Y|IES))$/;

export interface Git {
  /** Runs once, and leaves the exit code to the caller. */
  attempt(...args: string[]): Promise<ProcessResult>;
  /** Retries a failure that may be temporary, and returns the output. */
  run(...args: string[]): Promise<string>;
}

/**
 * Runs git in the download's folder, with the user's credentials. It has no terminal, so neither it nor ssh can
 * prompt.
 */
export function openGit({ env: inherited, dir: cwd, scratch, signal }: Work, sshKey: string | null): Git {
  const env: Record<string, string | undefined> = {
    ...Object.fromEntries(Object.entries(inherited).filter(([name]) => !REPOSITORY_VARIABLE.test(name))),
    GIT_TERMINAL_PROMPT: '0',
    GCM_INTERACTIVE: 'never',
    SSH_ASKPASS: undefined,
    SSH_ASKPASS_REQUIRE: 'never',
    LC_ALL: 'C',
  };
  if (sshKey) {
    env.TFMATRIX_SSH_KEY = join(scratch, 'key');
    // A query string reads the plus signs of base64 as spaces.
    writeFileSync(env.TFMATRIX_SSH_KEY, Buffer.from(sshKey.replaceAll(' ', '+'), 'base64'), { mode: 0o600 });
    env.GIT_SSH_COMMAND = `${env.GIT_SSH_COMMAND ?? 'ssh'} -i "$TFMATRIX_SSH_KEY"`;
  }

  async function attempt(...args: string[]): Promise<ProcessResult> {
    const command = { file: 'git', args: [...SETTINGS, ...args], cwd, env };
    const result = await runProcess(command, { timeoutMs: TIMEOUT_MS, signal }).catch((error: unknown) => {
      throw systemCodeOf(error) === 'ENOENT' ? new Unavailable('git is not installed') : error;
    });
    if (result.timedOut) throw new Unavailable(`git ${args[0]} timed out`);
    return result;
  }

  async function run(...args: string[]): Promise<string> {
    for (let tries = 0; ; tries++) {
      const { exitCode, stdout, stderr } = await attempt(...args);
      if (exitCode === 0) return stdout;
      const delay = RETRY_DELAYS_MS[tries];
      if (delay === undefined || LASTING_FAULT.test(stderr)) {
        throw new Unavailable(`git ${args[0]} failed: ${gistOf(stderr)}`);
      }
      await sleep(delay, undefined, { signal });
    }
  }

  return { attempt, run };
}
