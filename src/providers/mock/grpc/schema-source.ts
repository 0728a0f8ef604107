import type { HclFile } from '../../../hcl/syntax.js';
import { remember } from '../../../support/collections.js';
import type { BlockSchema, Kind } from '../schema.js';
import type { GrpcProtocol } from './messages.js';

/** Gives one mocked provider its schema and validation, in one scenario: from the real binary, or inferred from the module. */
export interface SchemaSource {
  readonly protocol: GrpcProtocol;
  /** Encoded, as Terraform gets it. */
  readonly schema: Uint8Array;
  readonly config: BlockSchema;
  /** The types that the module names. */
  readonly types: Readonly<Record<Kind, ReadonlyMap<string, BlockSchema>>>;
  /** A validation or function call. */
  ask(method: string, request: Uint8Array): Promise<Uint8Array>;
  /** Map entries, one for each type that the module imports by identity. */
  identities(): Promise<readonly Uint8Array[]>;
}

export function blockOf({ types }: SchemaSource, kind: Kind, type: string): BlockSchema {
  const block = types[kind].get(type);
  if (!block) throw new Error(`the mock has no schema for ${type}`);
  return block;
}

const words = new WeakMap<readonly HclFile[], ReadonlySet<string>>();

/** Taken from the text, so that a type is served even where the scanner lost its way. */
export function wordsOf(files: readonly HclFile[]): ReadonlySet<string> {
  return remember(words, files, () => new Set(files.flatMap((file) => [...new Set(file.text.match(/[\w-]+/g))])));
}
