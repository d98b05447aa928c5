/** Times a model's page in a real browser, with 50 checks and with 5,000. Run `npm run build` first. */
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { median } from "d3-array";
import { createSignInCode } from "@/lib/features/access/owner";
import { openContext } from "@/lib/platform/open-context";
import { SIGN_IN_LINK_PATH } from "@/lib/surfaces/http/routes/session";
import { startServer } from "@/lib/surfaces/server/start";
import config from "@/playwright.config";
import { storeLongHistory } from "./long-history";

const LENGTHS = [50, 5000];
const [WARM_UPS, ROUNDS] = [2, 9];

const folder = await mkdtemp(join(tmpdir(), "driftpen-"));
const { ctx, close } = await openContext({ ...process.env, DRIFTPEN_DATA_DIR: folder });
for (const length of LENGTHS) await storeLongHistory(ctx, `checks-${length}`, length);
const server = await startServer(ctx, { host: "127.0.0.1", port: 0 });
const browser = await chromium.launch(config.use?.launchOptions);
const page = await browser.newPage();
await page.goto(`${server.url}${SIGN_IN_LINK_PATH}?code=${await createSignInCode(ctx)}`);

const ways: Record<string, (address: string) => Promise<unknown>> = {
  "the server's whole answer": (address) => page.request.get(address),
  "until the charts are drawn": async (address) => {
    await page.goto(address);
    await page.locator(".recharts-line-curve").last().waitFor();
  },
};

for (const [way, open] of Object.entries(ways)) {
  const times = LENGTHS.map((): number[] => []);
  for (let round = 0; round < WARM_UPS + ROUNDS; round++) {
    for (const [index, length] of LENGTHS.entries()) {
      const start = performance.now();
      await open(`${server.url}/models/checks-${length}`);
      if (round >= WARM_UPS) times[index].push(performance.now() - start);
    }
  }
  const [short, long] = times.map((each) => median(each) ?? Number.NaN);
  console.log(`${way}: ${short.toFixed(0)} ms and ${long.toFixed(0)} ms, a ratio of ${(long / short).toFixed(2)}`);
}

await browser.close();
await server.close();
await close();
await rm(folder, { recursive: true });
