import type { JsonObject } from '../../../support/json.js';
import { UNKNOWN_TEXT } from '../../../support/wire/legacy-unknown.js';

const USUAL = /(us-east-1|us-central1)|mock-project/g;

/** The tables are written for one region and project. This moves a mocked text to those of the provider's settings. */
export function localise(text: string, { region, project }: JsonObject): string {
  return text.replace(USUAL, (usual, isRegion: string | undefined) => {
    const own = isRegion ? region : project;
    return typeof own === 'string' && own !== '' && own !== UNKNOWN_TEXT ? own : usual;
  });
}
