import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isJsonObject } from '../../src/support/json.js';

export const RUNS_DIR = join(import.meta.dirname, 'runs');

/** Shorter values are easier to read where they stand. */
const SHORTEST_SHARED = 60;

const sorted = (value) =>
  JSON.stringify(value, (_, part) =>
    isJsonObject(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
  );

/** Equal for jobs that run the same thing. Their ids, and why they were asked for, do not matter. */
export function keyOfJob({ id, probe, hidden, selectors, fresh, ...job }) {
  return sorted({ ...job, fresh: fresh || undefined });
}

const keyOfError = ({ file, line, block, summary, detail }) => [file, line, block, summary, detail];

/** For every request but `run` and `all`. A phase stands for its code. */
export function keyOfLookup({ error, errors, phase, ...request }) {
  return sorted({
    ...request,
    error: error && keyOfError(error),
    errors: errors?.map(keyOfError),
    phase: phase?.digest,
  });
}

const mapParts = (value, change) =>
  Array.isArray(value)
    ? value.map(change)
    : isJsonObject(value)
      ? Object.fromEntries(Object.entries(value).map(([key, part]) => [key, change(part)]))
      : value;

/** One entry on each line. A value that comes more than once is kept under `shared`, and `{ "$": N }` stands for it. */
export function formatRecording(recording) {
  const counts = new Map();
  const count = (value) => {
    const text = JSON.stringify(value);
    counts.set(text, (counts.get(text) ?? 0) + 1);
    if (counts.get(text) === 1) mapParts(value, count);
  };
  count(recording);

  const shared = [];
  const indexes = new Map();
  const share = (value) => {
    const text = JSON.stringify(value);
    if (text.length < SHORTEST_SHARED || counts.get(text) === 1) return mapParts(value, share);
    if (!indexes.has(text)) indexes.set(text, shared.push(mapParts(value, share)) - 1);
    return { $: indexes.get(text) };
  };
  const lines = Object.entries({ ...mapParts(recording, share), shared }).map(([key, value]) =>
    Array.isArray(value)
      ? `"${key}": [\n${value.map((item) => JSON.stringify(item)).join(',\n')}\n]`
      : `"${key}": ${JSON.stringify(value)}`,
  );
  return `{\n${lines.join(',\n')}\n}\n`;
}

/** Every call gives new objects, which a test may edit. */
export function readRecording(name) {
  const { shared, ...recording } = JSON.parse(readFileSync(join(RUNS_DIR, `${name}.json`), 'utf8'));
  const expand = (value) => (value?.$ === undefined ? mapParts(value, expand) : expand(shared[value.$]));
  return expand(recording);
}
