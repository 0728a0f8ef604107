import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '../../support/environment.js';

/** The URL with the login that the user's `.netrc` has for its host, unless it has one of its own. */
export async function withNetrcLogin(address: string, env: Environment): Promise<URL> {
  const url = new URL(address);
  if (url.username !== '') return url;
  const words = await readNetrcWords(env);
  let isOurs = false;
  while (words.length > 0) {
    const key = words.shift();
    if (isOurs && (key === 'machine' || key === 'default')) break;
    const value = key === 'default' ? '' : (words.shift() ?? '');
    if (key === 'machine') isOurs = value === url.host || value === url.hostname;
    else if (isOurs && key === 'login') url.username = encodeURIComponent(value);
    else if (isOurs && key === 'password') url.password = encodeURIComponent(value);
  }
  return url;
}

export async function readNetrcPasswords(env: Environment): Promise<string[]> {
  const words = await readNetrcWords(env);
  return words.filter((_, index) => words[index - 1] === 'password');
}

async function readNetrcWords(env: Environment): Promise<string[]> {
  const file = env.NETRC || (env.HOME && join(env.HOME, '.netrc'));
  const text = file ? await readFile(file, 'utf8').catch(() => '') : '';
  return text
    .replace(/^\s*#.*/gm, '')
    .trim()
    .split(/\s+/);
}
