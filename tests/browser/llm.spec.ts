import { expect } from "@playwright/test";
import { SIMULATED_QUESTIONS, simulateAnswer } from "@/lib/core/answers/simulator";
import { seededRandom } from "@/lib/core/random";
import { startProvider } from "../support/llm";
import { expectAccessible } from "./support/accessibility";
import { visit } from "./support/steps";
import { test as base } from "./support/test";

const MARKUP = "<b>Are you there?</b>";

function helpDesk(release) {
  const random = seededRandom(1);
  return ({ prompt, messages }) => {
    if (messages[0].text.startsWith("You improve")) return "You help the customers of a camping shop. Be brief.";
    if (prompt.startsWith("Write a questionnaire")) return JSON.stringify(SIMULATED_QUESTIONS.map((one) => one.prompt));
    return prompt === MARKUP ? "I <i>am</i> here." : simulateAnswer(prompt, release, random);
  };
}

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  async standIn({}, use) {
    const standIn = await startProvider("openai", helpDesk("first"));
    await use(standIn);
    standIn.close();
  },
  serverOptions: ({ standIn }, use) =>
    use({ config: { providers: { main: { ...standIn.provider, concurrency: 1 } } } }),
});

test("an LLM is created, enhanced, chatted with, given a baseline and checked", async ({ page, standIn }) => {
  test.slow();
  const click = (name: string) => page.getByRole("button", { name, exact: true }).click();
  const open = (name: string) => page.getByRole("link", { name, exact: true }).click();

  await visit(page, "/models/new");
  await open("Watch an LLM instead");
  await page.getByLabel("Capabilities").fill("Returns and delivery");
  await page.getByLabel("Name").fill("help desk");
  await page.getByLabel("System prompt").fill("You help the customers of a shop.");
  await click("Enhance");
  await expect(page.locator("ins").first()).toHaveText("camping");
  await expectAccessible(page);
  await click("Accept");
  await page.getByLabel("Samples").fill("3");
  await click("Create");

  await click("Generate questions");
  await page.getByLabel("Expected", { exact: true }).first().fill("30 days");
  await click("Save 20 questions");
  await expect(page.getByText("60 calls: 20 questions × 3 samples.")).toBeVisible();
  await expectAccessible(page);

  await open("Chat");
  await page.getByLabel("Message").fill(MARKUP);
  await click("Send");
  await click("Use as a probe");
  await expect(page.getByRole("button", { name: "In the questionnaire" })).toBeVisible();
  await page.reload();
  await expect(page.getByRole("log")).toContainText("I <i>am</i> here.");
  expect(standIn.requests.at(-1).messages[0].text).toContain("camping shop. Be brief.");
  await expectAccessible(page);

  let release = () => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  const answer = standIn.respond;
  standIn.requests = [];
  standIn.respond = async (request) =>
    standIn.requests.length > 40 ? held.then(() => answer(request)) : answer(request);
  await open("Drift");
  await click("Make the baseline");
  await expect(page.getByText("Making the baseline: 40 of 63 calls")).toBeVisible();
  release();
  await click("Check now");
  await expect(page.getByText("The answers are like the baseline's")).toBeVisible();

  standIn.respond = helpDesk("second");
  await click("Check now");
  await expect(page.getByText(/The answers have changed.*answers are \d+% longer; refusals rose/)).toBeVisible();
  const heights = await page
    .locator(".recharts-line-dots circle")
    .evaluateAll((dots) => dots.map((dot) => Number(dot.getAttribute("cy"))));
  const threshold = Number(
    await page.locator(".recharts-reference-line-line[stroke-dasharray='5 3']").getAttribute("y1"),
  );
  expect(heights.map((y) => y < threshold)).toEqual([false, true]);
  await expectAccessible(page);

  await open("Answers side by side");
  await expect(page.getByText("Baseline · 3 of 3 pass")).toBeVisible();
  await expectAccessible(page);
  await open("Investigation");
  await expect(page.getByText("Make the current behaviour the baseline").first()).toBeVisible();
});
