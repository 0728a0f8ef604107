import { basename, join, resolve } from 'node:path';
import { isTerragruntFile, STACK_FILE, VALUES_FILE } from '../config/units.js';
import { parseHclBytes } from '../hcl/read.js';
import { writeHclValue } from '../hcl/strings.js';
import { Refusal } from '../module/remote/outcome.js';
import { Trouble } from '../support/errors.js';
import { isInside } from '../support/paths.js';
import type { Mirror } from './mirror.js';
import { type Rendered, stackSchema } from './rendered.js';
import type { FoundSource } from './source.js';
import { readFolder } from './unit-files.js';

/** A unit that a stack generates. */
export interface Member {
  /** The names of the blocks that lead to it, joined by dots. */
  readonly name: string;
  /** Where Terragrunt would put it. Only the mirror has that folder. */
  readonly dir: string;
  /** What it is a copy of, or why that could not be had. */
  readonly source: FoundSource | Error;
}

export interface StackTools {
  readonly mirror: Mirror;
  render(path: string): Promise<Rendered>;
  findSource(written: string, from: string): Promise<FoundSource>;
}

const READER = 'tfmatrix-stack.hcl';
const DEEPEST = 10;

/**
 * Does in the mirror what `terragrunt stack generate` does. That command would fetch the sources itself, and so needs
 * the network and credentials in the process that also runs `run_cmd`.
 */
export async function generateStack(dir: string, tools: StackTools, from = dir, depth = 0): Promise<Member[]> {
  const { mirror } = tools;
  if (depth > DEEPEST) throw new Trouble('needs-input', `its stacks are nested over ${DEEPEST} deep`);
  mirror.write(join(dir, READER), `inputs = read_terragrunt_config("\${get_terragrunt_dir()}/${STACK_FILE}")\n`);
  const { data: stack } = stackSchema.safeParse((await tools.render(join(dir, READER))).inputs);
  if (!stack) throw new Trouble('needs-input', `this release of Terragrunt does not show us what is in ${STACK_FILE}`);
  const members: Member[] = [];
  for (const kind of ['unit', 'stack'] as const) {
    for (const [name, { source: written, path, values, no_dot_terragrunt_stack: isBare }] of Object.entries(
      stack[kind] ?? {},
    )) {
      const target = resolve(dir, isBare ? '.' : '.terragrunt-stack', mirror.restore(path));
      try {
        if (target === dir || !isInside(dir, target))
          throw new Trouble('needs-input', `the path ${path} leaves its stack`);
        const source = await tools.findSource(written, from);
        copyInto(mirror, target, source);
        const lines = Object.entries(values ?? {}).map(([key, value]) => `${key} = ${writeHclValue(value, false)}\n`);
        if (values) mirror.write(join(target, VALUES_FILE), lines.join(''));
        const inner = kind === 'stack' ? await generateStack(target, tools, source.dir, depth + 1) : undefined;
        members.push(
          ...(inner?.map((some) => ({ ...some, name: `${name}.${some.name}` })) ?? [{ name, dir: target, source }]),
        );
      } catch (error) {
        if (!(error instanceof Trouble || error instanceof Refusal)) throw error;
        members.push({ name, dir: target, source: error });
      }
    }
  }
  return members;
}

function copyInto(mirror: Mirror, target: string, { dir, top }: FoundSource): void {
  for (const [name, { bytes, mode }] of readFolder(
    dir,
    isInside(mirror.project, dir) ? mirror.project : top,
    () => true,
  )) {
    const path = join(target, name);
    if (isTerragruntFile(basename(name))) mirror.writeTerragruntFile(path, parseHclBytes(path, bytes));
    else mirror.write(path, bytes, mode);
  }
}
