import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export function readPackageFile(path: string): string {
  return readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
}

const manifest = readPackageFile('package.json');
/** The source lies in the folders around this file, and the bundle in one folder. */
const codeDir = fileURLToPath(new URL(/\/support\/[^/]+$/.test(import.meta.url) ? '..' : '.', import.meta.url));
/** The bundler names each chunk by a hash of its content. */
const CHUNK = /^[^/]+-[\w-]{8}\.js$/;

export const VERSION = (JSON.parse(manifest) as { version: string }).version;

/** A hash of tfmatrix's own code, as the version number stays the same between builds from git. */
export function hashOwnCode(): string {
  const hash = createHash('sha256').update(manifest);
  const paths = readdirSync(codeDir, { recursive: true, encoding: 'utf8' }).filter((path) =>
    /(?<!\.d)\.[jt]s$/.test(path),
  );
  for (const path of paths.sort()) hash.update(path).update(CHUNK.test(path) ? '' : readFileSync(join(codeDir, path)));
  return hash.digest('hex');
}
