import { type Edit, replaceWith, setArguments } from '../../hcl/edit.js';
import { liftBlocks } from '../../hcl/json-body.js';
import { stringOf } from '../../hcl/query.js';
import type { Block, HclFile } from '../../hcl/syntax.js';
import { tokenize } from '../../hcl/tokens.js';
import type { JsonObject } from '../../support/json.js';

/** The settings that send one provisioner to our recorder or our SSH server, instead of a shell or a real machine. */
export interface Redirection {
  interpreter(): string[];
  /** The arguments of its connection. */
  bastion(): JsonObject;
}

export interface Disarmed {
  readonly edits: readonly Edit[];
  /** The provisioners that cannot be redirected, and so are removed. */
  readonly skipped: readonly { readonly line: number; readonly why: string }[];
}

/**
 * Connection arguments that are emptied: they would reject our server's key, need a key that the cell lacks, or use a
 * proxy.
 */
const BLANKED = /^((bastion_)?(private_key|certificate|host_key)|proxy_host)$/i;
const HEAD = /\bprovisioner"?\s*"?[\w\\-]+"?\s*\{/gi;

// 0.11 takes a block's type in any case.
const isType =
  (pattern: string) =>
  ({ type }: Block): boolean =>
    new RegExp(`^(${pattern})$`, 'i').test(type);
const ownersOf = (file: HclFile): Block[] => file.blocks.filter(isType('resource|removed'));
const provisionersOf = (owner: Block): Block[] => owner.blocks.filter(isType('provisioner'));
const connectionsOf = ({ attributes, blocks }: Block): Block[] =>
  [...blocks, ...liftBlocks(attributes, 'provisioner').blocks].filter(isType('connection'));

/** An escape in a string could spell the word. */
export function mayHoldProvisioner(text: string): boolean {
  return /provisioner/i.test(text) || /\\[uUx0-7]/.test(text);
}

/**
 * The edits after which no provisioner of a file runs anything or reaches a machine. `folder` holds all the files of its
 * module. Null where the file may have a provisioner that was not found.
 */
export function disarm(
  file: HclFile,
  folder: readonly HclFile[],
  legacy: boolean,
  redirect: (block: Block) => Redirection,
): Disarmed | null {
  if (!mayHoldProvisioner(file.text)) return { edits: [], skipped: [] };
  if (!isUnderstood(file)) return null;
  const edits: Edit[] = [];
  const skipped: Disarmed['skipped'][number][] = [];
  for (const owner of ownersOf(file)) {
    // An override file may bring the resource's connection. A provisioner's own arguments win over any of those.
    const inherited = folder
      .flatMap(ownersOf)
      .filter((other) => other === owner || (owner.labels.length > 0 && String(other.labels) === String(owner.labels)))
      .flatMap(connectionsOf);
    for (const block of provisionersOf(owner)) {
      const own = connectionsOf(block);
      const why = findObstacle(block, [...inherited, ...own]);
      if (why !== undefined) {
        // In JSON a block is the value of its label, and can be taken out only where it is the only one.
        if (file.json && !/:\s*$/.test(file.text.slice(0, block.start))) return null;
        skipped.push({ line: block.line, why });
        edits.push(replaceWith(file, block, file.json ? '[]' : ''));
      } else if (block.labels[0] === 'local-exec') {
        // Its `working_dir` may be a folder that an earlier command, which we did not run, would have created.
        const moved = block.attributes.some(({ name }) => name === 'working_dir') && { working_dir: '.' };
        edits.push(...setArguments(file, block, { interpreter: redirect(block).interpreter(), ...moved }));
      } else {
        const names = [...inherited, ...own].flatMap(({ attributes }) => attributes.map(({ name }) => name));
        const values = {
          ...(inherited.length + own.length === 0 && !legacy && { host: '' }),
          ...Object.fromEntries(names.filter((name) => BLANKED.test(name)).map((name) => [name, ''])),
          ...redirect(block).bastion(),
        };
        if (own.length === 0) edits.push(...setArguments(file, block, {}, { connection: values }));
        edits.push(...own.flatMap((connection) => setArguments(file, connection, values)));
      }
    }
  }
  return { edits, skipped };
}

/** Whether every provisioner that Terraform could find in it is a plain block of a plain resource. */
function isUnderstood(file: HclFile): boolean {
  const mayHold = ({ start, end }: { readonly start: number; readonly end: number }): boolean =>
    /provisioner/i.test(file.text.slice(start, end));
  const isPlain = (owner: Block): boolean =>
    (owner.labels.length === (owner.type === 'removed' ? 0 : 2) || !mayHold(owner)) &&
    !owner.attributes.some(({ name }) => /^provisioner$/i.test(name)) &&
    provisionersOf(owner).every(({ labels }) => labels.length === 1);
  const found = ownersOf(file).flatMap(provisionersOf).length;
  return (
    file.error === null &&
    !file.attributes.some(mayHold) &&
    ownersOf(file).every(isPlain) &&
    (file.json || (tokenize(file.text, false).code.match(HEAD) ?? []).length === found)
  );
}

function findObstacle({ labels: [type] }: Block, connections: readonly Block[]): string | undefined {
  if (type === 'local-exec') return undefined;
  if (type !== 'file' && type !== 'remote-exec') return `it is a ${type} provisioner`;
  const isOther = (name: string, usual: string): boolean =>
    connections.some(
      (block) => block.attributes.some((some) => some.name === name) && (stringOf(block, name) ?? 'computed') !== usual,
    );
  if (isOther('type', 'ssh')) return 'its connection may not be SSH';
  return isOther('target_platform', 'unix') ? 'its machine may run Windows' : undefined;
}
