import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { renderHtml } from '../../src/report/html.js';
import { writeTree } from '../helpers/tree.js';
import { AWKWARD, largeReport, makeReport, mixedReport, reportFilledWith, searchReport } from './fixtures.js';
import { optionalProgram } from './readers.js';

const executablePath = optionalProgram(['chromium', 'chromium-browser', 'google-chrome'], process.env.CHROMIUM);

describe.skipIf(!executablePath)('the HTML report in Chromium', () => {
  let browser: Browser;
  beforeAll(async () => {
    const quiet = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--no-first-run'];
    browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic', ...quiet] });
  });
  afterAll(() => browser?.close());

  /** Any request, script error, alert or breach of the page's own policy fails the test. */
  async function open(report, options) {
    const url = pathToFileURL(join(writeTree({ 'r.html': renderHtml(report) }), 'r.html')).href;
    const page = await browser.newPage(options);
    const problems = [];
    page.on('request', (request) => request.url().split('#')[0] === url || problems.push(request.url()));
    for (const event of ['console', 'pageerror', 'dialog']) page.on(event, (problem) => problems.push(problem));
    onTestFinished(async () => {
      await page.close();
      expect(problems).toEqual([]);
    });
    await page.goto(url);
    return page;
  }
  const labelsOf = (page, selector) => page.locator(selector).evaluateAll((all) => all.map((one) => one.ariaLabel));

  test('opens with the changes, and draws the pin over the cells that it admits', async () => {
    const page = await open(mixedReport());
    expect((await page.locator('h2').allTextContents()).slice(0, 3)).toEqual([
      'Since the baseline',
      'By release',
      'Results',
    ]);
    expect(await page.locator('tbody small').allTextContents()).toEqual([expect.stringMatching(/^>= 0.12/), '< 0.12']);
    expect(await labelsOf(page, 'tbody tr:last-child .in .cell')).toEqual(['quoted on Terraform 0.11.14: passes']);
    expect(await page.locator('.in .cell').count()).toBe(8);
  });

  test('a click shows the diagnostics, log, repro command and differences of a cell', async () => {
    const page = await open(mixedReport());
    await page.getByLabel('user-data on Terraform 1.10.0').click();
    const text = await page.getByRole('dialog').innerText();
    for (const part of [
      'user-data/main.tf:7',
      '"templatefile" failed',
      '$ terraform init',
      'tfmatrix repro user-data 1.10.0',
    ]) {
      expect(text).toContain(part);
    }
    await page.getByRole('button', { name: 'Close' }).click();
    await page.getByLabel('user-data on Terraform 1.9.8').click();
    expect(await page.getByRole('dialog').innerText()).toMatch(
      /output\.quota\s+"25_000" on 1\.9\.8\s+25000 on 1\.15\.5/,
    );
  });

  test('filters by scenario, tool and result', async () => {
    const page = await open(mixedReport());
    const shown = () => labelsOf(page, '.cell:enabled:visible');
    await page.selectOption('#by-mark', 'fail');
    expect(await shown()).toEqual(['user-data on Terraform 1.10.0: fails, newly']);
    await page.selectOption('#by-tool', 'tofu');
    expect(await page.getByText('No cell matches').isVisible()).toBe(true);
    await page.selectOption('#by-mark', '');
    await page.fill('#by-name', 'QUO');
    expect(await shown()).toEqual(['quoted on OpenTofu 1.11.5: fails outside the pin']);
  });

  test('works by keyboard, with the grid as one tab stop', async () => {
    const page = await open(mixedReport());
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
      return page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
    };
    await page.focus('#by-tool');
    expect(await press('Tab')).toBe('user-data on Terraform 1.10.0: fails, newly');
    expect(await press('ArrowLeft', 'ArrowDown', 'ArrowLeft')).toContain('quoted on Terraform 0.12.31');
    expect(await press('Enter')).toBe('Close');
    expect(await press('Escape')).toContain('quoted on Terraform 0.12.31');
    expect(await press('End')).toContain('quoted on OpenTofu');
    expect(await press('Tab')).toBe('1 cell');
  });

  test('follows the light or dark setting', async () => {
    const page = await open(mixedReport());
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await background()).toBe('rgb(255, 255, 255)');
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await background()).toBe('rgb(17, 21, 27)');
  });

  test('on a phone, a wide grid scrolls by itself to its failure', async () => {
    const page = await open(searchReport(), { viewport: { width: 380, height: 700 } });
    const { x, width } = await page.locator('.cell.bad').boundingBox();
    expect(x).toBeGreaterThan(0);
    expect(x + width).toBeLessThan(380);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(380);
  });

  describe.each([390, 1280])('at 60 scenarios by 25 releases, %i pixels wide', (width) => {
    const viewport = { width, height: 720 };
    /** Whether nothing lies over the middle of each, and it is in the window. */
    const inSight = (page) =>
      page.evaluate(() => {
        const cell = document.activeElement;
        const column = document.querySelector('thead').rows[1].cells[cell.parentElement.cellIndex];
        return [cell, cell.closest('tr').cells[0], column].map((part) => {
          const { x, y, width, height } = part.getBoundingClientRect();
          return part.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        });
      });
    const shown = (page) => page.locator('.cell:enabled:visible').count();

    test('names what was run, puts new failures first, and shows a suggestion beside its pin', async () => {
      const page = await open(largeReport(), { viewport });
      expect(await page.locator('header').innerText()).toContain('acme/infra at 0123456789ab, folder live');
      expect(await labelsOf(page, 'tbody tr:first-child .new')).toEqual(['s41 on Terraform 1.24.0: fails, newly']);
      expect(await page.locator('tbody small').first().innerText()).toBe('>= 1.0 → >= 1.0, < 1.24.0');
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    });

    test('with the keyboard alone, the focused cell and both its headers stay in sight', async () => {
      const page = await open(largeReport(), { viewport });
      const press = (key) => page.keyboard.press(key);
      // The first link is that of the new failure.
      await press('Tab');
      await press('Enter');
      expect([await shown(page), await inSight(page)]).toEqual([1, [true, true, true]]);
      await page.keyboard.press('Shift+Tab');
      await press('Enter');
      expect(await shown(page)).toBe(1500);
      for (const key of [
        'Home',
        ...Array(6).fill('PageDown'),
        'End',
        ...Array(14).fill('ArrowUp'),
        ...Array(24).fill('ArrowLeft'),
      ]) {
        await press(key);
        expect([key, await inSight(page)]).toEqual([key, [true, true, true]]);
      }
      await press('Enter');
      expect(await page.getByRole('dialog').innerText()).toContain('s45');
      await press('Escape');
      expect([await inSight(page), page.url()]).toEqual([[true, true, true], expect.not.stringContaining('cell=')]);
    });

    test('with the mouse, the URL holds the filters and the open cell, and Back undoes each', async () => {
      const page = await open(largeReport(), { viewport });
      await page.selectOption('#by-mark', 'failing');
      expect(await labelsOf(page, '.cell:enabled:visible')).toEqual([
        's41 on Terraform 1.24.0: fails, newly',
        's07 on Terraform 1.1.0: crashes',
        's50 on Terraform 1.24.0: fails',
      ]);
      await page.locator('#by-name').pressSequentially('s07');
      await page.getByLabel('s07 on Terraform 1.1.0').click();
      const shared = await browser.newPage({ viewport });
      await shared.goto(page.url());
      expect([await shared.getByRole('dialog').innerText(), await shared.inputValue('#by-name')]).toEqual([
        expect.stringMatching(/s07.*to see whether a failure repeats/s),
        's07',
      ]);
      await shared.close();
      const back = async () => {
        await page.goBack();
        return [await page.getByRole('dialog').isVisible(), await shown(page)];
      };
      expect([await back(), await back(), await back()]).toEqual([
        [false, 1],
        [false, 3],
        [false, 1500],
      ]);
      await page.locator('li', { hasText: 'Terraform 1.24.0: 58 of 60 pass' }).getByRole('link').click();
      expect(await shown(page)).toBe(60);
    });
  });

  test('a run with no cells still has a page', async () => {
    const page = await open(makeReport({ exitCode: 3 }));
    expect(await page.locator('h1').innerText()).toContain('nothing could be tested');
  });

  test("users' text stays text", async () => {
    const tags = (text) => renderHtml(reportFilledWith(text)).match(/<\/?\w+/g);
    expect(tags(AWKWARD)).toEqual(tags('plain'));
    expect(renderHtml(reportFilledWith(AWKWARD))).not.toMatch(/^\s*::|##\[/m);
    const page = await open(reportFilledWith(AWKWARD));
    await page.locator('.cell.bad').click();
    expect(await page.locator('#panel > .log').textContent()).toBe(
      '<script>alert(1)</script> ]]> a|b `x` ``` "q" & %0A \\x1b[31mred\\x07\n::error::no ##[error]no\n# big',
    );
    expect(await page.locator('a:not([href^="#"])').count()).toBe(0);
  });
});
