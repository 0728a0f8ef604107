import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isConfigFile } from '../../hcl/file-names.js';
import { uniqueBy } from '../../support/collections.js';
import { type Origin, traceOrigins } from '../trace.js';
import { isLocal, type ModuleTree } from '../tree.js';
import type { Reads } from './reads.js';

/** Where a module's computed paths can lead, going by every expression and value that they are built from. */
export interface Reach {
  /** The paths that they can get to with `..` and `dirname`. */
  readonly parents: readonly string[];
  /** The absolute and `..` paths that are written in their expressions, up to the first computed part. */
  readonly literals: readonly string[];
  /** A path may be absolute, lead into `.git`, or come from a file that is itself read by a computed path. */
  readonly anywhere: boolean;
  readonly namesGit: boolean;
}

/** `given` is the text of the inputs and mocks. `textOf` gives a file's content, or nothing. */
export function findReach(tree: ModuleTree, reads: Reads, given: string, textOf: (path: string) => string): Reach {
  const { root } = tree;
  const flows = reads.computed.map(({ site, attribute }) => traceOrigins(tree, site, [attribute]));
  const pieces = uniqueBy(
    flows.flat().map((origin) => (origin.kind === 'expression' ? origin : { folder: root, text: given })),
    ({ folder, text }) => folder.dir + text,
  );
  // Where a template or a module that was not scanned computes a path, anything can flow into it.
  if (reads.untraced) pieces.push({ folder: root, text: `${reads.text}\n${given}` });

  const bases = new Set([
    root,
    ...pieces.filter(({ text }) => text.includes('path.module')).map(({ folder }) => folder),
  ]);
  const localDirs = [...bases].filter(isLocal).map(({ dir }) => dir);
  const parents = new Set<string>();
  const literals = new Set<string>();
  const seen = new Set<string>();
  let levelsUp = 0;
  let anywhere = flows.some((flow) => countContentReads(flow) > 1);
  const expressions = pieces.length;
  for (const [index, { folder, text }] of pieces.entries()) {
    levelsUp += text.match(/\bdirname\(/g)?.length ?? 0;
    anywhere ||= /\[\s*""\s*,/.test(text);
    // A "/" that is the separator of `join` or `split` is not a path.
    for (const word of new Set(text.replace(/(?:(?:join|split)\(|,)\s*"\/"/g, '').split(/[\s"',=()[\]]+|\\[n"]/))) {
      const [, base, written = ''] = /^(?:\$\{path\.(module|root|cwd)\}\/?)?(.*)/.exec(word) ?? [];
      const dirs =
        base === undefined ? localDirs : [base === 'module' ? folder : root].filter(isLocal).map(({ dir }) => dir);
      if (base === undefined && written.startsWith('/'))
        anywhere ||= existsSync(/^\/[^/$%*{]*/.exec(written)?.[0] ?? '');
      const [, upwards, computed] = /(?:^|\/)(\.\.(?:\/[^$%*{]*|$))(.)?/.exec(written) ?? [];
      const above = upwards ? dirs.map((dir) => resolve(dir, computed ? dirname(`${upwards}x`) : upwards)) : [];
      const absolute = base === undefined && written.startsWith('/') ? [written.replace(/[^/]*[$%*{].*/, '')] : [];
      for (const path of above) parents.add(path);
      if (index < expressions) for (const path of [...above, ...absolute]) literals.add(path);
      // When a `..` is joined to other text, several of them can add up.
      if (upwards && (/\.\.\/?$/.test(written) || !/^(\.\/)?\.\./.test(written)))
        levelsUp += written.split('..').length - 1;
      // A data file or a template can hold a path too.
      for (const path of dirs.map((dir) => join(dir, written))) {
        if (seen.has(path) || isConfigFile(basename(path))) continue;
        seen.add(path);
        pieces.push({ folder, text: textOf(path) });
      }
    }
  }
  if (levelsUp > 0) for (const dir of localDirs) parents.add(resolve(dir, '../'.repeat(levelsUp)));
  const namesGit = pieces.some(({ text }) => /["/]\.git["/]/.test(text));
  return { parents: [...parents], literals: [...literals], anywhere: anywhere || namesGit, namesGit };
}

/** Counts the reads of a file's content by a computed path. */
function countContentReads(flow: readonly Origin[]): number {
  const text = flow.map((origin) => (origin.kind === 'expression' ? origin.text : '')).join('\n');
  const localFiles = flow.filter(
    (origin) => origin.kind === 'attribute' && /^local_\w*file$/.test(origin.site.block.labels[0] ?? ''),
  );
  const calls = text.match(/\b(?:template)?file(?:base64)?\((?!\s*"(?:\$\{path\.\w+\})?[^"$%]*"\s*[,)])/g) ?? [];
  return calls.length + localFiles.length;
}
