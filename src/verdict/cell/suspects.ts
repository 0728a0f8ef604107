import type { MockRule } from '../../config/matrix.js';
import type { ScenarioView } from '../../execution/job.js';
import type { Inputs } from '../../module/inputs.js';
import { providerSourcesOf } from '../../module/requirements.js';
import type { Origin } from '../../module/trace.js';
import { variablesOf } from '../../module/variables.js';
import { defaultsOf, givenOutputs, REMOTE_STATE } from '../../providers/mock/remote-state.js';
import { labelOfBlock } from '../../providers/mock/schema.js';
import { fakeValue } from '../../providers/mock/values/fake-value.js';
import type { Json } from '../../support/json.js';
import type { Diagnostic } from '../../terraform/diagnostics.js';
import type { Suspect } from './cell.js';

const MISSING_FILE =
  /[Nn]o file exists at "([^"]+)"|[Nn]o file exists at (.+?)(?:;|\.?$)|(?:open|stat) (.+?): no such file or directory|could not archive missing (?:file|directory): (\S+)/m;

export const NOT_YET_KNOWN = /cannot be (determined|computed)|known only after apply/;

export function missingFileOf(message: string): string | undefined {
  return MISSING_FILE.exec(message)
    ?.slice(1)
    .find((group) => group !== undefined)
    ?.replace(/^(\.\/)+/, '');
}

export function suspectMissingFile(message: string): Suspect[] {
  const path = missingFileOf(message);
  if (path === undefined) return [];
  const yaml = path.startsWith('/')
    ? `# ${JSON.stringify(path)} has to exist on this machine`
    : `files:\n  ${yamlKey(path)}: "..."`;
  return [{ kind: 'file', name: path, yaml }];
}

export function suspectVariable(name: string, { madeUp }: Inputs): Suspect[] {
  if (!Object.hasOwn(madeUp, name)) return [];
  return [
    {
      kind: 'variable',
      name: `var.${name}`,
      yaml: `vars:\n  ${yamlKey(name)}: ${JSON.stringify(madeUp[name])}  # made up: give a real value`,
    },
  ];
}

/** A test gets no made-up value, and its authors may pass one that the file does not set. */
export function suspectUnsetInTest({ summary, block = '' }: Diagnostic): Suspect[] {
  if (!/^(No value for required variable|Required variable not set)/.test(summary) || !block.startsWith('var.'))
    return [];
  return [{ kind: 'unset', name: block, yaml: `vars:\n  ${yamlKey(block.slice('var.'.length))}: "..."` }];
}

export function suspectWorkspace({ passed }: Inputs): Suspect[] {
  if ('TF_WORKSPACE' in passed) return [];
  return [
    {
      kind: 'variable',
      name: 'terraform.workspace',
      yaml: 'workspaces:\n  - default  # name the real ones',
    },
  ];
}

export function suspectLeftEmpty(name: string, { tree, inputs }: ScenarioView): Suspect[] {
  const variable = variablesOf(tree.root).find((candidate) => candidate.name === name);
  if (!variable || !inputs.leftEmpty.includes(name)) return [];
  const providers = providerSourcesOf(tree).map(({ type }) => type);
  const example = JSON.stringify(fakeValue({ owner: 'var', name, type: variable.type, seed: name, providers }));
  return [{ kind: 'unset', name: `var.${name}`, yaml: `vars:\n  ${yamlKey(name)}: ${example}  # empty by default` }];
}

/** For an attribute of a mocked provider or of a remote state. Nothing when the user gave its value. */
export function suspectAttribute(
  { site: { block }, path }: Extract<Origin, { kind: 'attribute' }>,
  rules: readonly MockRule[],
  message: string,
): Suspect[] {
  const type = block.labels[0] ?? '';
  const owner = labelOfBlock(block);
  const [attribute] = path;
  // The real provider would not know these at plan either.
  if (block.type === 'resource' && (attribute === 'id' || attribute === 'arn') && NOT_YET_KNOWN.test(message))
    return [];
  const steps = type === REMOTE_STATE ? ['outputs', ...path.slice(attribute === 'outputs' ? 1 : 0)] : path;
  const given =
    type === REMOTE_STATE
      ? Object.hasOwn(
          {
            ...defaultsOf(block),
            ...givenOutputs(
              block,
              rules.filter(({ origin }) => origin !== null),
            ),
          },
          steps[1] ?? '',
        )
      : rules.some(
          (rule) =>
            rule.kind === block.type &&
            rule.type === type &&
            rule.origin !== null &&
            Object.keys(rule.when).length === 0 &&
            Object.hasOwn(rule.values, attribute ?? ''),
        );
  if (given) return [];
  return [suspectMock(owner, path, steps)];
}

/** For values of a faked apply, each given as `TYPE.attribute`. */
export function suspectInvented(names: readonly string[]): Suspect[] {
  return names.map((name) => name.split('.')).map(([type = '', ...path]) => suspectMock(type, path, path));
}

/** `steps` lead to the value in `mocks:`. */
function suspectMock(owner: string, path: readonly string[], steps: readonly string[]): Suspect {
  const type = owner.split('.').at(-1) ?? '';
  const example = steps.reduceRight<Json>(
    (value, step) => ({ [step]: value }),
    fakeValue({ owner: type, name: path.join('.'), type: 'dynamic', seed: '' }),
  );
  const values = steps.length === 0 ? '{}' : JSON.stringify(example, null, 1).replace(/\n\s*/g, ' ');
  return { kind: 'mock', name: [owner, ...path].join('.'), yaml: `mocks:\n  ${owner}: ${values}` };
}

function yamlKey(key: string): string {
  return /^\w[\w./-]*$/.test(key) ? key : JSON.stringify(key);
}
