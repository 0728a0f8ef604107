// Two searches whose time does not grow with the number of secrets, of which a state may hold a million.
import { remember } from './collections.js';

export interface Match {
  readonly start: number;
  readonly end: number;
  readonly phrase: string;
}

/** How many characters make one key of an index. */
const KEY_LENGTH = 4;
/** Up to this many searches, or in less text than this, a plain search is quicker than building an index. */
const PLAIN_SEARCHES = 64;
const SHORT_TEXT = 10_000;

/**
 * Finds the longest of the phrases that starts at each place of a text, in order. Any run of white space matches any
 * other, so a phrase is also found where it was wrapped.
 */
export function createPhraseFinder(given: readonly string[]): (text: string) => Match[] {
  const phrases = new Map(given.map((phrase) => [phrase.trim().replace(/\s+/g, ' '), phrase.trim()]));
  phrases.delete('');
  let keyLength = KEY_LENGTH;
  for (const { length } of phrases.keys()) keyLength = Math.min(keyLength, length);
  const lengthsByStart = new Map<string, number[]>();
  for (const phrase of phrases.keys()) {
    const lengths = remember(lengthsByStart, phrase.slice(0, keyLength), () => []);
    if (!lengths.includes(phrase.length)) lengths.push(phrase.length);
  }
  for (const lengths of lengthsByStart.values()) lengths.sort((a, b) => b - a);

  return (text) => {
    const flat = text.replace(/\s+/g, ' ');
    const matches: Match[] = [];
    for (let start = 0; start < flat.length; start++) {
      for (const length of lengthsByStart.get(flat.slice(start, start + keyLength)) ?? []) {
        const phrase = start + length <= flat.length ? phrases.get(flat.slice(start, start + length)) : undefined;
        if (phrase === undefined) continue;
        matches.push({ start, end: start + length, phrase });
        break;
      }
    }
    if (matches.length === 0 || flat.length === text.length) return matches;
    // Where each character of `flat` lies in `text`.
    const offsets = Array.from(text.matchAll(/\s+|\S/g), ({ index }) => index);
    return matches.map(({ start, end, phrase }) => ({
      start: offsets[start] ?? 0,
      end: offsets[end] ?? text.length,
      phrase,
    }));
  };
}

/** Gives the answer of `text.includes`, for a text that is searched many times. */
export function createSubstringTest(text: string): (part: string) => boolean {
  const answers = new Map<string, boolean>();
  let indexed: ((part: string) => boolean) | undefined;
  return (part) =>
    remember(answers, part, () => {
      if (text.length < SHORT_TEXT || answers.size < PLAIN_SEARCHES || part.length < KEY_LENGTH)
        return text.includes(part);
      indexed ??= indexText(text);
      return indexed(part);
    });
}

/** Lists the places of each key in the text, so that a search only has to try those of the part's rarest key. */
function indexText(text: string): (part: string) => boolean {
  const bits = Math.min(22, Math.ceil(Math.log2(text.length)));
  const bucketAt = (some: string, at: number): number => {
    let hash = 0;
    for (let offset = 0; offset < KEY_LENGTH; offset++)
      hash = Math.imul(hash ^ some.charCodeAt(at + offset), 0x9e3779b1);
    return hash >>> (32 - bits);
  };
  const counts = new Int32Array(2 ** bits);
  const lastPlace = new Int32Array(2 ** bits).fill(-1);
  const placeBefore = new Int32Array(text.length);
  for (let at = 0; at + KEY_LENGTH <= text.length; at++) {
    const bucket = bucketAt(text, at);
    counts[bucket] = (counts[bucket] ?? 0) + 1;
    placeBefore[at] = lastPlace[bucket] ?? -1;
    lastPlace[bucket] = at;
  }
  return (part) => {
    const countAt = (at: number): number => counts[bucketAt(part, at)] ?? 0;
    let rarest = 0;
    for (let at = 1; at + KEY_LENGTH <= part.length; at++) if (countAt(at) < countAt(rarest)) rarest = at;
    for (let at = lastPlace[bucketAt(part, rarest)] ?? -1; at >= rarest; at = placeBefore[at] ?? -1)
      if (text.startsWith(part, at - rarest)) return true;
    return false;
  };
}
