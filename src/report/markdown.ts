import type { Report } from '../model/report.js';
import { writeDocument } from './markdown/document.js';

/** The evidence for a pull request. */
export function renderMarkdown(report: Report): string {
  return writeDocument(report, true, Number.POSITIVE_INFINITY);
}
