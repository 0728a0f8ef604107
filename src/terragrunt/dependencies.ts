import { isDeepStrictEqual } from 'node:util';
import type { MockRule } from '../config/matrix.js';
import { allAttributes, attributeOf, blocksOf } from '../hcl/query.js';
import { parseHclBytes } from '../hcl/read.js';
import type { Block, HclFile } from '../hcl/syntax.js';
import type { Sample } from '../model/record.js';
import { toModuleFile } from '../module/folder.js';
import { LOCAL_MOUNT } from '../module/mounts.js';
import type { MockedValue, ModuleCall, ModuleFolder, ModuleTree } from '../module/tree.js';
import { givenOutputs, mockOutputs, REMOTE_STATE } from '../providers/mock/remote-state.js';
import { layOver } from '../providers/mock/values/lay-over.js';
import { mapValues, uniqueBy } from '../support/collections.js';
import type { Json, JsonObject } from '../support/json.js';
import { listsPlan } from '../terraform/subcommands.js';
import { type InputPart, listInputParts } from './input-origins.js';
import type { Rendered } from './rendered.js';
import { MOCKED_FUNCTIONS } from './rewrite.js';

/** By dependency, then by output. */
export type Samples = Readonly<Record<string, Readonly<Record<string, Sample>>>>;

/** The outputs of one render: those that are our assumption, and the blocks that hold them all. */
interface Outputs {
  readonly ours: Samples;
  readonly used: Rendered['dependency'];
}

const READ = /(?:[\w-]+\.)*\bdependency(?:\.([\w-]+)|\["([\w-]+)"\])\.outputs\b(?:\.([\w-]+)|\["([\w-]+)"\])?/g;

/** The outputs of a unit's dependencies. They are mocked as those of a `terraform_remote_state` of the same name. */
export class Dependencies {
  readonly #files: readonly HclFile[];
  readonly #rules: readonly MockRule[];
  readonly #seed: number;
  readonly #uses: readonly InputPart[];

  /** `files` are the unit's own, and those that it may include. */
  constructor(files: readonly HclFile[], rules: readonly MockRule[], seed: number) {
    this.#files = files;
    this.#rules = rules;
    this.#seed = seed;
    this.#uses = files.flatMap(listInputParts).filter(({ text }) => readsOf(text).length > 0);
  }

  /** A value for each output that is read. With the module, each has the type of the variable that it is passed to.
   * With the `paths` of the dependencies, one that leads to another unit has other values. */
  mock(module?: ModuleFolder, paths: Readonly<Record<string, string>> = {}): Samples {
    const texts = this.#files.flatMap(allAttributes).map(({ value }) => value.text);
    const names = [...new Set(texts.flatMap(readsOf).map(({ dependency }) => dependency))];
    if (names.length === 0) return {};
    const tree = describeAsModuleCall(texts, this.#uses, module);
    // A unit is mostly one thing, so the `id` of the dependency "vpc" is a `vpc_id`.
    const mockOne = (name: string): Samples[string] =>
      mockOutputs(tree, blockOf(name), false, this.#seed, (output) => ({
        name: /^(id|arn|name)s?$/.test(output) ? `${name.replaceAll('-', '_')}_${output}` : output,
        key: `${paths[name]} ${output}`,
      }));
    return Object.fromEntries(names.map((name) => [name, mockOne(name)]));
  }

  /** The value of `OUTPUTS_VARIABLE`. The rules of `mocks:` apply to what is `ours`. */
  encode(samples: Samples, ours: Samples = samples): string {
    const layers = mapValues(samples, (outputs, name) => {
      const under = mapValues(outputs, ({ value }) => value);
      const given = Object.entries(givenOutputs(blockOf(name), this.#rules)).flatMap(([output, value]) => {
        const sample = ours[name]?.[output];
        return sample ? [[output, layOver(value, sample.value)] as const] : [];
      });
      const own = Object.fromEntries(given);
      return ours === samples ? { under: { ...under, ...own }, over: {} } : { under, over: own };
    });
    return JSON.stringify(layers);
  }

  /**
   * The outputs that are our assumption, after a render with `sent`: those that `mock_outputs` lacks, or that it does
   * not allow for a plan.
   */
  findOurs(samples: Samples, sent: string, { dependency }: Rendered): Samples {
    const layers = JSON.parse(sent) as Record<string, { under: JsonObject }>;
    return mapValues(samples, (outputs, name) => {
      const { mock_outputs: used, mock_outputs_allowed_terraform_commands: commands } = dependency?.[name] ?? {};
      // We added a command of our own to the list.
      const isForPlan = !commands || commands.length === 1 || listsPlan(commands);
      const ours = Object.entries(outputs).flatMap(([output, sample]): [string, Sample][] => {
        const value = used?.[output];
        if (value === undefined || isDeepStrictEqual(value, layers[name]?.under[output])) return [[output, sample]];
        return isForPlan ? [] : [[output, { ...sample, value }]];
      });
      return Object.fromEntries(ours);
    });
  }

  /** What we mocked in an input, whose rendered value is `value`. */
  findInInput(name: string, value: Json, outputs: Outputs): MockedValue[] {
    const texts = this.#uses.filter(({ input = name }) => input === name).map(({ text }) => text);
    return this.#findIn(texts, JSON.stringify(value), outputs);
  }

  /** What we mocked in the file of a `generate` block. */
  findInGenerated(name: string, contents: string, outputs: Outputs): MockedValue[] {
    const blocks = this.#files.flatMap((file) => blocksOf(file, 'generate')).filter(({ labels }) => labels[0] === name);
    const attributes = [
      ...blocks.flatMap(allAttributes),
      ...this.#files.flatMap((file) => attributeOf(file, 'generate') ?? []),
    ];
    return this.#findIn(
      attributes.map(({ value }) => value.text),
      contents,
      outputs,
    );
  }

  #findIn(texts: readonly string[], rendered: string, { ours, used }: Outputs): MockedValue[] {
    const usersRules = this.#rules.filter(({ origin }) => origin !== null);
    const outputs = texts.flatMap(readsOf).flatMap(({ dependency, output }) => {
      const samples = ours[dependency] ?? {};
      const byUser = givenOutputs(blockOf(dependency), usersRules);
      const values = { ...mapValues(samples, ({ value }) => value), ...used?.[dependency]?.mock_outputs };
      return (output === undefined ? Object.keys(values) : [output]).map((name) => ({
        name: `dependency.${dependency}.outputs.${name}`,
        output: { path: [name], samples, value: values[name] ?? null },
        isGiven: !Object.hasOwn(samples, name) || Object.hasOwn(byUser, name),
      }));
    });
    const calls = Object.entries(MOCKED_FUNCTIONS)
      .filter(([name, answer]) => rendered.includes(answer) && this.#files.some(({ text }) => text.includes(name)))
      .map(([name]) => ({ name: `${name}()` }));
    return uniqueBy<MockedValue>([...outputs, ...calls], ({ name }) => name);
  }
}

function readsOf(text: string): { dependency: string; output: string | undefined }[] {
  return [...text.matchAll(READ)].map(([, name, key = '', output, outputKey]) => ({
    dependency: name ?? key,
    output: output ?? outputKey,
  }));
}

function blockOf(name: string): Block {
  const span = { start: 0, end: 0, line: 1, endLine: 1, bodyStart: 0 };
  return { ...span, type: 'data', labels: [REMOTE_STATE, name], attributes: [], blocks: [] };
}

/** The same reads as Terraform code: a root that passes the outputs of remote states to the module. */
function describeAsModuleCall(texts: readonly string[], uses: readonly InputPart[], module?: ModuleFolder): ModuleTree {
  const translate = (text: string): string =>
    text.replace(READ, (_, name: string | undefined, key: string, output?: string, outputKey?: string) =>
      ['data', REMOTE_STATE, name ?? key, 'outputs', output ?? outputKey ?? []].flat().join('.'),
    );
  const names = new Set(texts.flatMap(readsOf).map(({ dependency }) => dependency));
  const code = [
    ...[...names].map((name) => `data "${REMOTE_STATE}" "${name}" {}`),
    ...uses.flatMap(({ input, text }, index) =>
      input ? `module "m${index}" {\n${input} = ${translate(text)}\n}` : [],
    ),
    ...texts
      .filter((text) => readsOf(text).length > 0)
      .map((text, index) => `locals {\nl${index} = ${translate(text)}\n}`),
  ];
  const file = toModuleFile('unit.tf', parseHclBytes('unit.tf', Buffer.from(code.join('\n'))), []);
  const calls = blocksOf(file, 'module').flatMap((block): ModuleCall[] =>
    module
      ? [
          {
            name: block.labels[0] ?? '',
            blocks: [{ file, block }],
            readBy: file.readBy,
            target: { kind: 'local', folder: module, path: module.dir },
          },
        ]
      : [],
  );
  const root: ModuleFolder = { dir: '/', mount: LOCAL_MOUNT, label: '', files: [file], calls };
  return { root, folders: module ? [root, module] : [root] };
}
