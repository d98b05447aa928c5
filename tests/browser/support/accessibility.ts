import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

/** In light and dark, at phone and desktop width: axe finds nothing serious, and the page does not scroll sideways. */
export async function expectAccessible(page: Page) {
  for (const width of [375, 1440]) {
    await page.setViewportSize({ width, height: 900 });
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      const { violations } = await new AxeBuilder({ page }).options({ resultTypes: ["violations"] }).analyze();
      const serious = violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
      expect(serious, `${page.url()} at ${width} pixels, ${colorScheme}`).toEqual([]);
    }
    const pageWidth = await page.evaluate(() => document.documentElement.scrollWidth);
    expect(pageWidth, `the width of ${page.url()}`).toBeLessThanOrEqual(width);
  }
}
