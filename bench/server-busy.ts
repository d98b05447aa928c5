// One model's way to the gate and through it, on an idle server and while four others train and take large checks.
// Usage: npm run build:cli && npx tsx bench/server-busy.ts
import { range } from "d3-array";
import { csvFormat } from "d3-dsv";
import { withScratch } from "@/lib/platform/tables/scratch";
import { parkedThread } from "./server/api";
import { startHost } from "./server/host";
import { describeTimes, summarise, timed } from "./server/timing";
import { addTripModel, checkTrips, trips } from "./server/trips";

const [ROUNDS, OTHERS, LARGE_ROWS] = [4, 4, 300_000];

await withScratch(async (scratch) => {
  const { api, stop } = await startHost(scratch());
  const paths: string[] = [];
  for (const index of range(3 * ROUNDS)) paths.push(await addTripModel(api, `small-${index}`));

  async function report(state: string): Promise<void> {
    const [toGate, decisions]: number[][] = [[], []];
    for (const path of paths.splice(0, ROUNDS)) {
      let thread_id = "";
      toGate.push(await timed(async () => (thread_id = parkedThread(await checkTrips(api, path, trips(1000, true))))));
      decisions.push(await timed(() => api.succeed("POST", "/api/resume", { thread_id, decision: "reject" })));
    }
    const [first, second] = [toGate, decisions].map((times) => describeTimes(summarise(times)));
    console.log(`${state}: harmed rows to the gate ${first}; a decision ${second}`);
  }

  await report("warming up");
  await report("idle");
  const large = csvFormat(trips(LARGE_ROWS));
  const longWork: number[] = [];
  let isMeasuring = true;
  async function keepBusy(other: number): Promise<void> {
    for (let round = 0; isMeasuring; round++) {
      const name = `large-${other}-${round}`;
      await api.succeed("POST", "/api/models", { name, task: "regression", columns: { id: "id", label: "minutes" } });
      const time = await timed(async () => {
        await api.succeed("PUT", `/api/models/${name}/reference`, large);
        await api.succeed("POST", `/api/models/${name}/batches`, large);
        await api.succeed("POST", `/api/models/${name}/checks`);
      });
      longWork.push(time);
    }
  }
  await Promise.all([...range(OTHERS).map(keepBusy), report("busy").finally(() => (isMeasuring = false))]);
  console.log(`each other model's fit and check of ${LARGE_ROWS} rows: ${describeTimes(summarise(longWork))}`);
  await stop();
});
