import { loadMatrix } from '../../../src/config/load.js';
import { parseNode } from '../../../src/hcl/expression.js';
import { predict } from '../../../src/inputs/explore/evaluate.js';
import { topOf } from '../../../src/inputs/explore/scope.js';
import { Subject } from '../../../src/inputs/explore/subject.js';
import { prepareScenario } from '../../../src/matrix/prepare.js';
import { writeTree } from '../../helpers/tree.js';

/** A module as exploring sees it, from its files or the text of main.tf. `settings` replaces fields of its scenario. */
export async function viewOf(files, settings = {}) {
  const cwd = writeTree(typeof files === 'string' ? { 'main.tf': files } : files);
  const { scenarios } = await loadMatrix({ cwd, dirs: ['.'] });
  const context = { baseDir: cwd, env: {}, fetcher: null, scanned: new Map(), fingerprints: new Map() };
  return (await prepareScenario({ ...scenarios[0], ...settings }, { ...context, hasSandbox: async () => false })).whole;
}

/** Gives the predicted value of any expression in a module, or undefined for an error. */
export async function predictorOf(files, vars = {}) {
  const scope = topOf(new Subject(await viewOf(files), 0).scopeWith(vars));
  return (text) => predict(parseNode(text), scope);
}

export const variable = (name, type, value) => `variable "${name}" {\ntype = ${type}\ndefault = ${value}\n}\n`;
export const resource = (name, body) => `resource "a_b" "${name}" {\n${body}\n}\n`;
