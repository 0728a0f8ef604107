import { describe, expect, test } from 'vitest';
import { renderHtml } from '../../src/report/html.js';
import { AWKWARD, largeReport, makeReport, mixedReport, reportFilledWith, searchReport } from './fixtures.js';
import { CHROMIUM, useBrowser } from './html-browser.js';

describe.skipIf(!CHROMIUM)('the HTML report in Chromium', () => {
  const open = useBrowser();
  const labelsOf = (page, selector) => page.locator(selector).evaluateAll((all) => all.map((one) => one.ariaLabel));

  test('draws the pin over the versions that it allows', async () => {
    const page = await open(mixedReport());
    expect(await page.locator('tbody small').allTextContents()).toEqual([expect.stringMatching(/^>= 0.12/), '< 0.12']);
    expect(await labelsOf(page, 'tbody tr:last-child .in .cell')).toEqual([
      expect.stringMatching(/^quoted on Terraform 0.11.14/),
    ]);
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

  test('the panel says in plain words what was mocked', async () => {
    const report = mixedReport();
    const cell = report.cells.find(({ providers }) => providers.aws);
    cell.providers.aws.plan = 'faked';
    const page = await open(report, {}, `#cell=${cell.id}`);
    expect(await page.getByRole('dialog').innerText()).toContain('aws 5.100.0 (mocked plan)');
  });

  test('filters by scenario, tool and result', async () => {
    const page = await open(mixedReport());
    const shown = () => labelsOf(page, '.cell:enabled:visible');
    await page.selectOption('#by-mark', 'fail');
    expect(await shown()).toEqual(['user-data on Terraform 1.10.0: fails, new since the baseline']);
    await page.selectOption('#by-tool', 'tofu');
    expect(await page.getByText('No result matches').isVisible()).toBe(true);
    await page.selectOption('#by-mark', '');
    await page.fill('#by-name', 'QUO');
    expect(await shown()).toEqual([expect.stringMatching(/^quoted on OpenTofu 1.11.5/)]);
  });

  test('works by keyboard, with the grid as one tab stop', async () => {
    const page = await open(mixedReport());
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
      return page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
    };
    await page.focus('#by-tool');
    expect(await press('Tab')).toBe('user-data on Terraform 1.10.0: fails, new since the baseline');
    expect(await press('ArrowLeft', 'ArrowDown', 'ArrowLeft')).toContain('quoted on Terraform 0.12.31');
    expect(await press('Enter')).toBe('Close');
    expect(await press('Escape')).toContain('quoted on Terraform 0.12.31');
    expect(await press('End')).toContain('quoted on OpenTofu');
    expect(await press('Tab')).toBe('show 1 run');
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
    const shown = (page) => page.locator('.cell:enabled:visible').count();

    test('names what was run, puts new failures first, and shows a suggestion beside its pin', async () => {
      const page = await open(largeReport(), { viewport });
      expect(await page.locator('header').innerText()).toContain('acme/infra at 0123456789ab, folder live');
      expect(await labelsOf(page, 'tbody tr:first-child .cell:has(.new)')).toEqual([
        's41 on Terraform 1.24.0: fails, new since the baseline',
      ]);
      expect(await page.locator('tbody small').first().innerText()).toBe('>= 1.0 (suggested: >= 1.0, < 1.24.0)');
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    });

    test("with the keyboard alone, an item's link shows its runs, and the panel gives the focus back", async () => {
      const page = await open(largeReport(), { viewport });
      const press = (key) => page.keyboard.press(key);
      const focused = () => page.evaluate(() => document.activeElement.dataset.id);
      await page.locator('.items > li:has(.new) a[data-cells]').first().focus();
      await press('Enter');
      expect(await focused()).toBe('s41/terraform@1.24.0');
      expect(await shown(page)).toBeLessThan(3);
      await press('Shift+Tab');
      await press('Enter');
      expect(await shown(page)).toBe(1500);
      await press('PageDown');
      await press('Enter');
      expect(await page.getByRole('dialog').innerText()).toContain('s09');
      await press('Escape');
      expect([await focused(), page.url()]).toEqual(['s09/terraform@1.24.0', expect.not.stringContaining('cell=')]);
    });

    test('with the mouse, the URL holds the filters and the open cell, and Back undoes each', async () => {
      const page = await open(largeReport(), { viewport });
      await page.selectOption('#by-mark', 'failing');
      expect(await labelsOf(page, '.cell:enabled:visible')).toEqual([
        's41 on Terraform 1.24.0: fails, new since the baseline',
        's07 on Terraform 1.1.0: crashes',
        's50 on Terraform 1.24.0: fails',
      ]);
      await page.locator('#by-name').pressSequentially('s07');
      await page.getByLabel('s07 on Terraform 1.1.0').click();
      const shared = await open(largeReport(), { viewport }, new URL(page.url()).hash);
      expect([await shared.getByRole('dialog').innerText(), await shared.inputValue('#by-name')]).toEqual([
        expect.stringMatching(/s07.*Extra runs/s),
        's07',
      ]);
      const back = async () => {
        await page.goBack();
        return [await page.getByRole('dialog').isVisible(), await shown(page)];
      };
      expect([await back(), await back(), await back()]).toEqual([
        [false, 1],
        [false, 3],
        [false, 1500],
      ]);
    });
  });

  test('a run with no cells still has a page', async () => {
    const page = await open(makeReport({ exitCode: 3 }));
    expect(await page.locator('h1').innerText()).toMatch(/^\? \w/);
  });

  test("users' text stays text", async () => {
    const tags = (text) => renderHtml(reportFilledWith(text)).match(/<(?!wbr>)\/?\w+/g);
    // The same lines, with nothing in them that HTML could obey.
    expect(tags(AWKWARD)).toEqual(tags(AWKWARD.replace(/[<>&]/g, 'x')));
    expect(renderHtml(reportFilledWith(AWKWARD))).not.toMatch(/^\s*::|##\[/m);
    const page = await open(reportFilledWith(AWKWARD));
    await page.locator('.cell.bad').click();
    expect(await page.locator('#panel > .log').textContent()).toBe(
      '<script>alert(1)</script> ]]> a|b `x` ``` "q" & %0A \\x1b[31mred\\x07\n::error::no ##[error]no\n# big',
    );
    expect(await page.locator('a:not([href^="#"])').count()).toBe(0);
  });
});
