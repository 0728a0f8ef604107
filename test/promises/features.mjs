import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** Makes a folder a git repository that has fixtures/features-v1 at the tag v1, and fixtures/features in its working tree. */
export function writeFeatures(dir) {
  const copy = (name) => cpSync(fileURLToPath(new URL(`fixtures/${name}`, import.meta.url)), dir, { recursive: true });
  copy('features');
  copy('features-v1');
  for (const line of ['init -q', 'add .', '-c user.name=a -c user.email=a@git.invalid commit -qm v1', 'tag v1'])
    execFileSync('git', line.split(' '), { cwd: dir });
  copy('features');
  return dir;
}
