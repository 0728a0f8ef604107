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

function write(slot: Slot): string {
  if (slot === false || slot === null || slot === undefined) return '';
  if (typeof slot !== 'object') return escapeMarkup(String(slot));
  return 'markup' in slot ? slot.markup : slot.map(write).join('');
}
