import type { Side } from '../model/upgrade.js';
import { UsageError } from '../support/errors.js';
import { isTool } from '../versions/version.js';
import { readSelector } from './selectors.js';

const EXAMPLE = 'such as terraform=1.5.7,aws=5.100.0 or ref=last-tag';

/** `KEY=VALUE,…`, or the same as a map. `where` names it in an error. */
export function readSide(written: string | Side, where: string): Side {
  const refuse = (why: string): never => {
    throw new UsageError(`${where}: ${why}`);
  };
  const pairs =
    typeof written === 'string'
      ? written
          .split(',')
          .map((pair) => /^\s*([^=\s]+)=(.+?)\s*$/.exec(pair)?.slice(1) ?? refuse(`expected KEY=VALUE,…, ${EXAMPLE}.`))
      : Object.entries(written);
  const side = new Map<string, string>();
  for (const [name = '', value = ''] of pairs) {
    const key = name === 'opentofu' ? 'tofu' : name;
    if (side.has(key) || (isTool(key) && [...side.keys()].some(isTool)))
      refuse(isTool(key) ? 'name one tool: terraform or tofu.' : `name ${key} only once.`);
    const selector = key === 'ref' ? undefined : readSelector(value, key === 'terraform');
    if (typeof selector === 'string') refuse(selector);
    else if (selector?.kind === 'constraint')
      refuse(`"${value}" is a range. Name one release, such as 1.5.7, 1.5 or latest.`);
    side.set(key, value);
  }
  return Object.fromEntries(side);
}

export function writeSide(side: Side): string {
  return Object.entries(side)
    .map((pair) => pair.join('='))
    .join(',');
}
