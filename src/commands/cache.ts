import { resolve } from 'node:path';
import { findConfig } from '../config/find-config.js';
import { cacheDirOf, type StoreOptions } from './options.js';

/** The cache folder that a run from here would use. */
export async function findCacheDir(
  options: StoreOptions & { readonly config?: string | undefined } = {},
): Promise<string> {
  const { cwd = process.cwd(), env = process.env } = options;
  const file = options.cacheDir || env.TFMATRIX_CACHE_DIR ? undefined : (options.config ?? findConfig(cwd));
  if (file === undefined) return cacheDirOf(options, null);
  const { readConfigFile } = await import('../config/config-file.js');
  return cacheDirOf(options, (await readConfigFile(resolve(cwd, file), file, true)).cacheDir ?? null);
}
