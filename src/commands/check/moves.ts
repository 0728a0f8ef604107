import { lstatSync, readFileSync } from 'node:fs';
import { basename, relative } from 'node:path';
import pLimit from 'p-limit';
import { isTerragruntFile } from '../../config/units.js';
import { isConfigFile } from '../../hcl/file-names.js';
import { attributeOf, blocksOf, stringOf } from '../../hcl/query.js';
import { scanHcl } from '../../hcl/scan.js';
import type { HclFile, Span } from '../../hcl/syntax.js';
import type { Move } from '../../model/base.js';
import type { Repository } from '../../module/checkout.js';
import { LOCK_FILE } from '../../module/lock-file.js';
import { readVersionRequests, VERSION_FILES } from '../../module/version-files.js';
import { findPins } from '../../pins/sites.js';
import { splitSource } from '../../support/module-address.js';

/** A version that a file names. */
interface Named extends Pick<Move, 'kind'> {
  readonly name: string;
  readonly version: string;
  /** Where it stands, in a file that holds code too. */
  readonly span?: Span;
}

const GIT_PROCESSES = 8;
/** Anything else is not repeated, since a report may be posted. */
const PLAIN_VERSION = /^[\w\s.,/+:<>=!~^-]{1,100}$/;

/** What moved in these files since a commit. Files are named from `baseDir`. */
export async function findMoves(
  repository: Repository,
  commit: string,
  paths: readonly string[],
  baseDir: string,
): Promise<Move[]> {
  const moves = await pLimit(GIT_PROCESSES).map(paths, async (path): Promise<Move[]> => {
    const file = relative(baseDir, path);
    const name = basename(path);
    if (name !== LOCK_FILE && !VERSION_FILES.includes(name) && !holdsCode(name)) return [{ kind: 'code', file }];
    // A symlink may lead to anything.
    const now = lstatSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, 'utf8') : '';
    return compareTexts(file, await repository.readAt(commit, path), now);
  });
  return moves.flat();
}

/** What moved between two texts of one file. An empty text stands for a file that is not there. */
export function compareTexts(file: string, oldText: string, newText: string): Move[] {
  const before = findVersions(file, oldText);
  const after = findVersions(file, newText);
  const isCode = holdsCode(basename(file));
  if (isCode && (oldText === '' || newText === '')) return [{ kind: 'code', file }];

  const keyOf = ({ kind, name }: Named): string => `${kind} ${name}`;
  const moves = [...new Map([...before, ...after].map((named) => [keyOf(named), named]))].flatMap(
    ([key, { kind, name }]): Move[] => {
      const [from, to] = [before, after].map((all) => all.find((named) => keyOf(named) === key)?.version);
      // A call that comes or goes is code.
      if (from === to || (kind === 'module' && !(from && to))) return [];
      return [{ kind, file, name, ...(from && { from }), ...(to && { to }) }];
    },
  );
  if (!isCode)
    return moves.length > 0 ? moves : [{ kind: basename(file) === LOCK_FILE ? 'lock' : 'version-file', file }];
  const hasOtherEdits = moves.length === 0 || withoutVersions(oldText, before) !== withoutVersions(newText, after);
  return hasOtherEdits ? [...moves, { kind: 'code', file }] : moves;
}

function findVersions(file: string, text: string): Named[] {
  const name = basename(file);
  const found: Named[] = VERSION_FILES.includes(name)
    ? readVersionRequests(name, text).map(({ tool, wanted }) => ({
        kind: 'version-file',
        name: tool,
        version: typeof wanted === 'string' ? wanted : '',
      }))
    : name === LOCK_FILE
      ? findLocked(scanHcl(file, text))
      : findInCode(scanHcl(file, text));
  return found.filter(({ version }) => PLAIN_VERSION.test(version));
}

function findLocked(file: HclFile): Named[] {
  return blocksOf(file, 'provider').map((block) => ({
    kind: 'lock',
    name: basename(block.labels[0] ?? ''),
    version: stringOf(block, 'version') ?? '',
  }));
}

function findInCode(file: HclFile): Named[] {
  const pins = findPins(file).map(
    ({ name, constraint, value }): Named => ({ kind: 'pin', name, version: constraint, span: value }),
  );
  const calls = blocksOf(file, 'module').flatMap((block): Named[] => {
    const argument = attributeOf(block, 'version') ?? attributeOf(block, 'source');
    const ref = new URLSearchParams(splitSource(stringOf(block, 'source') ?? '').query).get('ref');
    const version = stringOf(block, 'version') ?? ref;
    return argument && version ? [{ kind: 'module', name: block.labels[0] ?? '', version, span: argument.value }] : [];
  });
  // A Terragrunt source is often a template, with only its ref spelt out.
  const sources = file.blocks
    .filter(({ type }) => /^(terraform|unit|stack)$/.test(type))
    .flatMap((block): Named[] => {
      const span = attributeOf(block, 'source')?.value;
      const version = /[?&](?:ref|version)=([^&"$]+)[&"]/.exec(span?.text ?? '')?.[1];
      return span && version ? [{ kind: 'module', name: block.labels[0] ?? 'source', version, span }] : [];
    });
  return [...pins, ...calls, ...sources];
}

function holdsCode(name: string): boolean {
  return isConfigFile(name) || isTerragruntFile(name);
}

function withoutVersions(text: string, versions: readonly Named[]): string {
  return versions
    .flatMap(({ span, version }) => (span ? { ...span, version } : []))
    .sort((a, b) => b.start - a.start)
    .reduce(
      (rest, { start, end, version }) =>
        rest.slice(0, start) + rest.slice(start, end).replace(version, '') + rest.slice(end),
      text,
    );
}
