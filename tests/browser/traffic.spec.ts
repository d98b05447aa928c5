import { expect } from "@playwright/test";
import { simulatedCalls } from "../support/calls";
import { expectAccessible } from "./support/accessibility";
import { visit } from "./support/steps";
import { test } from "./support/test";

test("live traffic is added in a form, and its page shows answers side by side and makes probes", async ({
  page,
  server,
}) => {
  await server.api("POST /api/models", { body: { kind: "llm", name: "probed" } });
  await visit(page, "/models/new/traffic");
  await page.getByLabel("Name", { exact: true }).fill("desk");
  await page.getByLabel("Segments").fill("tenant");
  await page.getByLabel("Users' words").selectOption("mask");
  await page.getByRole("button", { name: "Add the model" }).click();
  await expect(page.getByText("OTEL_SERVICE_NAME='desk'")).toBeVisible();

  const signed = ({ prompt }) => ({ prompt: `${prompt} ada@example.org`, tenant: "acme" });
  for (const calls of [simulatedCalls(200, 1, signed), simulatedCalls(200, 2, signed, "second")]) {
    await server.api("POST /api/models/{name}/batches", { name: "desk", body: JSON.stringify(calls) });
    await server.api("POST /api/models/{name}/checks", { name: "desk", body: {} });
  }
  await visit(page, "/models/desk");
  await expect(page.getByRole("row", { name: /tenant = acme Worse/ })).toBeVisible();
  await page.getByRole("link", { name: "Open the last check" }).click();
  await expect(page.getByRole("heading", { name: "Refusals, side by side" })).toBeVisible();
  await expect(page.getByText("[email]").first()).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: /^Add \d+ prompts/ }).click();
  await expect(page).toHaveURL(/probed\/questions/);

  const { approvals } = await server.api("GET /api/approvals", { query: { model: "desk" } });
  await server.api("POST /api/resume", { body: { thread_id: approvals[0].thread_id, decision: "approve" } });
  await visit(page, "/models/desk");
  const accept = page.getByRole("button", { name: "Accept as the reference" });
  await accept.click();
  await expect(accept).toBeHidden();
  await expect(page.getByText("New baseline")).toBeVisible();
});
