import type { Diagnostic } from '../../model/diagnostic.js';

/** The one line of an error's detail that says what is wrong, or '' where the summary says it all. */
export function explainingLine({ detail }: Diagnostic): string {
  const [sentence = ''] = detail.split(/\n|(?<=\.) (?=[A-Z])/);
  return sentence.replace(/^(?:Error during operation|Upload failed): |\.$/g, '').slice(0, 160);
}
