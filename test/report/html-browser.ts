import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { renderHtml } from '../../src/report/html.js';
import { writeTree } from '../helpers/tree.js';
import { optionalProgram } from './readers.js';

export const CHROMIUM = optionalProgram(['chromium', 'chromium-browser', 'google-chrome'], process.env.CHROMIUM);

export const PHONE = { width: 375, height: 667 };
export const DESKTOP = { width: 1280, height: 730 };

/**
 * Starts Chromium for the enclosing suite, and returns a function that opens a report in it.
 * Any request, script error, alert or breach of the page's own policy fails the test.
 */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    const quiet = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--no-first-run'];
    browser = await chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu', '--disable-quic', ...quiet] });
  });
  afterAll(() => browser?.close());

  return async function open(report, options = {}, hash = '') {
    const url = pathToFileURL(join(writeTree({ 'r.html': renderHtml(report) }), 'r.html')).href;
    const page = await browser.newPage(options);
    const problems = [];
    page.on('request', (request) => request.url().split('#')[0] === url || problems.push(request.url()));
    for (const event of ['console', 'pageerror', 'dialog']) page.on(event, (problem) => problems.push(problem));
    onTestFinished(async () => {
      await page.close();
      expect(problems).toEqual([]);
    });
    await page.goto(url + hash);
    return page;
  };
}

export function cellOf(page, id) {
  return page.locator(`.cell[data-id="${id}"]`);
}
