import { escapeMarkup } from '../text.js';

export interface Markup {
  readonly markup: string;
}

type Slot = Markup | string | number | false | null | undefined | readonly Slot[];

/** A template that escapes every slot which is not itself markup, so that no caller can forget to. */
export function html(strings: TemplateStringsArray, ...slots: Slot[]): Markup {
  return { markup: strings.map((text, index) => text + write(slots[index])).join('') };
}

/** For our own style and script only. */
export function trusted(markup: string): Markup {
  return { markup };
}

/** A name or a path that a narrow screen may wrap after `/` or `_`, and so not within a word. */
export function breakable(name: string): Markup {
  return html`${name.split(/(?<=[/_])/).map((part, index) => (index === 0 ? part : html`<wbr>${part}`))}`;
}

function write(slot: Slot): string {
  if (slot === false || slot === null || slot === undefined) return '';
  if (typeof slot !== 'object') return escapeMarkup(String(slot));
  return 'markup' in slot ? slot.markup : slot.map(write).join('');
}
