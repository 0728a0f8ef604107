import type { Repository } from '../../module/checkout.js';
import type { Environment } from '../../support/environment.js';
import { readJsonIfValid } from '../../support/files.js';
import { isJsonObject, type Json, type JsonObject } from '../../support/json.js';

/**
 * The ref to compare the working tree with: the base of the pull request, or else the default branch. Undefined on a
 * schedule, and where there is no default branch.
 */
export async function findBaseRef(repository: Repository, env: Environment): Promise<string | undefined> {
  if (env.GITHUB_EVENT_NAME === 'schedule' || env.CI_PIPELINE_SOURCE === 'schedule') return undefined;
  const event = readJsonIfValid(env.GITHUB_EVENT_PATH ?? '');
  const ofPullRequest =
    textAt(event, 'merge_group', 'base_sha') ||
    (env.GITHUB_BASE_REF && `origin/${env.GITHUB_BASE_REF}`) ||
    env.CI_MERGE_REQUEST_DIFF_BASE_SHA;
  // A pull request must not be checked against another branch, so a base that the clone lacks is an error.
  if (ofPullRequest) return repository.resolve(ofPullRequest, `The base of the pull request, ${ofPullRequest},`);

  const named = textAt(event, 'repository', 'default_branch') || env.CI_DEFAULT_BRANCH;
  const branches = named ? [named] : ['main', 'master'];
  return repository.findBranch([
    ...(named ? [] : ['origin/HEAD']),
    ...branches.map((name) => `origin/${name}`),
    ...branches,
  ]);
}

function textAt(event: unknown, outer: string, inner: string): string | undefined {
  const part = isJsonObject(event as Json) ? (event as JsonObject)[outer] : undefined;
  const value = isJsonObject(part) ? part[inner] : undefined;
  return typeof value === 'string' ? value : undefined;
}
