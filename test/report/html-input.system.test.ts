import { describe, expect, test } from 'vitest';
import { CHROMIUM, cellOf, DESKTOP, PHONE, useBrowser } from './html-browser.js';
import { NEW_FAILURE, nightlyReport, OLD_FAILURE } from './html-fixtures.js';

const times = (count, key) => Array(count).fill(key);

/** Which of the focused cell, its row's name, its release and its tool are outside the window, or partly covered. */
function findHidden(page) {
  return page.evaluate(() => {
    const cell = document.activeElement;
    const { cellIndex, dataset } = cell.parentElement;
    const [tools, releases] = document.querySelector('thead').rows;
    const tool = tools.querySelector(`[data-tool=${dataset.tool}]`);
    const parts = {
      cell,
      name: cell.closest('tr').cells[0],
      release: releases.cells[cellIndex],
      tool: tool.firstElementChild ?? tool,
    };
    const isInSight = (part) => {
      const { top, bottom, left, right } = part.getBoundingClientRect();
      const x = (left + right) / 2;
      return [top + 1, bottom - 1].every((y) => part.contains(document.elementFromPoint(x, y)));
    };
    return Object.keys(parts).filter((name) => !isInSight(parts[name]));
  });
}

/** The place of the focused cell among the rows that are shown, and its column. */
function findFocus(page) {
  return page.evaluate(() => {
    const box = document.activeElement.parentElement;
    const rows = [...box.closest('tbody').rows].filter((row) => !row.hidden);
    return { row: rows.indexOf(box.parentElement), column: box.cellIndex };
  });
}

describe.skipIf(!CHROMIUM)('the HTML report in Chromium', () => {
  const open = useBrowser();

  async function openInGrid(viewport, hash) {
    const page = await open(nightlyReport(), { viewport }, hash);
    await page.focus('#by-tool');
    await page.keyboard.press('Tab');
    return page;
  }

  describe('with the keyboard', () => {
    test.each([
      [1280, 650],
      [1280, 730],
      [1280, 950],
      [375, 650],
      [667, 280],
    ])('at %i by %i pixels, the focused cell and its headers stay in sight', async (width, height) => {
      const page = await openInGrid({ width, height });
      const keys = [
        ...times(24, 'ArrowDown'),
        ...['End', 'PageDown', 'PageDown'],
        ...times(15, 'ArrowLeft'),
        ...times(20, 'ArrowUp'),
        ...['End', 'Home', 'PageUp', 'PageUp', 'PageUp'],
      ];
      for (const [index, key] of keys.entries()) {
        await page.keyboard.press(key);
        expect(await findHidden(page), `key ${index}, ${key}`).toEqual([]);
      }
      expect(await findFocus(page)).toEqual({ row: 0, column: 1 });
    });

    test.each([650, 730, 950])(
      'at %i pixels high, a key brings back headers that were scrolled away',
      async (height) => {
        const page = await openInGrid({ width: 1280, height });
        for (const key of ['PageDown', 'ArrowDown', 'ArrowUp', 'Home', 'ArrowLeft']) {
          await page.evaluate(() => scrollBy(0, document.querySelector('.scroll').getBoundingClientRect().top + 100));
          await page.keyboard.press(key);
          expect(await findHidden(page), key).toEqual([]);
        }
      },
    );

    test('under a filter, the arrows visit every row that is shown', async () => {
      const page = await openInGrid(DESKTOP, '#mark=failing');
      const count = await page.locator('#results tbody tr:visible').count();
      expect(count).toBe(24);
      const walk = async (key) => {
        const rows = [(await findFocus(page)).row];
        for (const _ of times(count - 1)) {
          await page.keyboard.press(key);
          rows.push((await findFocus(page)).row);
        }
        return rows;
      };
      const inOrder = [...Array(count).keys()];
      expect(await walk('ArrowDown')).toEqual(inOrder);
      expect(await walk('ArrowUp')).toEqual(inOrder.toReversed());
      await page.keyboard.press('PageDown');
      expect((await findFocus(page)).row).toBe(10);
    });

    test('a row that lacks the release is visited too, and the next row is back in its column', async () => {
      const report = nightlyReport({ changes: null });
      report.cells = report.cells.filter(({ scenario, tool }) => scenario !== 'dev/storage' || tool !== 'tofu');
      const page = await open(report, { viewport: DESKTOP });
      await cellOf(page, 'dev/network/tofu@1.11.5/aws@6.46.0').focus();
      await page.keyboard.press('ArrowDown');
      expect(await findFocus(page)).toEqual({ row: 2, column: 13 });
      await page.keyboard.press('ArrowDown');
      expect(await findFocus(page)).toEqual({ row: 3, column: 16 });
    });
  });

  describe('the panel', () => {
    const isOpen = (page) => page.getByRole('dialog').isVisible();

    test('stays open after a double click on a cell', async () => {
      const page = await open(nightlyReport(), { viewport: DESKTOP });
      await cellOf(page, OLD_FAILURE).dblclick();
      expect(await isOpen(page)).toBe(true);
    });

    test('on a phone, stays open after a double click on a cell that Close then covers', async () => {
      const page = await open(nightlyReport(), { viewport: PHONE });
      const { x, y } = await cellOf(page, NEW_FAILURE).boundingBox();
      await page.evaluate((by) => scrollBy(0, by), y - 15);
      await page.mouse.dblclick(x + 10, 30);
      expect(await page.evaluate((at) => document.elementFromPoint(at, 30).textContent, x + 10)).toBe('Close');
    });

    test('stays open while text is selected, and closes at a click beside it', async () => {
      const page = await open(nightlyReport(), { viewport: DESKTOP }, `#cell=${NEW_FAILURE}`);
      const title = page.locator('#panel-title');
      const { x, y, height } = await title.boundingBox();
      const drag = async (from, to) => {
        await page.mouse.move(from, y + height / 2);
        await page.mouse.down();
        await page.mouse.move(to, y + height / 2, { steps: 4 });
        await page.mouse.up();
        return isOpen(page);
      };
      expect(await drag(x + 300, x - 100)).toBe(true);
      expect(await page.evaluate(() => String(getSelection()))).not.toBe('');
      expect(await drag(x - 100, x + 300)).toBe(true);
      await title.dblclick({ position: { x: 10, y: 10 } });
      expect(await isOpen(page)).toBe(true);
      await page.mouse.click(x - 100, y);
      expect(await isOpen(page)).toBe(false);
    });

    test('on a phone, Close stays in reach at the end of a long log', async () => {
      const report = nightlyReport();
      report.cells.find(({ id }) => id === NEW_FAILURE).log = 'a line\n'.repeat(200);
      const page = await open(report, { viewport: PHONE }, `#cell=${NEW_FAILURE}`);
      await page.getByRole('dialog').evaluate((dialog) => dialog.scrollTo(0, dialog.scrollHeight));
      const { x, y } = await page.getByRole('button', { name: 'Close' }).boundingBox();
      expect(y).toBeGreaterThan(0);
      await page.mouse.click(x + 5, y + 5);
      expect(await isOpen(page)).toBe(false);
    });
  });
});
