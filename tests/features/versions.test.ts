// Which version serves, going by the rows that a model logs.
import { expect, test, vi } from "vitest";
import { TRIPS, trips } from "../support/hidden-harm";
import { toCsv } from "../support/rows";
import { finishedThread, testServer } from "../support/server";

vi.setConfig({ testTimeout: 60_000 });

const PATH = "/api/models/m";
const of = (name: string, rows) => rows.filter(({ version }) => version === name);
/** A shadow's file, and then the champion's. */
const apart = (rows) => [of("b", rows), of("a", rows)];

async function watch() {
  const { api } = await testServer();
  await api.post("/api/models", { name: "m", ...TRIPS });
  await api.put(`${PATH}/reference`, toCsv(trips(2000)));
  const pending = async () => (await api.get("/api/approvals?status=pending")).approvals;
  /** Checks these files as one window, and gives the questions that then wait. */
  async function check(...files) {
    for (const rows of files) await api.post(`${PATH}/batches`, toCsv(rows));
    await api.post(`${PATH}/checks`);
    return pending();
  }
  async function answer(decision: string) {
    const { thread_id } = await vi.waitUntil(async () => (await pending())[0], { timeout: 30_000 });
    await api.post("/api/resume", { thread_id, decision });
    await finishedThread(api, thread_id);
  }
  return { api, check, answer, model: () => api.get(PATH) };
}

test("a shadow in a file of its own neither names the champion nor goes live, until it has a window to itself", async () => {
  const { api, check, answer, model } = await watch();
  await check(...apart(trips(1000, { noise: 2, isShadow: true })));
  expect((await model()).champion.label).toBe("a");
  await answer("approve");
  await check(...apart(trips(600, { noise: 2, isShadow: true })));
  expect(await model()).toMatchObject({ champion: { label: "b" }, outgoing_version: 1 });
  await check(trips(600, { noise: 2, share: 1 }));
  expect((await model()).outgoing_version).toBeNull();
  expect((await api.get(`${PATH}/checks`)).checks[0].champion_version).toBe(2);
});

test("a promoted version that begins as a shadow is not live for that", async () => {
  const { api, check, answer, model } = await watch();
  await api.post(`${PATH}/versions`, { label: "b" });
  await answer("approve");
  await check(...apart(trips(600, { isShadow: true })).reverse());
  expect(await model()).toMatchObject({ outgoing_version: 1, versions: [{ label: "b" }, { label: "a" }] });
});

test("a registered version that a person rejected is not proposed again as a better shadow", async () => {
  const { api, check, answer } = await watch();
  await api.post(`${PATH}/versions`, { label: "b" });
  await answer("reject");
  expect(await check(trips(1000, { noise: 2, isShadow: true }))).toEqual([]);
  expect((await api.get(`${PATH}/comparisons`)).comparisons).toMatchObject([{ name: "b", standing: "better" }]);
});

test("of several versions at once, a bad canary is asked about first and then a better one, each once", async () => {
  const { check, answer } = await watch();
  const canary = (name: string, noise: number) => trips(300, { name, noise, share: 1 });
  const window = () => check([...canary("c", 8), ...trips(800), ...canary("b", 1), ...canary("d", 3)]);
  expect(await window()).toMatchObject([{ action: "stop_canary", proposal: { version: "c" } }]);
  await answer("reject");
  expect(await window()).toMatchObject([{ action: "promote", proposal: { version: "b" } }]);
  await answer("reject");
  expect(await window()).toEqual([]);
});

test("a canary that was promoted and rolled back is not proposed again, and is still stopped if it does harm", async () => {
  const { api, check, answer } = await watch();
  await check(trips(1000, { noise: 1, share: 0.3 }));
  await answer("approve");
  await api.post(`${PATH}/versions/2/live`);
  await api.post(`${PATH}/rollback`);
  await api.post(`${PATH}/versions/1/live`);
  expect(await check(trips(1000, { noise: 1, share: 0.3 }))).toEqual([]);
  expect(await check(trips(1000, { noise: 9, share: 0.3 }))).toMatchObject([{ action: "stop_canary" }]);
});

test("a version that was deployed by hand starts a ledger of its own, and a page says that it is not the champion", async () => {
  const { api, check } = await watch();
  await check(trips(600));
  const [page] = await check(trips(1000, { noise: 9, share: 1 }));
  expect(page.proposal.rationale).toContain('The newest rows were scored by "b", which is not the champion.');
  const [newest] = (await api.get(`${PATH}/checks`)).checks;
  expect((await api.get(`${PATH}/ledger`)).ledger.history).toMatchObject([{ id: newest.id }]);
});
