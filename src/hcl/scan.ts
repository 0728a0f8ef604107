import { liftBlocks } from './json-body.js';
import { Parser } from './parser.js';
import type { Expression, HclFile } from './syntax.js';

/** Reads a file in 0.11, modern or JSON syntax. It never throws: Terraform is the judge of syntax. */
export function scanHcl(path: string, text: string): HclFile {
  const json = path.endsWith('.json');
  const parser = new Parser(text, json);
  if (json) {
    const root = parser.wholeExpression();
    const items = root?.kind === 'object' ? root.items : undefined;
    const error = parser.error ?? (items ? null : { line: 1, message: 'expected a JSON object' });
    const body = /\.(tf|tofu)(test)?\.json$/.test(path)
      ? liftBlocks(items ?? [], '')
      : { attributes: items ?? [], blocks: [] };
    return { path, text, json, error, ...body };
  }
  const { attributes, blocks } = parser.wholeBody();
  if (!/\.(tf|tofu)$/.test(path)) return { path, text, json, error: parser.error, attributes, blocks };
  // 0.11 also reads `terraform = { ... }` as a block.
  const lifted = liftBlocks(attributes, '');
  return {
    path,
    text,
    json,
    error: parser.error,
    attributes: lifted.attributes,
    blocks: [...blocks, ...lifted.blocks],
  };
}

export function scanExpression(text: string): Expression | undefined {
  return new Parser(text, false).wholeExpression();
}
