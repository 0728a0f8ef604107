import type { Assumption } from '../../model/assumption.js';
import type { Suspect } from '../../model/cell.js';
import type { Values } from '../../model/job.js';
import { mapValues, uniqueBy } from '../../support/collections.js';
import type { Json, JsonObject } from '../../support/json.js';
import { isJsonObject, overlay } from '../../support/json.js';
import { elementsOf } from '../../support/wire/cty.js';

const MOST_SUSPECTS = 6;

/** How a report tells of each kind of assumption that a user can replace. */
const KINDS: Partial<Record<Assumption['kind'], { readonly kind: Suspect['kind']; readonly note?: string }>> = {
  variable: { kind: 'variable', note: 'generated: give a real value' },
  setting: { kind: 'variable', note: 'generated: give a real value' },
  workspace: { kind: 'variable', note: 'name the real ones' },
  default: { kind: 'unset', note: 'empty by default' },
  'test-variable': { kind: 'unset' },
  mock: { kind: 'mock' },
  'missing-file': { kind: 'file' },
  'stand-in': { kind: 'file' },
};

/** The assumptions that a user can replace, each with its lines for matrix.yml. `cure` are values that were seen to work. */
export function toSuspects(assumptions: readonly Assumption[], cure: Values | undefined): Suspect[] {
  return uniqueBy(assumptions, ({ name }) => name)
    .flatMap(({ kind, name, supply }): Suspect[] => {
      const shown = KINDS[kind];
      if (!shown) return [];
      if (supply) return [{ kind: shown.kind, name, yaml: writeYaml(withCure(supply, cure), shown.note) }];
      const need = shown.kind === 'file' ? 'has to exist on this machine' : 'needs a value under mocks:';
      return [{ kind: shown.kind, name, yaml: `# ${JSON.stringify(name)} ${need}` }];
    })
    .slice(0, MOST_SUSPECTS);
}

export function describeSuspect({ kind, name }: Suspect): string {
  return `the ${{ variable: 'generated', unset: 'unset', mock: 'mocked', file: 'missing file' }[kind]} ${name}`;
}

/** A file's content is for the user to give. */
function withCure(supply: JsonObject, cure: Values | undefined): JsonObject {
  return mapValues(supply, (entries, key) => {
    const working = key === 'vars' || key === 'mocks' ? cure?.[key] : undefined;
    if (!working || !isJsonObject(entries)) return entries;
    return mapValues(entries, (value, name) =>
      key === 'vars' ? (working[name] ?? value) : overlay(value, working[name]),
    );
  });
}

/** One key of a scenario, with one entry on a line of its own. JSON is YAML, so a value is written as that. */
function writeYaml(supply: JsonObject, note: string | undefined): string {
  const inline = (value: Json): string => JSON.stringify(value, null, 1).replace(/\n\s*/g, ' ');
  const quoteKey = (key: string): string => (/^[a-z_][\w./-]*$/i.test(key) ? key : JSON.stringify(key));
  const lines = Object.entries(supply).flatMap(([key, entries]) => [
    `${key}:`,
    ...(isJsonObject(entries)
      ? Object.entries(entries).map(([name, value]) => `  ${quoteKey(name)}: ${inline(value)}`)
      : elementsOf(entries).map((item) => `  - ${item}`)),
  ]);
  return lines.join('\n') + (note ? `  # ${note}` : '');
}
