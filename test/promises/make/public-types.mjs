import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const DECLARATION = /^(?:export )?(?:declare )?(?:interface|type|function|class|const) (\w+)/;
/** The solver's own field of a scenario, which no exported function fills in or takes. */
const INTERNAL = /readonly solved\?: Solution.*/;

/** The statements of a file that tsc wrote, which starts each at the margin. */
function statementsOf(file) {
  return readFileSync(file, 'utf8')
    .replace(/\/\*\*.*?\*\//gs, '')
    .replace(INTERNAL, '')
    .replace(/\n\s*\n/g, '\n')
    .split(/\n(?=[a-z])/)
    .map((statement) => statement.trim());
}

/** Each name that a file imports or passes on, with the file that it comes from. */
function linksOf(file) {
  return statementsOf(file).flatMap((statement) => {
    const [, names = '', from = ''] = /^(?:import|export) (?:type )?\{(.*)\} from '(\..*)\.js'/s.exec(statement) ?? [];
    return (names.match(/\w+/g) ?? [])
      .filter((name) => name !== 'type')
      .map((name) => [name, join(dirname(file), `${from}.d.ts`)]);
  });
}

/** What an index.d.ts exports and all that this refers to, as one file. */
export function publicTypesOf(index) {
  const exported = new Map(linksOf(index));
  const found = new Map();
  const visit = (name, file) => {
    if (found.has(name)) return;
    const statement = statementsOf(file).find((text) => DECLARATION.exec(text)?.[1] === name);
    if (!statement) {
      const from = new Map(linksOf(file)).get(name);
      return from && visit(name, from);
    }
    found.set(name, exported.has(name) ? statement : statement.replace(/^export /, ''));
    for (const word of statement.replace(/\w+\??:|'[^']*'/g, '').match(/\b[A-Z]\w+/g) ?? []) visit(word, file);
  };
  for (const [name, file] of exported) visit(name, file);
  return `${[...found.values()].join('\n')}\nexport {};\n`;
}
