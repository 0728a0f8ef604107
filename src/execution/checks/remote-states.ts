import { dirname, join } from 'node:path';
import { attributeOf, blocksOf, constantOf } from '../../hcl/query.js';
import { quoteHcl } from '../../hcl/strings.js';
import type { Attribute, Block, Position } from '../../hcl/syntax.js';
import type { ModuleFile } from '../../module/folder.js';
import { type BlockSite, callsTo, type ModuleFolder, type ModuleTree } from '../../module/tree.js';
import { REMOTE_STATE } from '../../providers/mock/remote-state.js';
import { groupBy } from '../../support/collections.js';
import type { RawDiagnostic } from '../../terraform/diagnostics.js';
import { legacyRemoteStateCheck, remoteStateCheck } from '../../terraform/steps/checks.js';
import { remoteStatesOf } from '../copy/redirects.js';
import type { WorkingCopy } from '../copy/working-copy.js';
import { overrideBackend } from './backend.js';
import type { Check, Unchecked } from './check.js';

/** A backend type or an argument's name, and where the user wrote it. */
interface Name extends Position {
  readonly name: string;
}

interface Use {
  readonly type: Name;
  /** Undefined for the type alone. */
  readonly argument?: Name;
}

const LINES_A_BLOCK = 4;

/**
 * Has the release check the backend type and argument names of every remote state. It is given none of their values.
 */
export function checkRemoteStates(
  tree: ModuleTree,
  copy: WorkingCopy,
  legacy: boolean,
  isAsScanned: (file: ModuleFile) => boolean,
): (Check | Unchecked)[] {
  const states = tree.folders
    .flatMap((folder) => [...groupBy(remoteStatesOf(folder), ({ block }) => block.labels[1])])
    .map(([name, sites]) => ({
      subject: `data.${REMOTE_STATE}.${name}`,
      ...(sites.every(({ file }) => isAsScanned(file)) ? readUses(tree, sites, legacy) : NOTHING),
    }));
  const uses = states.flatMap((state) => state.uses);
  const checks = legacy
    ? [...groupBy(uses, ({ type }) => type.name)].map(([type, some]) => asBackend(type, some, copy))
    : uses.length > 0
      ? [asDataSources(uses, copy)]
      : [];
  return [...states.filter(({ whole }) => !whole).map(({ subject }) => ({ subject })), ...checks];
}

const NOTHING = { uses: [], whole: false };

/** `sites` are one remote state's block, and those that override it. */
function readUses(tree: ModuleTree, sites: readonly BlockSite[], legacy: boolean): { uses: Use[]; whole: boolean } {
  const last = (name: string): BlockSite | undefined =>
    sites.findLast(({ block }) => attributeOf(block, name) ?? blocksOf(block, name)[0]);
  const typed = last('backend');
  const configured = last('config');
  const backend = typed && attributeOf(typed.block, 'backend')?.value;
  if (!typed || backend?.kind !== 'literal') return NOTHING;
  const config = configured && attributeOf(configured.block, 'config')?.value;
  // `validate` refuses a constant one even if it is switched off. Any other is looked at only when it is read.
  const isConstant = !legacy && (!config || constantOf(config) !== undefined);
  if (!isConstant && (sites.some(({ block }) => isGated(block)) || isCalledGated(tree, typed.folder))) return NOTHING;

  const type = { name: String(backend.value).replace(/^_local$/, 'local'), file: typed.file.path, line: backend.line };
  if (!configured) return { uses: [{ type }], whole: true };
  const written = legacy ? blocksOf(configured.block, 'config')[0]?.attributes : undefined;
  const items: readonly Attribute[] | undefined = config?.kind === 'object' ? config.items : written;
  const named = items?.filter(({ name }) => /^[a-z_]\w*$/i.test(name)) ?? [];
  const uses = named
    // 0.11 drops what is empty.
    .filter(({ value }) => !legacy || constantOf(value) !== '')
    .map(({ name, line }) => ({ type, argument: { name, file: configured.file.path, line } }));
  return { uses: [{ type }, ...uses], whole: named.length === items?.length };
}

/** Whether a block may have no instance. */
function isGated(block: Block): boolean {
  return (
    block.attributes.some(({ name }) => name === 'count' || name === 'for_each') ||
    blocksOf(block, 'lifecycle').some((lifecycle) => attributeOf(lifecycle, 'enabled'))
  );
}

/** Whether every way to a folder leads through a call that may have no instance. */
function isCalledGated(tree: ModuleTree, folder: ModuleFolder): boolean {
  return (
    folder !== tree.root &&
    callsTo(tree, folder).every(
      ({ caller, call }) => call.blocks.some(({ block }) => isGated(block)) || isCalledGated(tree, caller),
    )
  );
}

/** Writes one block for each name, since a release reports only one unknown name in a block, chosen at random. */
function asDataSources(uses: readonly Use[], { mirror }: WorkingCopy): Check {
  const cwd = join(dirname(mirror), 'remote-states');
  const blocks = uses.map(
    ({ type, argument }, index) =>
      `data "${REMOTE_STATE}" "n${index}" {\nbackend = ${quoteHcl(type.name)}\nconfig = {${argument ? ` "${argument.name}" = null ` : ''}}\n}\n`,
  );
  return {
    subject: REMOTE_STATE,
    definition: remoteStateCheck,
    cwd,
    files: new Map([[join(cwd, 'main.tf'), blocks.join('')]]),
    locate: (error) => positionOf(error, uses.slice(Math.floor(((error.line ?? 1) - 1) / LINES_A_BLOCK)).slice(0, 1)),
  };
}

function asBackend(type: string, uses: readonly Use[], copy: WorkingCopy): Check {
  const named = new Set(uses.flatMap(({ argument }) => argument?.name ?? []));
  const body = [...named].map((name) => `${name} = ""`).join('\n');
  return {
    subject: REMOTE_STATE,
    definition: legacyRemoteStateCheck,
    cwd: copy.cwd,
    files: new Map([overrideBackend(copy, { type: 'backend', labels: [type] }, body, false)]),
    locate: (error) => positionOf(error, uses),
  };
}

/** The argument that an error names, or else the backend type. */
function positionOf({ summary, detail }: RawDiagnostic, uses: readonly Use[]): Position | undefined {
  const [, name] = /(?:attribute "|key: )(\w+)/.exec(`${summary} ${detail}`) ?? [];
  return uses.find(({ argument }) => argument?.name === name)?.argument ?? uses[0]?.type;
}
