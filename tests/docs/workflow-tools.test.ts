import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runBlock, testedBlocks } from "@/tests/support/docs";
import { temporaryFolder } from "@/tests/support/folders";
import { deliveryModel, orders, toCsv } from "@/tests/support/rows";
import { apiClient, finishedThread, testServer } from "@/tests/support/server";

test("the requests for cron, n8n and Airflow drive the loop to a promotion, with the roles that the page names", async () => {
  const [sendRows, reportFailure, alert, approve] = testedBlocks("docs/workflow-tools.md");
  const { api } = await testServer();
  await deliveryModel(api);
  const tokenOf = async (role) => (await api.post("/api/tokens", { name: role, role })).token;
  const env = {
    DRIFTPEN_URL: api.url,
    DRIFTPEN_TOKEN: await tokenOf("ingest"),
    APPROVER_TOKEN: await tokenOf("approver"),
  };
  const folder = temporaryFolder();
  writeFileSync(join(folder, "today.csv"), toCsv(orders(1000, { seed: 2, firstId: 1000, delay: 2 })));

  expect(await runBlock(sendRows, folder, env)).toContain('"verdict":"RETRAIN"');
  const run = await apiClient(api.url, env.DRIFTPEN_TOKEN).post("/api/diagnose", JSON.parse(alert));
  await runBlock(approve, folder, { ...env, THREAD_ID: run.thread_id });
  await finishedThread(api, run.thread_id);
  expect((await api.get("/api/models/delivery")).champion.version).toBe(2);
  expect(JSON.parse(await runBlock(reportFailure, folder, env))).toMatchObject({ kind: "ingestion" });
});
