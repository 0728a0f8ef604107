import type { Block } from '../hcl/syntax.js';
import type { Diagnostic } from '../model/diagnostic.js';
import { argumentsNamedIn, blocksAround } from '../module/locate.js';
import type { BlockSite } from '../module/tree.js';

/** A missing argument has no line, and 0.11 gives a line for none, so only the words can name those. */
const NAMED_ARGUMENT =
  /\b(?:The argument|An argument named|Blocks of type|The attribute) "([\w-]+)" (?:is|are) (?:required|not expected)|"([\w.-]+)": (?:required field is not set|\[DEPRECATED\]|\[REMOVED\])|invalid or unknown key: ([\w.-]+)|missing required argument "([\w-]+)"|"([\w-]+)" is not a valid argument/;

/** The block and argument that a diagnostic is about. Either is left out if the position does not identify it. */
export function subjectOf(diagnostic: Diagnostic, site: BlockSite | undefined): Pick<Diagnostic, 'block' | 'argument'> {
  const { line, summary, detail } = diagnostic;
  if (!site || line === null) return {};
  const atLine = <Part extends Pick<Block, 'line' | 'endLine'>>(parts: readonly Part[]): Part[] =>
    parts.filter((part) => part.line <= line && line <= part.endLine);
  // A JSON file may hold everything on one line.
  if (atLine(site.file.blocks).length > 1) return {};

  const [, ...nested] = blocksAround(site.block, line);
  const inner = nested.at(-1) ?? site.block;
  const path = nested.flatMap(({ type, labels }) => (type === 'content' ? [] : type === 'dynamic' ? labels : type));
  const [only, ...others] = atLine(inner.attributes);
  const message = `${summary} ${detail}`;
  if (inner.type === 'locals') return only && others.length === 0 ? { block: `local.${only.name}` } : {};

  // On the line that opens a block, an error may as well be about the block.
  const isClear = only && others.length === 0 && (line > inner.line || argumentsNamedIn(inner, message).includes(only));
  const name = NAMED_ARGUMENT.exec(message)?.slice(1).find(Boolean) ?? (isClear ? only.name : undefined);
  const isWhole = name?.includes('.');
  const argument = isWhole ? name : [...path, ...(name && name !== path.at(-1) ? [name] : [])].join('.');
  return { block: addressOf(site.block), ...(argument && { argument }) };
}

function addressOf({ type, labels }: Block): string {
  return [...(type === 'resource' ? [] : [type === 'variable' ? 'var' : type]), ...labels].join('.');
}
