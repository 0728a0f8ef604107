import RandExp from 'randexp';

const POSIX_CLASSES: Readonly<Record<string, string>> = {
  alnum: 'a-z0-9',
  alpha: 'a-z',
  lower: 'a-z',
  upper: 'A-Z',
  digit: '0-9',
  word: '\\w',
  xdigit: '0-9a-f',
};

/** The random choices and repeats for one pattern. */
const MOST_WORK = 200_000;

/** Texts that match one of Go's regular expressions, the plainest first. */
export function matching(pattern: string): string[] {
  const source = pattern
    .replace(/\(\?[imsU]+\)|\\[Az]/g, '')
    .replace(/\(\?(P?<\w+>|[imsU]+:)/g, '(')
    .replace(/\[:(\w+):\]/g, (_, name: string) => POSIX_CLASSES[name] ?? 'a')
    .replace(
      /(\[[^\]]*)?\\p\{(\w)\w*\}/g,
      (_, open: string | undefined, kind: string) => `${open ?? ''}${kind === 'N' ? '1' : 'a'}`,
    )
    .replace(
      /\{(\d+),(\d+)\}/g,
      (_, least: string, most: string) => `{${least},${Math.min(Number(most), Number(least) + 8)}}`,
    );
  const repeats = [...source.matchAll(/\)\{(\d+)|\{(\d{4,})/g)].reduce(
    (all, [, group, long]) => all * (Number(group ?? long) + 1),
    1,
  );
  const oddness = (text: string): number =>
    Math.abs(text.length - 8) + 2 * text.replace(/^[a-z]|[a-z0-9]/g, '').length + (/^[a-z]/.test(text) ? 0 : 3);
  let seed = 1;
  let work = 0;
  let samples = [] as string[];
  try {
    const maker = new RandExp(source);
    maker.max = 6;
    maker.randInt = (least, most) => {
      work += least + 1;
      if (work > MOST_WORK) throw new RangeError('the repeats multiply');
      seed = (seed * 48_271) % 2_147_483_647;
      return least + (seed % (most - least + 1));
    };
    samples =
      repeats > 10_000 ? [] : Array.from({ length: 60 }, () => maker.gen() + (/(?<![$)])$/.test(source) ? 'mock' : ''));
  } catch {
    // Go knows some syntax that this library does not, or the pattern asks for too much.
  }
  return [...new Set(samples)].sort((a, b) => oddness(a) - oddness(b)).slice(0, 2);
}
