import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { expect } from "@playwright/test";
import { expectAccessible } from "./support/accessibility";
import { test } from "./support/test";

const MARKUP = "<img src=x onerror=alert(1)>";

async function parkedRun({ api }) {
  await api("POST /api/models", { body: { name: "churn", task: "classification", columns: {} } });
  const drift_report = { model_name: "churn", psi: 0.4, drifted_features: [MARKUP] };
  return (await api("POST /api/diagnose", { body: { drift_report } })).thread_id;
}

/** Stands between the browser and the server, so that the line can be cut. */
async function lineTo(url: string) {
  const sockets: Socket[] = [];
  let isCut = false;
  const relay = createServer((near) => {
    if (isCut) return near.destroy();
    const far = connect(Number(new URL(url).port), "127.0.0.1");
    sockets.push(...[near, far].map((socket) => socket.on("error", () => socket.destroy())));
    near.pipe(far).pipe(near);
  }).unref();
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const cut = (now: boolean) => {
    isCut = now;
    for (const socket of sockets.splice(0)) socket.destroy();
  };
  return { url: `http://127.0.0.1:${(relay.address() as AddressInfo).port}`, cut };
}

test("on a phone, a person reads what will happen and rejects it with a note", async ({ page, server }) => {
  const id = await parkedRun(server);
  await page.goto(`/runs/${id}`);
  const recorder = page.getByRole("region", { name: "Recorder" });
  await expect(recorder.getByText(MARKUP).first()).toBeVisible();
  await expectAccessible(page);

  await page.setViewportSize({ width: 375, height: 800 });
  await expect(page.getByText("Nothing is trained or changed.").first()).toBeVisible();
  await page.getByLabel("Note").fill("<b>Known</b> campaign");
  await page.getByRole("button", { name: "Reject" }).first().click();
  await expect(recorder.getByText("<b>Known</b> campaign").first()).toBeVisible();
  await expect(recorder.getByRole("status")).toHaveText("Finished");
  await expect(page.getByRole("button", { name: "Approve" })).toHaveCount(0);
  const { approval } = await server.api("GET /api/threads/{id}", { id });
  expect(approval).toMatchObject({ status: "rejected", note: "<b>Known</b> campaign" });
  await expectAccessible(page);
});

test("after a dropped connection the sheet draws what it missed, once", async ({ page, server, consoleErrors }) => {
  const thread_id = await parkedRun(server);
  const line = await lineTo(server.url);
  const recorder = page.getByRole("region", { name: "Recorder" });
  const streaming = page.waitForResponse(/\/events/);
  await page.goto(`${line.url}/runs/${thread_id}`);
  await streaming;

  line.cut(true);
  await expect(recorder.getByRole("status")).toHaveText("Reconnecting");
  await server.api("POST /api/resume", { body: { thread_id, decision: "approve" } });
  line.cut(false);
  await expect(recorder.getByText("Acknowledged by owner")).toBeVisible();

  const drawn = await recorder.getByRole("listitem").allTextContents();
  await page.reload();
  await expect(recorder.getByRole("listitem")).toHaveText(drawn);
  expect(consoleErrors.splice(0).filter((text) => !text.includes("net::ERR_"))).toEqual([]);
});
