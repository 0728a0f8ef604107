import { join } from 'node:path';
import { allAttributes, blocksOf } from '../../hcl/query.js';
import type { Attribute } from '../../hcl/syntax.js';
import { type BlockSite, hasComputedSource, type ModuleFolder, type ModuleTree, type Mount } from '../tree.js';

/** A file or folder on disk, of the user's own or of a remote package. */
export interface MountedPath {
  readonly mount: Mount;
  readonly path: string;
}

/** The files that a module tree reads besides its Terraform files. */
export interface Reads {
  /** Those whose path is written out. They need not exist. */
  readonly named: readonly MountedPath[];
  /** The arguments that use any other path. With one of these, no file is provably unread. */
  readonly computed: readonly { readonly site: BlockSite; readonly attribute: Attribute }[];
  /** A template computes a path, or part of the module could not be scanned. Then too, no file is provably unread. */
  readonly untraced: boolean;
  /** The absolute paths that are written out. */
  readonly absolute: readonly string[];
  /** Something may write to a path that is not named, or walk it without following links. */
  readonly unconfined: boolean;
  /** Every expression, input and template that Terraform may evaluate. */
  readonly text: string;
}

/** The arguments by which the providers with no cloud take a path. */
const PATH_ARGUMENTS = new Map([
  ['archive_file', ['source_dir', 'source_file', 'output_path']],
  ['local_file', ['filename', 'source']],
  ['local_sensitive_file', ['filename', 'source']],
  ['template_dir', ['source_dir']],
  ['template_file', ['filename']],
]);

const UPLOADED = ['source', 'script', 'scripts'];

const FILE_CALL = /\b(templatefile|direxists|file(?:set|exists|base64\w*|md5|sha\d+)?)\s*(?:\(|\/\*)\s*/g;
/** The one shape that proves which file is meant. `a/../b` is none, since what it means depends on `a`. */
export const WRITTEN_OUT = /^"(?:\$\{path\.(module|root)\}\/)?((?:\.\.?\/)*(?:(?!\.\.[/"])[^"$%\\])+)"\s*(?:[,)]|$)/;

/** Whether text that is no expression could call a file function once it is rendered as a template. */
export function isReadingTemplate(text: string): boolean {
  return /[$%]\{/.test(text) && text.search(FILE_CALL) !== -1;
}

/** `textOf` gives a file's content as a cell will see it. */
export function findReads(tree: ModuleTree, inputs: string, textOf: (path: string) => string, applies = false): Reads {
  const named = new Map<string, MountedPath>();
  const computed: Reads['computed'][number][] = [];
  const texts = [inputs];
  const absolute: string[] = [];

  /** False when the argument's text proves nothing. */
  function name(argument: string, folder: ModuleFolder | null): boolean {
    const [, base, way] = WRITTEN_OUT.exec(argument) ?? [];
    const from = base === 'module' ? folder : tree.root;
    if (way === undefined || !from || (base && !folder)) return false;
    if (!base && way.startsWith('/')) absolute.push(way);
    // A cell has a home folder of its own.
    else if (base || !way.startsWith('~/'))
      named.set(join(from.dir, way), { mount: from.mount, path: join(from.dir, way) });
    return true;
  }
  const namesAll = (text: string, folder: ModuleFolder | null): boolean =>
    [...text.matchAll(FILE_CALL)]
      .map(({ 0: call, 1: callee, index }) => callee !== 'fileset' && name(text.slice(index + call.length), folder))
      .every(Boolean);

  const unresolved = hasComputedSource(tree);
  let unconfined = unresolved;
  for (const folder of tree.folders) {
    for (const file of folder.files) {
      for (const block of file.blocks.flatMap((top) => (top.type === 'check' ? top.blocks : top))) {
        const takesPaths = PATH_ARGUMENTS.get(block.labels[0] ?? '') ?? [];
        const paths = [
          ...block.attributes.filter(({ name: argument }) => takesPaths.includes(argument)),
          ...(applies ? blocksOf(block, 'provisioner') : []).flatMap(({ attributes }) =>
            attributes.filter(({ name: argument }) => UPLOADED.includes(argument)),
          ),
        ];
        const writes =
          block.labels[0] === 'archive_file' || (applies && block.type === 'resource' && takesPaths.length > 0);
        for (const attribute of allAttributes(block)) {
          const { kind, text: written } = attribute.value;
          const text = file.json
            ? written.replace(/\\u(\w{4})/g, (_, code: string) => String.fromCharCode(+`0x${code}`))
            : written;
          const isPath = paths.includes(attribute);
          const isProse = kind === 'literal' && !isReadingTemplate(text);
          const isProven = isPath ? name(text, folder) : isProse || namesAll(text, folder);
          if (!isProse) texts.push(text);
          if (!isProven) computed.push({ site: { folder, file, block }, attribute });
          unconfined ||= isPath && writes && (!isProven || text.startsWith('"/'));
        }
      }
    }
  }

  // Any file that is read may be rendered, by `templatestring` or the template provider as well as by `templatefile`.
  let untraced = unresolved || isReadingTemplate(inputs);
  for (const path of named.keys()) {
    const text = textOf(path);
    if (/[$%]\{/.test(text)) texts.push(text);
    if (isReadingTemplate(text) && !namesAll(text, null)) untraced = true;
  }
  const unscanned = tree.folders.flatMap(({ files }) => files).filter(({ error }) => error !== null);
  texts.push(...unscanned.map(({ text }) => text));
  return {
    named: [...named.values()],
    computed,
    untraced: untraced || unscanned.length > 0,
    absolute,
    unconfined,
    text: texts.join('\n'),
  };
}
