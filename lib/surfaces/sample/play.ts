import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { csvFormat } from "d3-dsv";
import { addBatch } from "@/lib/features/datasets/add-batch";
import { setReference } from "@/lib/features/datasets/set-reference";
import type { Upload } from "@/lib/features/datasets/upload";
import { IncidentReport, reportIncident } from "@/lib/features/incidents/report";
import { createModel, NewModel } from "@/lib/features/models/create";
import { runCheck } from "@/lib/features/monitors/run-check";
import { DAY } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import { runDueJobs } from "@/lib/surfaces/worker/loop";
import { DAYS, rowsOfDay, type Scenario } from "./scenarios";

/** Drives a scenario through the real pipeline, a day at a time. Gives the thread id of today's investigation. */
export async function playScenario(today: Context, scenario: Scenario): Promise<string | null> {
  const onDay = (day: number): Context => ({ ...today, clock: () => new Date(+today.clock() - (DAYS - day) * DAY) });
  const { name } = await createModel(onDay(0), { ...NewModel.parse(scenario.model), sample: true });
  const folder = await mkdtemp(join(tmpdir(), "driftpen-sample-"));
  const upload = async (day: number): Promise<Upload> => {
    const path = join(folder, `${day}.csv`);
    await writeFile(path, csvFormat(rowsOfDay(scenario, day)));
    return { path };
  };

  let threadId: string | null = null;
  try {
    await setReference(onDay(0), name, await upload(0));
    for (let day = 1; day <= DAYS; day++) {
      const ctx = onDay(day);
      await addBatch(ctx, name, await upload(day));
      if (day === DAYS && scenario.incident) {
        await reportIncident(ctx, IncidentReport.parse({ ...scenario.incident, model_name: name }));
      }
      threadId = (await runCheck(ctx, name)).thread_id;
      await runDueJobs(ctx);
    }
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
  return threadId;
}
