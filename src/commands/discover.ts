import { basename } from 'node:path';
import { discover, type Layout } from '../config/discover.js';
import { Repository } from '../module/checkout.js';
import { repositoryOf } from '../support/repository.js';
import type { SessionOptions } from './options.js';

/** The roots, modules and examples under a folder, for `init` and `check`. */
export async function discoverIn(top: string, { env = process.env, signal }: SessionOptions = {}): Promise<Layout> {
  // A registry publishes the top of a repository, so a folder inside one goes by its own name.
  const isTop = repositoryOf(top) === top;
  const name = isTop ? await new Repository(top, env, signal ?? new AbortController().signal).name() : basename(top);
  return discover(top, name);
}
