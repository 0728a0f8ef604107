import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { projectDir, temporaryDir } from '../helpers/environment.js';

/** The commits whose stored files must open. Each has a folder of fixtures. */
export const BUILDS = ['413294e', '08f4655'];

export const fixture = (...parts) => join(projectDir, 'test/promises/fixtures', ...parts);
export const stored = (name) => JSON.parse(readFileSync(fixture(name), 'utf8'));

/** A copy of a fixture folder that a test may write to. */
export function copyOf(name) {
  const dir = temporaryDir();
  cpSync(fixture(name), dir, { recursive: true });
  return dir;
}

export const resultsOf = ({ cells }) => cells.map(({ id, status, step }) => [id, status, step]);

const PROSE = new Set(['message', 'notes', 'notices']);

/** Without the sentences that tfmatrix words anew when it judges. */
export const withoutProse = (value) =>
  JSON.parse(JSON.stringify(value, (key, item) => (PROSE.has(key) ? undefined : item)));

const kindOf = (value) => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);

/** Their keys are data: names of providers, subjects and versions. */
const MAPS = new Set(['providers', 'releases', 'releaseNotes', 'standsInFor']);

/**
 * The fields of old JSON values that some new one lacks, or holds another kind of value in. Elements of a list are
 * pooled, and null fits any kind, so that only the format is compared.
 */
export function lostFields(olds, news, path = '') {
  const [before, now] = [olds, news].map((values) => values.filter((value) => value !== null));
  if (before.length === 0) return [];
  if (now.length === 0 || now.some((value) => !before.map(kindOf).includes(kindOf(value)))) return [path];
  if (Array.isArray(before[0]) || MAPS.has(path.split('.').at(-1))) {
    const [oldItems, newItems] = [before, now].map((values) => values.flatMap(Object.values));
    // Notes and notices come and go with the wording.
    if (newItems.length === 0 && PROSE.has(path.split('.').at(-1))) return [];
    return lostFields(oldItems, newItems, `${path}[]`);
  }
  if (typeof before[0] !== 'object') return [];
  return [...new Set(before.flatMap(Object.keys))].flatMap((key) => {
    const having = (values) => values.flatMap((value) => (key in value ? [value[key]] : []));
    const wasAlwaysThere = having(before).length === before.length;
    if (wasAlwaysThere && having(now).length < now.length) return [`${path}.${key}`];
    return lostFields(having(before), having(now), `${path}.${key}`);
  });
}
