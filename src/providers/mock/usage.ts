import { remember } from '../../support/collections.js';
import type { References } from './references.js';
import type { Kind } from './schema.js';

/** How one value is read, with lists folded into their elements: `a[0].b` and `a.b` both read `b` beneath `a`. */
export interface Usage {
  /** The names and keys that are read directly. */
  readonly fields: Map<string, Usage>;
  /** The names that may be read, where the value or one around it is passed on whole. */
  loose: ReadonlySet<string>;
  /** How many elements it must have, if it is indexed. */
  length: number;
  /** The functions that it is passed to, some of which need a value of a certain form. */
  readonly passedTo: Set<string>;
  shape: 'list' | 'map' | null;
  /** Whether it is used in a `count` or `for_each`, or compared with null. */
  decides: boolean;
  /** The `loose` names that are used in that way. */
  deciding?: ReadonlySet<string> | undefined;
}

const NONE: ReadonlySet<string> = new Set();

function emptyUsage(): Usage {
  return { fields: new Map(), loose: NONE, length: 0, passedTo: new Set(), shape: null, decides: false };
}

/** The usage of a value that nothing reads. */
export const UNREAD: Usage = emptyUsage();

const built = new WeakMap<References, Map<string, Usage>>();

/** All the reads of one type, as a tree. */
export function usageOf(references: References, kind: Kind, type: string): Usage {
  const byType = remember(built, references, () => new Map());
  return remember(byType, `${kind}.${type}`, () => {
    const root = emptyUsage();
    for (const { path, field, shape, decides, passedTo } of references.readsOf(kind, type)) {
      let usage = root;
      for (const [depth, step] of path.entries()) {
        if (typeof step === 'number') usage.length = Math.max(usage.length, step + 1);
        else usage = remember(usage.fields, step, emptyUsage);
        if (typeof step === 'string' && depth === field.split('.').length - 1) usage.shape ??= shape;
      }
      usage.loose = references.looseNames;
      usage.deciding = references.decidingNames;
      usage.decides ||= decides;
      if (passedTo) usage.passedTo.add(passedTo);
    }
    return root;
  });
}

/** How a name beneath a value is read, or undefined when nothing can read it. */
export function usageAt(usage: Usage | undefined, name: string): Usage | undefined {
  const direct = usage?.fields.get(name);
  if (!usage?.loose.has(name)) return direct;
  const { loose, deciding } = usage;
  return { ...(direct ?? { ...emptyUsage(), decides: deciding?.has(name) ?? false }), loose, deciding };
}
