import { describe, expect, test } from 'vitest';
import { CHROMIUM, cellOf, DESKTOP, PHONE, useBrowser } from './html-browser.js';
import { NEW_FAILURE, NEW_OUTSIDE_PIN, nightlyReport, OLD_FAILURE } from './html-fixtures.js';

/** The words within `selector` that lie on more than one line. A path may break after `/`, `_` or `-`. */
function findBrokenWords(page, selector) {
  return page.locator(selector).evaluateAll((labels) =>
    labels.flatMap((label) => {
      const texts = document.createTreeWalker(label, NodeFilter.SHOW_TEXT);
      const broken = [];
      while (texts.nextNode())
        for (const { 0: word, index } of texts.currentNode.data.matchAll(/[a-z0-9.]+/gi)) {
          const range = new Range();
          range.setStart(texts.currentNode, index);
          range.setEnd(texts.currentNode, index + word.length);
          if (range.getClientRects().length > 1) broken.push(word);
        }
      return broken;
    }),
  );
}

describe.skipIf(!CHROMIUM)('the HTML report in Chromium', () => {
  const open = useBrowser();
  const unfold = (page) => page.locator('details').evaluateAll((all) => all.map((one) => one.setAttribute('open', '')));

  describe.each([PHONE, DESKTOP])('$width pixels wide', (viewport) => {
    test('opens on the verdict and the grid, and the causes come next', async () => {
      const page = await open(nightlyReport(), { viewport });
      expect(await page.locator('body').innerText()).toMatch(/^✗/);
      const { x, y, width, height } = await cellOf(page, NEW_FAILURE).boundingBox();
      expect(y + height).toBeLessThan(viewport.height);
      expect(x + width).toBeLessThan(viewport.width);
      expect(await page.locator('main > :first-child').getAttribute('id')).toBe('results');
      await page.locator('#results + section li').first().getByRole('link').first().click();
      expect(await page.locator('.cell:enabled:visible').getAttribute('data-id')).toBe(NEW_FAILURE);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width);
    });

    test('alerts on the sandbox and on a profile come first, and leave the grid on the first screen', async () => {
      const report = nightlyReport();
      report.settings.sandbox = 'off';
      report.cells[0].providers.aws.profileError = 'The endpoint is not known. '.repeat(20);
      const page = await open(report, { viewport });
      const alerts = await page.locator('main > section:has(~ #results)').allTextContents();
      expect(alerts).toEqual([expect.stringContaining('--sandbox off'), expect.stringContaining('The endpoint')]);
      const { y, height } = await cellOf(page, NEW_FAILURE).boundingBox();
      expect(y + height).toBeLessThan(viewport.height);
    });
  });

  test('no row shows through the headers as the grid scrolls', async () => {
    const page = await open(nightlyReport(), { viewport: DESKTOP });
    const headersAt = async (top) => {
      await page.locator('.scroll').evaluate((frame, y) => frame.scrollTo(0, y), top);
      const { x, y, width, height } = await page.locator('thead').boundingBox();
      return page.screenshot({ clip: { x, y: y + 1, width, height: height - 2 } });
    };
    expect((await headersAt(200)).equals(await headersAt(310))).toBe(true);
  });

  test('a long section that needs no action is folded, and opens at a click', async () => {
    const page = await open(nightlyReport());
    const section = page.locator('section:has(> details)', { hasText: 'Unsupported block type' }).first();
    expect(await section.locator('li:visible').count()).toBe(0);
    await section.locator('summary').first().click();
    expect(await section.locator('li:visible').count()).toBeGreaterThan(0);
  });

  test('a new failure says so in words, in the grid, the panel and every item that holds it', async () => {
    const report = nightlyReport();
    const page = await open(report);
    expect(await page.locator('.cell:has(.new)').evaluateAll((all) => all.map((one) => one.dataset.id))).toEqual([
      NEW_FAILURE,
      NEW_OUTSIDE_PIN,
    ]);
    expect(await cellOf(page, NEW_FAILURE).innerText()).toContain('new');
    expect(await page.locator('tbody th:has(.new) .name').allInnerTexts()).toEqual([
      'staging/storage',
      'sandbox/identity',
    ]);

    const news = [NEW_FAILURE, NEW_OUTSIDE_PIN].map((id) => String(report.cells.findIndex((cell) => cell.id === id)));
    const items = await page.locator('.items > li:has([data-cells])').evaluateAll((all) =>
      all.map((item) => ({
        cells: item.querySelector('[data-cells]').dataset.cells.split(' '),
        mark: item.querySelector('.new')?.textContent ?? '',
        foldMark: item.closest('details')?.querySelector('summary').textContent,
      })),
    );
    const holdsNews = ({ cells }) => cells.some((index) => news.includes(index));
    expect(items.filter(holdsNews).length).toBeGreaterThan(0);
    expect(items.filter((item) => holdsNews(item) !== item.mark.includes('new'))).toEqual([]);
    for (const { foldMark = 'new' } of items.filter(holdsNews)) expect(foldMark).toContain('new');

    await cellOf(page, NEW_FAILURE).click();
    expect(await page.locator('#panel .outcome').innerText()).toContain('new since the baseline');
    expect(await page.locator('#panel summary .new').allInnerTexts()).toEqual(['new']);
    await page.keyboard.press('Escape');
    await cellOf(page, OLD_FAILURE).click();
    expect(await page.locator('#panel .new').count()).toBe(0);
  });

  test.each([320, 375])('no label breaks within a word, %i pixels wide', async (width) => {
    const page = await open(nightlyReport(), { viewport: { ...PHONE, width } }, `#cell=${NEW_FAILURE}`);
    await unfold(page);
    const labels = 'dt, th, h1, h2, label, button, .legend, .tests td, .new';
    expect([...new Set(await findBrokenWords(page, labels))]).toEqual([]);
    const widths = await page.evaluate(() =>
      [document.documentElement, document.querySelector('dialog')].map((one) => one.scrollWidth),
    );
    expect(Math.max(...widths)).toBeLessThanOrEqual(width);
  });
});
