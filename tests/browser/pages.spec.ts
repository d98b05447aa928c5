import { expect } from "@playwright/test";
import { expectAccessible } from "./support/accessibility";
import { visit } from "./support/steps";
import { test } from "./support/test";

test.describe("with the sample", () => {
  test.describe.configure({ timeout: 900_000 });
  test.use({ serverOptions: { args: ["--sample"] } });

  test("every section, and every tab of a model, is accessible", async ({ page }) => {
    const linksOf = (name: string) =>
      page
        .getByRole("navigation", { name })
        .getByRole("link")
        .evaluateAll((links) => links.map((link) => link.getAttribute("href")));

    await visit(page, "/models/delivery-time/checks");
    const check = await page
      .getByRole("link", { name: /^Check \d/ })
      .first()
      .getAttribute("href");
    const paths = [...(await linksOf("Sections")), ...(await linksOf("This model")), check, "/approvals/all"];
    for (const path of paths) {
      await visit(page, path);
      await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
      await expectAccessible(page);
    }
  });

  test("a newcomer finds a model, opens a check from its chart, and approves the retrain", async ({ page }) => {
    await visit(page, "/models");
    await page.getByLabel("Search models").fill("DELIVERY");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("heading", { level: 3 })).toHaveText(["delivery-time"]);
    await page.getByRole("link", { name: "delivery-time" }).click();

    const chart = page.getByLabel("Largest PSI by window");
    await chart.hover({ position: { x: 200, y: 100 } });
    await expect(page.getByRole("status").filter({ hasText: "Largest PSI" })).toBeVisible();
    await chart.click({ position: { x: 200, y: 100 } });
    await expect(page.getByRole("heading", { name: "Distributions" })).toBeVisible();

    await page.getByRole("link", { name: "Overview" }).click();
    await page.getByRole("link", { name: "Review and decide" }).click();
    await page.getByRole("button", { name: "Approve" }).first().click();
    await expect(async () => {
      await visit(page, "/models?search=delivery");
      await expect(page.getByText("New champion")).toBeVisible({ timeout: 1000 });
    }).toPass({ timeout: 90_000 });
  });
});

test("incidents are reported, paged and resolved", async ({ page, server }) => {
  for (let night = 1; night <= 50; night++) {
    await server.api("POST /api/incidents", {
      body: { source: "etl", description: `Night ${night} failed.`, severity: "low" },
    });
  }
  await visit(page, "/incidents");
  await page.getByText("Report a fault in your pipeline").click();
  await page.getByLabel("Source").fill("warehouse");
  await page.getByLabel("What happened").fill("The join lost rows.");
  await page.getByRole("button", { name: "Report" }).click();
  await expect(page.getByRole("cell", { name: "The join lost rows." })).toBeVisible();

  await page.getByRole("link", { name: "Older" }).click();
  await expect(page.getByRole("row")).toHaveText([/What happened/, /Night 1 failed/]);
  await page.getByRole("button", { name: "Resolve" }).click();
  await expect(page.getByText("Resolved")).toBeVisible();
});

test("an address that leads nowhere says so", async ({ page }) => {
  for (const path of ["/nowhere", "/models/unknown", "/audit?before=soon"]) {
    await visit(page, path);
    await expect(page.getByText("There is nothing at this address")).toBeVisible();
  }
});

test("an open page says when the server has stopped", async ({ page, server, consoleErrors }) => {
  await page.clock.install();
  await visit(page, "/");
  await server.stop();
  await page.clock.runFor(20_000);
  await expect(page.getByRole("main").getByRole("alert")).toContainText("Driftpen does not answer.");
  expect(consoleErrors.splice(0)).toContainEqual(expect.stringContaining("ERR_CONNECTION_REFUSED"));
});
