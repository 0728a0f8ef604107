import type { PreparedScenario } from '../../execution/job.js';
import { attributeOf, blocksOf, constantOf } from '../../hcl/query.js';
import type { Expression } from '../../hcl/syntax.js';
import type { Break } from '../../model/upgrade.js';
import { backendsOf } from '../../module/backends.js';
import { calleeOf, isLocal, type ModuleFolder, sitesOf } from '../../module/tree.js';
import { variablesOf } from '../../module/variables.js';
import { checkConstraints, effectivePins } from '../../pins/allows.js';
import type { CtyType } from '../../support/wire/cty.js';
import { quote } from '../../support/words.js';
import { MODERN } from '../../terraform/capabilities.js';

/** What the callers of a module may notice. For an example or a test, the modules are those that it calls. */
export function findBreaks(old: PreparedScenario, now: PreparedScenario): Break[] {
  const { root } = old.whole.tree;
  const called = old.whole.tree.folders
    .filter((folder) => folder === root || (now.heldCallers !== undefined && folder.dir.includes(now.heldCallers)))
    .flatMap(({ calls }) => calls.flatMap((call) => calleeOf(call) ?? []));
  return [
    ...new Set(
      now.heldCallers === undefined
        ? [root]
        : called.filter((folder) => isLocal(folder) || folder.dir.startsWith(old.prefix ?? '/')),
    ),
  ].flatMap((before) => {
    const after = now.whole.tree.folders.find(({ label }) => label === before.label);
    if (!after) return [];
    // A root has no callers whose versions its pins could exclude.
    const pins = backendsOf(after.files).length > 0 ? [] : comparePins(old, now, before.label);
    const found = [...compareVariables(before, after), ...compareOutputs(before, after), ...pins];
    return found.map((some) => ({ ...some, dir: before.label }));
  });
}

type Found = Omit<Break, 'dir'>;

function compareVariables(before: ModuleFolder, after: ModuleFolder): Found[] {
  const variables = new Map(variablesOf(before).map((variable) => [variable.name, variable]));
  const kept = variablesOf(after).flatMap(({ name, type, fallback }): Found[] => {
    const was = variables.get(name);
    variables.delete(name);
    const say = (kind: Break['kind'], what: string): Found[] => [{ kind, name, message: `var.${name} ${what}` }];
    if (!was) return fallback ? [] : say('variable-required', 'is new, and required');
    const rules = rulesOf(before, name);
    return [
      ...(was.fallback && !fallback ? say('variable-required', 'no longer has a default') : []),
      ...(was.fallback && fallback && spell(was.fallback) !== spell(fallback)
        ? say('default-changed', 'has another default')
        : []),
      ...(!accepts(type, was.type)
        ? say('variable-narrowed', 'has a narrower type')
        : rulesOf(after, name).some((rule) => !rules.includes(rule))
          ? say('variable-narrowed', 'has a new rule on its value')
          : []),
    ];
  });
  return [
    ...[...variables.keys()].map(
      (name): Found => ({ kind: 'variable-removed', name, message: `var.${name} is removed` }),
    ),
    ...kept,
  ];
}

/** The same for the same value, however it is laid out. */
function spell(expression: Expression): string {
  const constant = constantOf(expression);
  if (constant === undefined) return expression.text.replace(/\s+/g, '');
  return JSON.stringify(constant, (_, value: unknown) =>
    typeof value !== 'object'
      ? String(value)
      : value && !Array.isArray(value)
        ? Object.fromEntries(Object.entries(value).sort())
        : value,
  );
}

function rulesOf(folder: ModuleFolder, name: string): string[] {
  return sitesOf(folder, 'variable').flatMap(({ block }) => {
    const conditions = blocksOf(block, 'validation').flatMap((rule) => attributeOf(rule, 'condition')?.value ?? []);
    const refusesNull = attributeOf(block, 'nullable')?.value.text === 'false' && !attributeOf(block, 'default');
    return block.labels[0] === name ? [...conditions.map(spell), ...(refusesNull ? ['not null'] : [])] : [];
  });
}

/** Whether Terraform converts every value of the old type to the new. */
function accepts(type: CtyType, old: CtyType): boolean {
  if (type === 'dynamic') return true;
  if (typeof type === 'string' || typeof old === 'string')
    return type === old || (type === 'string' && (old === 'number' || old === 'bool'));
  const [isKeyed, wasKeyed] = [type, old].map(([kind]) => kind === 'map' || kind === 'object');
  if (isKeyed !== wasKeyed) return false;
  if (type[0] === 'object' || type[0] === 'tuple') {
    const parts = new Map(type[0] === old[0] ? Object.entries(old[1] as Record<string, CtyType>) : []);
    const isOptional = (some: CtyType, key: string): boolean =>
      some[0] === 'object' && (some[2]?.includes(key) ?? false);
    return Object.entries(type[1]).every(([key, part]) =>
      parts.has(key)
        ? accepts(part, parts.get(key) as CtyType) && (isOptional(type, key) || !isOptional(old, key))
        : isOptional(type, key),
    );
  }
  const element = type[1];
  return (old[0] === 'object' || old[0] === 'tuple' ? Object.values(old[1]) : [old[1]]).every((part) =>
    accepts(element, part),
  );
}

function compareOutputs(before: ModuleFolder, after: ModuleFolder): Found[] {
  const [old = [], now = []] = [before, after].map((folder) =>
    sitesOf(folder, 'output').map(({ block }) => block.labels[0] ?? ''),
  );
  return [...new Set(old)].flatMap((name) =>
    now.includes(name) ? [] : { kind: 'output-removed', name, message: `output.${name} is removed` },
  );
}

/** A constraint's answer changes only at a version that it names, or at the next minor or major. */
function comparePins(old: PreparedScenario, now: PreparedScenario, dir: string): Found[] {
  const providers = old.info.folders.flatMap(({ pins }) =>
    pins.flatMap(({ kind, name }) => (kind === 'provider' ? name : [])),
  );
  return [...new Set(['terraform', ...providers])].flatMap((name) => {
    const [before = [], after = []] = [old, now].map(({ info }) => [
      ...new Set(effectivePins(info.folders, dir, name, MODERN).map(({ constraint }) => constraint)),
    ]);
    const versions = ['0.0.0', ...([...before, ...after].join().match(/\d+(\.\d+)*/g) ?? [])].flatMap((text) => {
      const [major = 0, minor = 0, patch = 0] = text.split('.').map(Number);
      return [
        [major, minor, patch],
        [major, minor, patch + 1],
        [major, minor + 1, 0],
        [major + 1, 0, 0],
      ].map((parts) => parts.join('.'));
    });
    const allows = (constraints: string[], version: string): boolean =>
      checkConstraints(constraints, name, version, MODERN) === 'allows';
    const message = `the ${name} pin goes from ${before.length > 0 ? quote(before.join(', ')) : 'none'} to ${quote(after.join(', '))}`;
    return versions.some((version) => allows(before, version) && !allows(after, version))
      ? { kind: 'pin-tightened', name, message }
      : [];
  });
}
