/** One step of `a.b[0].c`: `.b` is a name, `["b"]` a key, `.0` and `[0]` an index, `[x]` computed. */
export interface TraversalStep {
  readonly kind: 'name' | 'key' | 'index' | 'splat' | 'computed';
  /** The name, key or digits; `*`; or the expression between the brackets. */
  readonly text: string;
  readonly bracket: boolean;
}

export interface Traversal {
  /** The first name, or `)` for steps that follow a call. */
  readonly root: string;
  readonly steps: readonly TraversalStep[];
  /** The text just before and after it, which tells what function it is passed to. */
  readonly before: string;
  readonly after: string;
}

const ROOT = /(?<![\w.])[\p{L}_][\p{L}\p{M}\d_-]*(?=[.[])|\)(?=[.[])/gu;
const DOT_STEP = /\.(?:([\p{L}_][\p{L}\p{M}\d_-]*)|(\d+)|\*)/uy;
const CONTEXT = 60;

/** Finds traversals in the text of an expression of either dialect. Text inside strings may give false ones. */
export function findTraversals(text: string): Traversal[] {
  return [...text.matchAll(ROOT)].map((match) => {
    const steps: TraversalStep[] = [];
    let end = match.index + match[0].length;
    for (let next = readStep(text, end); next; next = readStep(text, end)) {
      steps.push(next.step);
      end = next.end;
    }
    const before = text.slice(Math.max(0, match.index - CONTEXT), match.index);
    return { root: match[0], steps, before, after: text.slice(end, end + CONTEXT) };
  });
}

function readStep(text: string, start: number): { step: TraversalStep; end: number } | undefined {
  DOT_STEP.lastIndex = start;
  const dotted = DOT_STEP.exec(text);
  if (dotted) {
    const kind = dotted[1] ? 'name' : dotted[2] ? 'index' : 'splat';
    return { step: { kind, text: dotted[0].slice(1), bracket: false }, end: DOT_STEP.lastIndex };
  }
  if (text[start] !== '[') return undefined;
  for (let end = start, depth = 0; end < text.length; end++) {
    if (text[end] === '[') depth++;
    if (text[end] === ']' && --depth === 0)
      return { step: bracketStep(text.slice(start + 1, end).trim()), end: end + 1 };
  }
  return undefined;
}

function bracketStep(inside: string): TraversalStep {
  const key = /^"([^"$\\]*)"$/.exec(inside)?.[1];
  if (key !== undefined) return { kind: 'key', text: key, bracket: true };
  return { kind: inside === '*' ? 'splat' : /^\d+$/.test(inside) ? 'index' : 'computed', text: inside, bracket: true };
}
