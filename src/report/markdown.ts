import type { Report } from '../model/report.js';
import { type MarkdownOptions, writeDocument } from './markdown/document.js';

/** The report for a pull request. */
export function renderMarkdown(report: Report, options: MarkdownOptions = {}): string {
  return writeDocument(report, options, Number.POSITIVE_INFINITY);
}
