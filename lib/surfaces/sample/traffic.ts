import { writeFile } from "node:fs/promises";
import { range } from "d3-array";
import { randomLogNormal } from "d3-random";
import { SIMULATED_QUESTIONS, simulateAnswer } from "@/lib/core/answers/simulator";
import { type Random, seededRandom } from "@/lib/core/random";
import type { Call } from "@/lib/core/traffic/calls";
import { addBatch } from "@/lib/features/intake/add-batch";
import { createTraffic } from "@/lib/features/models/create";
import { runCheck } from "@/lib/features/watching/run-check";
import { DAY } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import { withScratch } from "@/lib/platform/tables/scratch";
import { runDueJobs } from "@/lib/surfaces/worker/loop";
import { daysAgo } from "./play";

export const SAMPLE_TRAFFIC = "shop-assistant";

export const TRAFFIC_DAYS = 6;
const FIRST_DAY_OF = { new_topic: 3, new_model: 5 };
const CALLS_A_DAY = 400;

const RENTALS = ["Can I rent a kayak", "What does it cost to rent a kayak", "Where do I collect a rental kayak"];
const OCCASIONS = ["this weekend", "for a week", "for two people", "at the lake", "in May", "with paddles"];

/** Days of a simulated application, whose users change and then its model. Only the calls are made up. */
export async function playTraffic(today: Context): Promise<void> {
  await createTraffic(daysAgo(today, TRAFFIC_DAYS), {
    kind: "traffic",
    name: SAMPLE_TRAFFIC,
    description:
      "Simulated calls to a shop's assistant, with no real LLM or users. The users change, and later the model.",
    columns: { segments: ["channel"] },
    settings: { rules: [{ metric: "p99_latency_ms", above: 10_000 }] },
    sample: true,
  });
  const random = seededRandom(1);
  for (let day = 1; day <= TRAFFIC_DAYS; day++) {
    const ctx = daysAgo(today, TRAFFIC_DAYS - day);
    const calls = range(CALLS_A_DAY).map((at) => ({
      id: `${day}-${at}`,
      time: new Date(+ctx.clock() - DAY * (1 - at / CALLS_A_DAY)).toISOString(),
      channel: at % 4 === 0 ? "app" : "web",
      ...simulateCall(day, random),
    }));
    await withScratch(async (scratch) => {
      const path = scratch();
      await writeFile(path, JSON.stringify(calls));
      await addBatch(ctx, SAMPLE_TRAFFIC, { path });
    });
    await runCheck(ctx, SAMPLE_TRAFFIC);
    await runDueJobs(ctx);
  }
}

function simulateCall(day: number, random: Random): Call {
  const pick = <Item>(items: Item[]): Item => items[Math.floor(random() * items.length)];
  const release = day < FIRST_DAY_OF.new_model ? "first" : "second";
  const isNew = day >= FIRST_DAY_OF.new_topic && random() < 0.15;
  const prompt = isNew ? `${pick(RENTALS)} ${pick(OCCASIONS)}?` : pick(SIMULATED_QUESTIONS).prompt;
  return {
    prompt,
    answer: isNew ? "Rentals are booked in the shop, a day ahead." : simulateAnswer(prompt, release, random),
    model: `simulator-${release}`,
    finish_reason: "stop",
    latency_ms: Math.round(randomLogNormal.source(random)(Math.log(800), 0.4)()),
    feedback: random() < 0.2 ? Number(random() < 0.9) : undefined,
  };
}
