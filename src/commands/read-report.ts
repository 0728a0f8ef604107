import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { migrateReport } from '../model/migrate.js';
import type { Report } from '../model/report.js';
import { reportSchema } from '../model/report.js';
import { count, oneLine } from '../report/text.js';
import { messageOf, systemCodeOf, UsageError } from '../support/errors.js';
import { isJsonObject } from '../support/json.js';

const UNREADABLE: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
};

/** Reads a file that `--json` wrote. */
export function readReport(path: string): Report {
  const data = readJson(path);
  if (!isJsonObject(data) || typeof data.schemaVersion !== 'number') {
    throw new UsageError(`${path} is not a tfmatrix report: it has no numeric schemaVersion. Make one with --json.`);
  }
  if (data.schemaVersion > 1) {
    throw new UsageError(
      `${path} has schemaVersion ${data.schemaVersion}, and this tfmatrix reads 1. Upgrade tfmatrix.`,
    );
  }
  const parsed = reportSchema.safeParse(data);
  if (parsed.success) return migrateReport(data, parsed.data);
  const [first, ...rest] = parsed.error.issues.map(({ path: at, message }) => `${z.core.toDotPath(at)}: ${message}`);
  const more = rest.length === 0 ? '' : ` (and ${count(rest.length, 'more problem')})`;
  throw new UsageError(`${path} is not a valid tfmatrix report. ${first}${more}`);
}

function readJson(path: string): unknown {
  let text: string;
  try {
    text = new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    throw new UsageError(
      `Cannot read the report ${path}: ${UNREADABLE[systemCodeOf(error) ?? ''] ?? messageOf(error)}.`,
    );
  }
  if (text.trim() === '') throw new UsageError(`The report ${path} is empty.`);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UsageError(`The report ${path} is not JSON in UTF-8: ${oneLine(messageOf(error))}`);
  }
}
