// Prints a hash of what a cache folder holds, so that the Action saves it only when that has changed.
// Every run renews times, the records of executables and the version lists, so those do not count.
import { createHash } from 'node:crypto';
import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

const [cacheDir] = process.argv.slice(2);
const hash = createHash('sha256');

function add(path) {
  if (/^[^/]+\/(lists|work|(binaries|providers)\/.*\/entry\.json)$/.test(path)) return;
  const stats = lstatSync(join(cacheDir, path));
  if (!stats.isDirectory()) hash.update(`${path}\0${stats.size}\0`);
  else for (const name of readdirSync(join(cacheDir, path)).sort()) add(join(path, name));
}

add('.');
console.log(hash.digest('hex'));
