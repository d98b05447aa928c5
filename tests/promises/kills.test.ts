import { renameSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { seededRandom } from "@/lib/core/random";
import { testEnvironment } from "@/tests/support/context";
import { DELIVERY, orders, toCsv } from "@/tests/support/rows";
import { serverProcess } from "@/tests/support/server";
import { eventually } from "@/tests/support/telegram";
import { FULL, TIMEOUT, tell } from "./counts";

const REFERENCE = toCsv(orders(1000));
const BATCHES = [0, 1].map((i) => toCsv(orders(500, { seed: 2 + i, firstId: 1000 + 500 * i, delay: 2 })));

/** A server that is started again whenever it dies. */
async function mortalServer() {
  const base = testEnvironment();
  const orderFile = `${base.DRIFTPEN_CONFIG}.kill`;
  const preload = new URL("../support/kill-at-commit.mjs", import.meta.url);
  const env = { ...base, KILL_ORDER: orderFile, NODE_OPTIONS: `--import ${preload}` };
  let server = await serverProcess(env);
  const mortal = {
    deaths: 0,
    kill: () => server.kill(),
    killAtCommit(commit: number, side = "before") {
      writeFileSync(`${orderFile}.new`, JSON.stringify({ commit, side }));
      renameSync(`${orderFile}.new`, orderFile);
    },
    /** Repeats a call that got no answer, as a client would. One that was answered is never repeated. */
    async call(work) {
      for (;;) {
        try {
          return await work(server.api);
        } catch (error) {
          if (!(error instanceof TypeError && /fetch failed|terminated/.test(error.message))) throw error;
          expect((await server.exited)[1], server.output()).toBe("SIGKILL");
          mortal.deaths++;
          server = await serverProcess(env);
        }
      }
    },
    get: (path: string) => mortal.call((api) => api.get(path)),
  };
  return mortal;
}

/** A model's way from its first rows to a promotion. */
const PHASES = {
  async ingest({ call, get }, name: string) {
    const path = `/api/models/${name}`;
    await call((api) => api.request("POST", "/api/models", { ...DELIVERY, name }));
    await call(async (api) => (await api.get(path)).champion ?? api.put(`${path}/reference`, REFERENCE));
    for (const [i, rows] of BATCHES.entries()) {
      await call((api) => api.post(`${path}/batches`, rows, { "idempotency-key": `batch-${i}` }));
    }
    await get(path);
  },
  async investigate({ call, get }, name: string) {
    const path = `/api/models/${name}/checks`;
    await call(async (api) => (await api.get(path)).checks[0] ?? api.post(path));
    await eventually(async () => (await get(`/api/approvals?model=${name}`)).approvals[0]);
  },
  async promote({ call, get }, name: string) {
    const [{ thread_id }] = (await get(`/api/approvals?model=${name}`)).approvals;
    await call((api) => api.post("/api/resume", { thread_id, decision: "approve" }));
    await eventually(async () => !/^driftpen_jobs\{/m.test(await get("/api/metrics")));
  },
};

/** Gives the nodes and steps in which the run was cut short. */
async function expectPromotedOnce({ get }, name: string) {
  const { runs, registry, incidents, proposals } = await get(`/api/history?model=${name}`);
  expect({ runs, registry, incidents, proposals }).toMatchObject({
    runs: [{ status: "completed", outcome: "Promoted version 2, which is now live." }],
    registry: [{ stage: "champion" }, { stage: "retired" }],
    incidents: [],
    proposals: [{ status: "approved" }],
  });
  expect((await get(`/api/models/${name}/checks`)).checks).toMatchObject([{ rows: 1000 }]);
  const { entries } = await get(`/api/audit?model=${name}`);
  expect(entries.filter(({ action }) => /approved|promoted/.test(action))).toHaveLength(2);

  const { events } = await get(`/api/threads/${runs[0].thread_id}`);
  const begun = (seq: number) => events.findLast((event) => event.seq < seq && (event.node || event.step));
  return events.filter(({ type }) => type === "restarted").map(({ seq }) => begun(seq)?.node ?? begun(seq)?.step);
}

test("a kill just before or after a commit strands no run, loses nothing, and promotes once", TIMEOUT, async () => {
  const server = await mortalServer();
  const cutShortIn = new Set();
  const lastCommit = { ingest: 0, investigate: 0, promote: 0 };
  async function killEachPhaseAt(commit: number, side: string) {
    const [name, before] = [`${side}-${commit}`, server.deaths];
    for (const [phase, go] of Object.entries(PHASES)) {
      const { deaths } = server;
      server.killAtCommit(commit, side);
      await go(server, name);
      if (server.deaths > deaths) lastCommit[phase] = commit;
    }
    server.killAtCommit(-1);
    for (const place of await expectPromotedOnce(server, name)) cutShortIn.add(place);
    return server.deaths - before;
  }

  // The first commits are those of the model, the check and the decision.
  if (!FULL) return expect(await killEachPhaseAt(1, "after")).toBe(3);
  for (let commit = 1; (await killEachPhaseAt(commit, "before")) + (await killEachPhaseAt(commit, "after")); commit++) {
    tell({ commit, kills: server.deaths });
  }
  tell({ kills: server.deaths, lastCommit, cutShortIn: [...cutShortIn] });
  const { events } = await server.get(`/api/threads/${(await server.get("/api/threads")).threads[0].thread_id}`);
  expect([...cutShortIn]).toEqual(expect.arrayContaining(events.flatMap(({ node, step }) => node ?? step ?? [])));
});

test("kills at random moments strand no run, lose nothing, and promote once", TIMEOUT, async () => {
  const server = await mortalServer();
  const random = seededRandom(5);
  /** How long each phase last took when it was left alone. */
  const lasts = { ingest: 500, investigate: 300, promote: 300 };
  let models = 0;
  while (server.deaths < (FULL ? 200 : 2)) {
    const name = `model-${++models}`;
    for (const [phase, go] of Object.entries(PHASES)) {
      const [start, deaths] = [performance.now(), server.deaths];
      const timer = setTimeout(server.kill, random() * lasts[phase]);
      await go(server, name);
      clearTimeout(timer);
      lasts[phase] = server.deaths === deaths ? performance.now() - start : lasts[phase] * 1.2;
    }
    await expectPromotedOnce(server, name);
    tell({ kills: server.deaths, models, lasts });
  }
});
