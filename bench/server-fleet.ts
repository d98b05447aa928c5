// An alert, the inbox and the lists with 100 models that each have a parked approval, beside the same with 10,000.
// Usage: npm run build && npx tsx bench/server-fleet.ts [FOLDER]
// A FOLDER keeps the fleets, so that a second run reuses them.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { range } from "d3-array";
import { sql } from "drizzle-orm";
import { openContext } from "@/lib/platform/open-context";
import { withScratch } from "@/lib/platform/tables/scratch";
import { addBareModel, parkedThread, raiseAlert } from "./server/api";
import { copyFleet } from "./server/copy-fleet";
import { type Host, startHost, TOKEN } from "./server/host";
import { describeTimes, summarise, timed } from "./server/timing";
import { addTripModel, checkTrips, trips } from "./server/trips";

/** The large fleet is this many runs parked through the API, and copies of them. */
const [SMALL, PARKED, LARGE] = [100, 1000, 10_000];
const [WARM_UPS, ROUNDS, PAGE_ROUNDS] = [20, 100, 10];
const RUNS_WITH_EVIDENCE = 20;

/** Gives the kB that the database then uses, in every table and index but that of the checks' own reports. */
async function withHost(dataDir: string, work: (host: Host) => Promise<unknown>): Promise<number> {
  const host = await startHost(dataDir);
  await work(host);
  await host.stop();
  const { ctx, close } = await openContext({ ...process.env, DRIFTPEN_DATA_DIR: dataDir });
  const used = sql`select sum(pgsize) as bytes from dbstat where name <> 'check_reports'`;
  const { bytes } = await ctx.db.get<{ bytes: number }>(used);
  await close();
  return bytes / 1000;
}

/** What a parked run adds to the database: its events, checkpoint, approval, audit rows and every index. */
async function reportStorage(what: string, dataDir: string, count: number, steps: Steps): Promise<void> {
  const memory: number[] = [];
  const inTurn = (step: Steps["park"]) => async (host: Host) => {
    for (const index of range(count)) {
      await step(host, `model-${index}`);
      if (step === steps.park && (index + 1) % (count / 10) === 0) memory.push(Math.round(host.memory()));
    }
  };
  const before = await withHost(dataDir, inTurn(steps.prepare));
  const after = await withHost(dataDir, inTurn(steps.park));
  console.log(`${count} ${what}: ${((after - before) / count).toFixed(1)} kB each; MB by tenth: ${memory.join(" ")}`);
}

type Steps = Record<"prepare" | "park", (host: Host, name: string) => Promise<unknown>>;

const ALERTS: Steps = {
  prepare: ({ api }, name) => addBareModel(api, name),
  park: ({ api }, name) => raiseAlert(api, name),
};
const HARM: Steps = {
  prepare: ({ api }, name) => addTripModel(api, name),
  park: async ({ api }, name) => parkedThread(await checkTrips(api, `/api/models/${name}`, trips(1000, true))),
};

/** The two servers take turns, so that whatever else the machine does falls on both. */
async function compare(
  hosts: Host[],
  what: string,
  rounds: number,
  time: (host: Host) => Promise<number>,
): Promise<void> {
  const times = hosts.map((): number[] => []);
  for (const _ of range(Math.min(WARM_UPS, rounds) + rounds)) {
    for (const [index, host] of hosts.entries()) times[index].push(await time(host));
  }
  const [small, large] = times.map((each) => summarise(each.slice(-rounds)));
  const ratio = (large.median / small.median).toFixed(2);
  console.log(`${what}: ${describeTimes(small)} and ${describeTimes(large)}, a ratio of ${ratio}`);
}

/** The model goes again, so that the fleet keeps its size. */
async function timeAlert({ api }: Host): Promise<number> {
  await addBareModel(api, "newcomer");
  const time = await timed(() => raiseAlert(api, "newcomer"));
  await api.succeed("DELETE", "/api/models/newcomer");
  return time;
}

async function timePage({ url }: Host, path: string): Promise<number> {
  const session = await fetch(`${url}/api/session`, { method: "POST", headers: { authorization: `Bearer ${TOKEN}` } });
  const headers = { cookie: session.headers.getSetCookie()[0].split(";")[0] };
  return timed(async () => {
    const page = await fetch(url + path, { headers, redirect: "error" });
    if (!(await page.text()).includes("model-") || !page.ok) throw new Error(`${path} shows no model.`);
  });
}

await withScratch(async (scratch) => {
  const folder = process.argv[2] ?? scratch();
  const [small, large, harmed] = ["small", "large", "harmed"].map((name) => join(folder, name));
  if (!existsSync(small)) await reportStorage("parked alerts", small, SMALL, ALERTS);
  if (!existsSync(large)) {
    await reportStorage("parked alerts", large, PARKED, ALERTS);
    await copyFleet(large, LARGE / PARKED);
  }
  if (!existsSync(harmed)) await reportStorage("parked retrains", harmed, RUNS_WITH_EVIDENCE, HARM);

  const hosts = [await startHost(small), await startHost(large)];
  await compare(hosts, "alert to gate", ROUNDS, timeAlert);
  for (const path of ["/api/approvals?status=pending", "/api/models", "/api/history"]) {
    await compare(hosts, `GET ${path}`, ROUNDS, ({ api }) => timed(() => api.succeed("GET", path)));
  }
  console.log(`memory: ${hosts.map((host) => host.memory().toFixed(0)).join(" MB and ")} MB`);
  for (const path of ["/approvals", "/models", "/"]) {
    await compare(hosts, `the page ${path}`, PAGE_ROUNDS, (host) => timePage(host, path));
  }
  await Promise.all(hosts.map((host) => host.stop()));
});
