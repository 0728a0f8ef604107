import { basename, join } from 'node:path';
import { allAttributes, leavesOf } from '../../hcl/query.js';
import { encodeHcl } from '../../hcl/read.js';
import type { Block } from '../../hcl/syntax.js';
import { headOf } from '../../module/backends.js';
import type { ModuleFile } from '../../module/folder.js';
import { argumentsNamedIn } from '../../module/locate.js';
import { SHORTEST_SECRET } from '../../support/secrets.js';
import type { Capabilities } from '../../terraform/capabilities.js';
import { backendCheck, legacyBackendCheck, STOPPER } from '../../terraform/steps/checks.js';
import type { WorkingCopy } from '../copy/working-copy.js';
import type { Check } from './check.js';

/** The line of our file on which the user's text starts. */
const BODY_LINE = 4;

/**
 * An override file that restores a backend, with an unknown argument (`STOPPER`) that stops `init` before it connects.
 * If a release ignored the file, our override to local state would still apply. The argument's value is a number,
 * because 0.11's oldest backends accept any string.
 */
export function overrideBackend(
  { cwd, overridePrefix }: WorkingCopy,
  block: Pick<Block, 'type' | 'labels'>,
  body: string,
  json: boolean,
): [path: string, text: string] {
  const keys = ['terraform', block.type, ...block.labels].map((key) => `{${JSON.stringify(key)}:`);
  const text = json
    ? `${keys.join('')}\n{\n"${STOPPER}": 1${body.trim() && ','}\n${body}}${'}'.repeat(keys.length)}\n`
    : `terraform {\n${headOf(block)} {\n${STOPPER} = 1\n${body}\n}\n}\n`;
  return [join(cwd, `${overridePrefix}_z_override.tf${json ? '.json' : ''}`), text];
}

/** It runs in the working copy, where OpenTofu finds the variables, locals and files that the block uses. */
export function checkBackend(file: ModuleFile, block: Block, copy: WorkingCopy, capabilities: Capabilities): Check {
  const [path, text] = overrideBackend(copy, block, file.text.slice(block.bodyStart, block.end - 1), file.json);
  const braceLine = block.line + file.text.slice(block.start, block.bodyStart).split('\n').length - 1;
  const attributes = allAttributes(block);
  return {
    subject: headOf(block),
    definition: capabilities.legacy ? legacyBackendCheck : backendCheck,
    cwd: copy.cwd,
    files: new Map([[path, encodeHcl(file, text)]]),
    usesVariables: capabilities.evaluatesBackend,
    // Any value may be a secret. One that is part of an argument's name is left, or the error would not show which
    // argument is meant.
    secrets: attributes
      .flatMap(({ value }) => leavesOf(value))
      .flatMap((leaf) => ('value' in leaf && typeof leaf.value === 'string' ? leaf.value : []))
      .filter((value) => value.length >= SHORTEST_SECRET && !attributes.some(({ name }) => name.includes(value))),
    locate({ file: where, line, summary }) {
      if (where === null)
        return {
          file: file.path,
          line: (argumentsNamedIn(block, summary.replace(/[[\]]|unknown key/g, ''))[0] ?? block).line,
        };
      if (basename(where) !== basename(path)) return undefined;
      return { file: file.path, line: line === null || line < BODY_LINE ? block.line : braceLine + line - BODY_LINE };
    },
  };
}
