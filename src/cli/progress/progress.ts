import type { Emit } from '../../model/events.js';
import type { Paint } from '../../report/terminal/layout.js';
import { plainText } from '../../report/text.js';

export interface Progress {
  readonly emit: Emit;
  /** Ends the display. It may be called more than once, and notices are still shown afterwards. */
  stop(): void;
}

export function drawNotice(message: string, paint: Paint): string {
  return `${paint('warn', 'Note:')} ${plainText(message)}`;
}
