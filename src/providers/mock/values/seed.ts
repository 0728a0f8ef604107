import { sha256 } from '../../../support/hash.js';
import { type Json, mapText } from '../../../support/json.js';
import { fillTemplate } from './fill-template.js';

/**
 * A seed from a block's arguments that is the same on every release. They disagree on unset arguments, on the order
 * of sets, on whether a map is a list of maps and on how bools and numbers are spelt, so only the other leaves count.
 */
export function seedOf(config: Json): string {
  return sha256(JSON.stringify([...new Set(leavesOf(config))].sort()));
}

/** Mixes the seed of a run into the seed of one value. Run seed 0, the default, changes nothing. */
export function reseed(seed: string, runSeed: number): string {
  return runSeed === 0 ? seed : `${seed}#${runSeed}`;
}

/** Ids that all the mocked values of a run share, each with the template that replaces it under another seed. */
const SHARED_IDS: Readonly<Record<string, string>> = {
  '123456789012': '{account}',
  '11111111-1111-4111-8111-111111111111': '{uuid}',
  '22222222-2222-4222-8222-222222222222': '{uuid}',
  'mock-group': 'mock-{hex5}',
};
const SHARED_ID = new RegExp(Object.keys(SHARED_IDS).join('|'), 'g');

/** Gives a mocked value the account, subscription, tenant and resource group of a run's seed. */
export function reseedSharedIds(value: Json, runSeed: number): Json {
  if (runSeed === 0) return value;
  const replace = (id: string): string =>
    fillTemplate(SHARED_IDS[id] ?? id, { owner: '', seed: reseed(id, runSeed), index: 0 });
  return mapText(value, (text) => text.replace(SHARED_ID, replace));
}

function leavesOf(value: Json): string[] {
  if (typeof value === 'object') return Object.values(value ?? {}).flatMap(leavesOf);
  return /^(true|false|0|1|)$/.test(String(value)) ? [] : [String(value)];
}
