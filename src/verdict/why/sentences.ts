const LONGEST = 160;

/** A full stop inside quotes, or after "e.g.", ends no sentence. */
const SENTENCE = /(?:"[^"]*"|\b(?:e\.g|i\.e)\.|[^.?!]|[.?!](?! +[A-Z"`]|$))+[.?!]?/g;

export function splitSentences(line: string): string[] {
  return (line.match(SENTENCE) ?? []).map((sentence) => sentence.trim());
}

export function withoutFullStop(text: string): string {
  return text.replace(/(?<!\.)\.$/, '');
}

/** Fits a text on one line of a report. A cut falls between words where it can, and is marked. */
export function shorten(text: string): string {
  const characters = [...text.replace(/\s+/g, ' ').trim()];
  if (characters.length <= LONGEST) return characters.join('');
  const start = characters.slice(0, LONGEST - 1).join('');
  return `${start.replace(/[,;:]? \S{0,30}$/, '')}…`;
}
