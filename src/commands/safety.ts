import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { realPathOf, refuseUntrusted } from '../config/trust.js';
import { cacheRoot } from '../support/cache-layout.js';
import type { Environment } from '../support/environment.js';
import { messageOf } from '../support/errors.js';
import { repositoryOf } from '../support/repository.js';
import { SANDBOX_MODES, type SandboxMode } from '../support/sandbox.js';
import { checkChoice, type SessionOptions } from './options.js';

export interface Safety {
  readonly sandbox: SandboxMode;
  /** Why `auto` became `require`, as words that follow "a sandbox is required". */
  readonly sandboxCause: string;
  /** Whether matrix.yml may reach outside a cell. */
  readonly trustsConfig: boolean;
}

/** On a pull request the code and matrix.yml may be a stranger's, and what they print may be posted. */
export function chooseSafety({ sandbox, trustConfig, pullRequest, env = process.env }: SessionOptions): Safety {
  const mode = checkChoice(
    sandbox ? '--sandbox' : 'TFMATRIX_SANDBOX',
    sandbox ?? (env.TFMATRIX_SANDBOX || 'auto'),
    SANDBOX_MODES,
  );
  const isPullRequest = pullRequest === true || runsOnPullRequest(env);
  return {
    sandbox: isPullRequest && mode === 'auto' ? 'require' : mode,
    sandboxCause: mode === 'require' ? '' : ' on a pull request and with --comment',
    trustsConfig: trustConfig === true || !(isPullRequest || mode === 'require'),
  };
}

function runsOnPullRequest({ GITHUB_EVENT_NAME = '', CI_PIPELINE_SOURCE = '', ...env }: Environment): boolean {
  const isGitHubs = /^(pull_request|merge_group)/.test(GITHUB_EVENT_NAME) || Boolean(env.GITHUB_BASE_REF);
  const isGitLabs = /(merge|pull)_request_event$/.test(CI_PIPELINE_SOURCE) || Boolean(env.CI_MERGE_REQUEST_IID);
  return isGitHubs || isGitLabs;
}

/** We run the programs that the cache holds, and believe its results. So it must not have come with the repository. */
export async function refuseCommittedCache(cacheDir: string, env: Environment, signal: AbortSignal): Promise<void> {
  const root = realPathOf(cacheRoot(cacheDir));
  if (!existsSync(root) || repositoryOf(dirname(root)) === undefined) return;
  const { Repository } = await import('../module/checkout.js');
  const isCommitted = await new Repository(dirname(root), env, signal).tracks(root).catch((error: unknown) => {
    throw refuseUntrusted([`git cannot say whether the cache ${cacheDir} came with it: ${messageOf(error)}`]);
  });
  if (isCommitted) throw refuseUntrusted([`the cache ${cacheDir} holds files that are committed to git`]);
}
