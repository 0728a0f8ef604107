import { existsSync } from 'node:fs';
import { normalize, resolve } from 'node:path';
import type { CatalogOptions } from '../install/types.js';
import type { ValueChange } from '../model/assumption.js';
import type { Values } from '../model/job.js';
import { Repository } from '../module/checkout.js';
import { messageOf } from '../support/errors.js';
import { type Json, leavesOf } from '../support/json.js';
import { isInside } from '../support/paths.js';
import { repositoryOf } from '../support/repository.js';
import { generateAs } from './hint.js';
import { slotsOf } from './slots-of-error.js';
import type { TracedError } from './traced-error.js';

type GitOptions = Pick<CatalogOptions, 'env' | 'signal' | 'emit'>;

/**
 * What to write in place of a file that an error says is missing: a file at its path, or a folder there with one file.
 * Nothing is ever written at an absolute path, or over a file that exists.
 */
export async function suggestStandIns(error: TracedError, values: Values, options: GitOptions): Promise<ValueChange[]> {
  const missing = error.sources.find(({ assumption }) => assumption.kind === 'missing-file')?.assumption;
  if (!missing?.supply) return [];
  const path = missing.name;
  const { dir, unit } = error.view.tree.root;
  const isInHome = path.startsWith('~/');
  if (!isInHome && existsSync(resolve(dir, path))) return [];

  const isGeneratedPath = error.sources
    .flatMap((source) => slotsOf(source, error, values))
    .some(
      ({ value, overrides }) =>
        !overrides && typeof value === 'string' && value !== '' && path.includes(value.replace(/^\.\//, '')),
    );
  // A Terragrunt hook builds its files in the unit's folder.
  const from = (leavesOf(unit?.inputs).some((value) => normalize(value) === normalize(path)) && unit?.hookDir) || dir;
  const content = contentFor(path, error.seed);
  const changes = [path, `${path}/stand-in`].map(async (file): Promise<ValueChange> => {
    const isOurs = isGeneratedPath || isInHome || !(await belongsInRepository(resolve(from, file), from, options));
    return {
      assumption: path,
      path: ['files', file],
      base: null,
      value: content,
      changesShape: false,
      overrides: { kind: 'missing-file', belongsInRepository: !isOurs },
    };
  });
  return Promise.all(changes);
}

export function contentFor(path: string, seed: number): Json {
  const kind = /\.pub$/.test(path) ? 'ssh_public_key' : /\.(pem|crt)$/.test(path) ? 'certificate' : 'json';
  return generateAs(kind, 'string', { owner: 'var', providers: [], seed });
}

/** Whether a checkout should have had the file. Where git cannot tell, it should have. */
async function belongsInRepository(path: string, dir: string, { env, signal, emit }: GitOptions): Promise<boolean> {
  const repository = repositoryOf(dir);
  if (repository === undefined) return true;
  if (!isInside(repository, path)) return false;
  try {
    return !(await new Repository(dir, env, signal).ignores(path));
  } catch (error) {
    emit({ type: 'notice', message: messageOf(error) });
    return true;
  }
}
