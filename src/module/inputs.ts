import { readdirSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import type { Scenario } from '../config/matrix.js';
import { UNIT_FILE } from '../config/units.js';
import { isAutoVarFile } from '../hcl/file-names.js';
import { attributeOf, constantOf } from '../hcl/query.js';
import { encodeHcl, readHclFile } from '../hcl/read.js';
import { scanExpression } from '../hcl/scan.js';
import { writeHclValue } from '../hcl/strings.js';
import type { Expression } from '../hcl/syntax.js';
import type { Environment } from '../support/environment.js';
import { UsageError } from '../support/errors.js';
import { statIfPresent } from '../support/files.js';
import { type Json, leavesOf } from '../support/json.js';
import { SHORTEST_SECRET } from '../support/secrets.js';
import type { Boundary } from './files/boundary.js';
import { generatedPrefix } from './generated.js';
import { findSensitive } from './sensitive.js';
import { type ModuleFolder, type ModuleTree, sitesOf } from './tree.js';
import { scanUnitFiles } from './unit.js';
import { type Variable, variablesOf } from './variables.js';

export interface InputFile {
  /** In the scenario's folder. */
  readonly name: string;
  readonly bytes: Uint8Array;
  /** The user's file that it repeats. */
  readonly label: string;
}

export interface Inputs {
  /** Named `*.auto.tfvars` and sorted last, so that every command of every release reads them, and they win. */
  readonly files: readonly InputFile[];
  /** The name of the file that holds `given` and `generated`. */
  readonly valuesFile: string;
  /** From `--var`. A step that takes `-var` gets them as they were typed. */
  readonly flagVars: Readonly<Record<string, string>>;
  /** From `vars`, and the constants among `flagVars`, for the commands that take no `-var`. */
  readonly given: Readonly<Record<string, Json>>;
  readonly generated: Readonly<Record<string, Json>>;
  /** The values that those got before any was changed to cure an error. */
  readonly firstGenerated: Readonly<Record<string, Json>>;
  /** Those of `given` that a Terragrunt unit's `inputs` set. */
  readonly fromUnit: readonly string[];
  /** What the variable files set and the module does not declare. */
  readonly undeclared: readonly { readonly name: string; readonly file: string }[];
  /** The file of the repository that some of those were taken from. */
  readonly takenFrom: string | undefined;
  /** The variables that the user did not set. */
  readonly unset: readonly string[];
  /** Variables that are left at a default of null or nothing, and so may be required in effect. */
  readonly leftEmpty: readonly string[];
  /** Variables for a string, number or bool that the user did not set. */
  readonly unsetScalars: readonly string[];
  /** The environment variables that the scenario passes. */
  readonly passed: Readonly<Record<string, string>>;
  readonly sensitiveVariables: readonly string[];
  /** Text that must appear in no report. */
  readonly secrets: readonly string[];
  /** The files whose content is a secret. */
  readonly secretFiles: readonly string[];
  /** Every text that the user gave a variable, in any way. */
  readonly valuesOf: (name: string) => string[];
  /** All the values as text, to look for paths in. */
  readonly text: string;
}

export interface FirstValues extends Pick<Inputs, 'takenFrom'> {
  readonly values: Inputs['generated'];
}

export async function gatherInputs(
  scenario: Scenario,
  tree: ModuleTree,
  baseDir: string,
  env: Environment,
  boundary: Boundary,
  generate: ((required: readonly Variable[]) => Promise<FirstValues>) | null,
): Promise<Inputs> {
  const variables = variablesOf(tree.root);
  const passed = Object.fromEntries(
    scenario.env.flatMap((name) => (env[name] === undefined ? [] : [[name, env[name]]])),
  );
  const read = (path: string) => readHclFile(path, relative(baseDir, path));
  const { dir, unit } = tree.root;
  const varFiles = varFilesOf(scenario, tree)
    .filter((path) => boundary.mayReadCode(path))
    .map(read);
  const ofUnit = scanUnitFiles(unit, isAutoVarFile);
  const names = readdirSync(dir).filter((name) => isAutoVarFile(name) && !ofUnit.has(name));
  const prefix = generatedPrefix([
    ...names,
    ...ofUnit.keys(),
    ...Object.keys(scenario.files).map((name) => basename(name)),
  ]);
  const automatic = names
    .filter((name) => statIfPresent(join(dir, name), name)?.isFile() && boundary.mayReadCode(join(dir, name)))
    .map((name) => read(join(dir, name)))
    .concat([...ofUnit.values()]);
  const assigned = [...automatic, ...varFiles].flatMap((file) => [
    ...file.attributes,
    ...file.blocks.map(({ type }) => ({ name: type, value: undefined })),
  ]);

  const flagVars: Record<string, string> = {};
  const given: Record<string, Json> = {};
  const unset: Variable[] = [];
  const fromUnit: string[] = [];
  for (const variable of variables) {
    const { name } = variable;
    if (Object.hasOwn(scenario.flagVars, name)) {
      flagVars[name] = scenario.flagVars[name] ?? '';
      const value = readFlagValue(variable, flagVars[name], tree.root);
      if (value !== undefined) given[name] = value;
    } else if (Object.hasOwn(scenario.vars, name)) given[name] = scenario.vars[name] ?? null;
    else if (unit && Object.hasOwn(unit.flagVars, name))
      given[name] = readUnitValue(variable, unit.flagVars[name] ?? '', tree.root);
    else if (assigned.some((item) => item.name === name) || `TF_VAR_${name}` in passed) continue;
    else if (unit && Object.hasOwn(unit.inputs, name)) {
      given[name] = readUnitValue(variable, unit.inputs[name] ?? null, tree.root);
      fromUnit.push(name);
    } else unset.push(variable);
  }
  const required = unset.filter(({ fallback }) => !fallback);
  const first = required.length > 0 ? await generate?.(required) : undefined;
  const firstGenerated = { ...first?.values, ...(generate && scenario.solved?.explored) };
  const found = { ...firstGenerated, ...(generate && scenario.solved?.vars) };
  const generated = Object.fromEntries(
    unset.flatMap(({ name }) => (Object.hasOwn(found, name) ? [[name, found[name] ?? null]] : [])),
  );
  const namesWhere = (test: (variable: Variable) => boolean): string[] => unset.filter(test).map(({ name }) => name);

  const sensitive = findSensitive(tree);
  const isOpen = (name: string): boolean =>
    variables.some((variable) => !sensitive.names.has(variable.name) && name === `TF_VAR_${variable.name}`);
  const textsOf = (written: string | undefined): string[] =>
    written === undefined ? [] : [written, ...leavesOf(constantOrNothing(scanExpression(written)))];
  const valuesOf = (name: string): string[] => [
    ...leavesOf([scenario.vars[name] ?? null, unit?.inputs[name] ?? null, unit?.flagVars[name] ?? null]),
    ...[scenario.flagVars[name], passed[`TF_VAR_${name}`]].flatMap(textsOf),
    ...assigned.flatMap(({ name: key, value }) =>
      key === name && value ? leavesOf(constantOf(value) ?? value.text) : [],
    ),
  ];
  // In a file that does not parse, any value may be a sensitive variable's.
  const unparsed = [...automatic, ...varFiles].flatMap(({ error, text }) =>
    error && sensitive.names.size > 0 ? (text.match(/(?<=[=:]\s*)\S.*/g) ?? []) : [],
  );
  const secrets = [
    ...[...sensitive.names].flatMap(valuesOf),
    ...sensitive.values.flatMap(leavesOf),
    ...unparsed.map((text) => text.replace(/^"|",?$/g, '')),
    ...Object.entries(passed).flatMap(([name, value]) => (isOpen(name) ? [] : textsOf(value))),
  ];

  const files = varFiles.map(
    (file, index): InputFile => ({
      name: `${prefix}_file_${String(index).padStart(3, '0')}.auto.tfvars${file.json ? '.json' : ''}`,
      bytes: encodeHcl(file, file.text),
      label: file.path,
    }),
  );
  return {
    files,
    valuesFile: `${prefix}_values.auto.tfvars`,
    flagVars,
    given,
    generated,
    firstGenerated,
    unset: unset.map(({ name }) => name),
    fromUnit,
    undeclared: [
      ...[...automatic, ...varFiles].flatMap(({ path, attributes }) =>
        attributes.map(({ name }) => ({ name, file: path })),
      ),
      ...(unit?.ownInputs ?? []).map((name) => ({ name, file: join(unit?.label ?? '', UNIT_FILE) })),
    ].filter(({ name }) => !variables.some((some) => some.name === name)),
    takenFrom: first?.takenFrom,
    leftEmpty: namesWhere(
      ({ name, fallback }) =>
        /^(null|""|\[\s*\]|\{\s*\})$/.test(fallback?.text ?? '') && !Object.hasOwn(generated, name),
    ),
    unsetScalars: namesWhere(({ name, fallback }) =>
      fallback ? fallback.kind === 'literal' : typeof generated[name] !== 'object',
    ),
    passed: { ...passed, ...(scenario.workspace && { TF_WORKSPACE: scenario.workspace }) },
    sensitiveVariables: [...sensitive.names],
    secrets: [...new Set(secrets)].filter((secret) => secret.length >= SHORTEST_SECRET),
    secretFiles: sensitive.files,
    valuesOf,
    text: [
      JSON.stringify([given, flagVars, passed, scenario.workspace]),
      ...[...automatic, ...varFiles].map(({ text }) => text),
    ].join('\n'),
  };
}

/** A later one wins. */
export function varFilesOf({ varFiles }: Scenario, { root }: ModuleTree): string[] {
  return [...(root.unit?.varFiles ?? []), ...varFiles];
}

/** The variable that a line of the values file sets. */
export function variableAtLine({ given, generated }: Inputs, line: number): string | undefined {
  return Object.keys({ ...given, ...generated })[line - 1];
}

/** The file of given and generated values, one a line. */
export function writeValues({ given, generated }: Inputs, legacy: boolean): string {
  return Object.entries({ ...given, ...generated })
    .map(([name, value]) => `${name} = ${writeHclValue(value, legacy)}\n`)
    .join('');
}

/** As with `-var`, the text is HCL where the variable's type is a collection or `any`, and a plain string otherwise. */
function readFlagValue({ name, type }: Variable, text: string, root: ModuleFolder): Json | undefined {
  const isAny = hasTypeAny(name, root);
  if (typeof type === 'string' && !isAny) return text;
  const value = constantOrNothing(scanExpression(text));
  if (value === undefined && !isAny && !/^\s*[[{(].*[\]})]\s*$/s.test(text))
    throw new UsageError(`--var ${name}: this variable takes a list or map of literals, such as ["a", "b"]`);
  return value;
}

/** Terragrunt passes an input as text, which Terraform then reads as it reads `-var`. */
function readUnitValue({ name, type }: Variable, value: Json, root: ModuleFolder): Json {
  if (value === null) return null;
  if (typeof type === 'string' && !hasTypeAny(name, root))
    return typeof value === 'string' ? value : JSON.stringify(value);
  return (typeof value === 'string' ? constantOrNothing(scanExpression(value)) : undefined) ?? value;
}

function hasTypeAny(name: string, root: ModuleFolder): boolean {
  return sitesOf(root, 'variable').some(
    ({ block }) => block.labels[0] === name && /^"?any"?$/.test(attributeOf(block, 'type')?.value.text ?? ''),
  );
}

function constantOrNothing(expression: Expression | undefined): Json | undefined {
  return expression && constantOf(expression);
}
