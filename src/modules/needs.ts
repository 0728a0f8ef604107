import { dirname, resolve } from 'node:path';
import { allAttributes } from '../hcl/query.js';
import type { HclFile } from '../hcl/syntax.js';
import { remember } from '../model/collections.js';
import type { ModuleFolder, ModuleTree, Mount } from './tree.js';

/** What a module tree may read besides its Terraform files, judged generously from its text. */
export interface Needs {
  /** Path segments that occur in strings. A file or folder of such a name is copied. */
  readonly names: ReadonlySet<string>;
  /** Folders read by a path that is computed. Everything beneath them is copied. */
  readonly open: ReadonlySet<ModuleFolder>;
  /** Paths reached through `..`. */
  readonly outside: readonly { readonly mount: Mount; readonly path: string }[];
  /** Absolute paths. They are read where they lie, but a cached result depends on them. */
  readonly absolute: readonly string[];
}

const SEGMENT = String.raw`(?:\.\.?/)*[^"$%/*?{\[.][^"$%/*?{\[]*["/]`;
const OPEN_PATH = new RegExp(String.raw`(?<!basename\()\bpath\.(module|root|cwd)\b(?!\}/${SEGMENT})`, 'g');
const FILE_CALL = String.raw`\b(?:templatefile|file(?:set|exists|base64\w*|md5|sha\d+)?)\(\s*`;
const OPEN_CALL = new RegExp(String.raw`${FILE_CALL}(?!\s|"?(?:\$\{)?path\.|"${SEGMENT})|^"\./?"$`, 'm');
const UPWARDS = /(\}\/)?((?:\.\.\/)+[^"$%*\n]*|(?<=\/)\.\.(?="))([$%*])?/g;

const texts = new WeakMap<HclFile, string>();

/** The expressions of a file, without prose and module sources. */
function textOf(file: HclFile): string {
  return remember(texts, file, () =>
    file.blocks
      .flatMap((block) =>
        allAttributes(block).filter(
          ({ name }) => name !== 'description' && !(name === 'source' && block.type === 'module'),
        ),
      )
      .map(({ value }) => value.text)
      .join('\n'),
  );
}

/** `inputs` is the text of the variables' values, which can name files too. */
export function findNeeds(tree: ModuleTree, inputs: string): Needs {
  const names = new Set<string>();
  const open = new Set<ModuleFolder>();
  const outside: { mount: Mount; path: string }[] = [];
  const absolute = new Set<string>();
  let readsFiles = false;
  for (const folder of tree.folders) {
    const text = [...folder.files.map(textOf), folder === tree.root ? inputs : ''].join('\n');
    for (const name of text.split(/["/\n]/)) names.add(name);
    for (const [, base] of text.matchAll(OPEN_PATH)) open.add(base === 'module' ? folder : tree.root);
    if (OPEN_CALL.test(text)) open.add(tree.root);
    for (const [, afterPath, way = '', computed] of text.matchAll(UPWARDS)) {
      if (!afterPath && /^[./]+$/.test(way) && !computed) continue;
      for (const { dir, mount } of new Set([folder, tree.root]))
        outside.push({ mount, path: resolve(dir, computed ? dirname(`${way}x`) : way) });
    }
    for (const [, path = ''] of text.matchAll(/"(\/[^"$\n\0]+)"/g)) absolute.add(path);
    readsFiles ||=
      new RegExp(`${FILE_CALL}|filename`).test(text) || folder.files.some((file) => file.text.includes('"local_file"'));
  }
  return { names, open, outside, absolute: readsFiles ? [...absolute] : [] };
}
