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
  /** Those with a literal path. They need not exist. */
  readonly named: readonly MountedPath[];
  /** The arguments that use a computed path. With one of these, any file may be read. */
  readonly computed: readonly { readonly site: BlockSite; readonly attribute: Attribute }[];
  /** A template computes a path, or part of the module could not be scanned. Then, too, any file may be read. */
  readonly untraced: boolean;
  /** The literal paths that are absolute. */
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
/** A literal path, which proves which file is meant. `a/../b` does not match, since `a` may be a symlink. */
export const WRITTEN_OUT = /^"(?:\$\{path\.(module|root)\}\/)?((?:\.\.?\/)*(?:(?!\.\.[/"])[^"$%\\])+)"\s*(?:[,)]|$)/;

/** Whether plain text could call a file function once it is rendered as a template. */
export function isReadingTemplate(text: string): boolean {
  return /[$%]\{/.test(text) && text.search(FILE_CALL) !== -1;
}

/** Whether an apply may read files that a plan does not. When unsure, it says yes. */
export function mayReadMoreAtApply({ folders }: ModuleTree): boolean {
  const words = ['provisioner', ...PATH_ARGUMENTS.keys()];
  return folders.some(({ files }) => files.some(({ text, json }) => json || words.some((word) => text.includes(word))));
}

/** `textOf` gives a file's content as a cell will see it. */
export function findReads(tree: ModuleTree, inputs: string, textOf: (path: string) => string, applies = false): Reads {
  const named = new Map<string, MountedPath>();
  const computed: Reads['computed'][number][] = [];
  const texts = [inputs];
  const absolute: string[] = [];

  /** Records the file that an argument names. False when its path is computed. */
  function recordPath(argument: string, folder: ModuleFolder | null): boolean {
    const [, base, path] = WRITTEN_OUT.exec(argument) ?? [];
    const from = base === 'module' ? folder : tree.root;
    if (path === undefined || !from || (base && !folder)) return false;
    if (!base && path.startsWith('/')) absolute.push(path);
    // A cell has a home folder of its own.
    else if (base || !path.startsWith('~/'))
      named.set(join(from.dir, path), { mount: from.mount, path: join(from.dir, path) });
    return true;
  }
  const recordFileCalls = (text: string, folder: ModuleFolder | null): boolean =>
    [...text.matchAll(FILE_CALL)]
      .map(
        ({ 0: call, 1: callee, index }) => callee !== 'fileset' && recordPath(text.slice(index + call.length), folder),
      )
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
          const isPlainText = kind === 'literal' && !isReadingTemplate(text);
          const isLiteral = isPath ? recordPath(text, folder) : isPlainText || recordFileCalls(text, folder);
          if (!isPlainText) texts.push(text);
          if (!isLiteral) computed.push({ site: { folder, file, block }, attribute });
          unconfined ||= isPath && writes && (!isLiteral || text.startsWith('"/'));
        }
      }
    }
  }

  // Any file that is read may be rendered, by `templatestring` or the template provider as well as by `templatefile`.
  let untraced = unresolved || isReadingTemplate(inputs);
  for (const path of named.keys()) {
    const text = textOf(path);
    if (/[$%]\{/.test(text)) texts.push(text);
    if (isReadingTemplate(text) && !recordFileCalls(text, null)) untraced = true;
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
