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
    models: 0,
    kill: () => server.kill(),
    order(where: { commit?: number; side?: string; node?: string }) {
      writeFileSync(`${orderFile}.new`, JSON.stringify(where));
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
}

/** Takes a new model through every phase, each under its order to die. Gives the number of deaths in each. */
async function live(server, fates) {
  const name = `model-${++server.models}`;
  const deaths = {};
  for (const [phase, go] of Object.entries(PHASES)) {
    const before = server.deaths;
    server.order(fates[phase] ?? {});
    await go(server, name);
    deaths[phase] = server.deaths - before;
  }
  server.order({});
  await expectPromotedOnce(server, name);
  return deaths;
}

test("a kill at any node of the graph strands no run, and promotes once", TIMEOUT, async () => {
  const server = await mortalServer();
  const nodes = ["gather_evidence", "reason", "tools", "critique", "propose", "human_gate", "execute"];
  for (const node of FULL ? nodes : ["tools"]) {
    const phase = node === "execute" ? "promote" : "investigate";
    expect(await live(server, { [phase]: { node } }), node).toMatchObject({ [phase]: 1 });
  }
  const { events } = await server.get(`/api/threads/${(await server.get("/api/threads")).threads[0].thread_id}`);
  expect(events[0].lanes.flatMap(({ id, owner }) => (owner === "agent" ? id : []))).toEqual(nodes);
});

test("a kill just before or after a commit loses no batch or decision, and promotes once", TIMEOUT, async () => {
  const server = await mortalServer();
  // The first commit of the last phase is the decision.
  if (!FULL) return expect((await live(server, { promote: { commit: 1, side: "after" } })).promote).toBe(1);
  for (let commit = 1, before = -1; server.deaths > before; commit++) {
    before = server.deaths;
    for (const side of ["before", "after"]) await live(server, { ingest: { commit, side }, promote: { commit, side } });
    tell({ commit, kills: server.deaths });
  }
});

test("kills at random moments strand no run, lose nothing, and promote once", TIMEOUT, async () => {
  const server = await mortalServer();
  const random = seededRandom(5);
  /** How long each phase last took when it was left alone. */
  const lasts = { ingest: 500, investigate: 300, promote: 300 };
  while (server.deaths < (FULL ? 200 : 2)) {
    const name = `model-${++server.models}`;
    for (const [phase, go] of Object.entries(PHASES)) {
      const [start, deaths] = [performance.now(), server.deaths];
      const timer = setTimeout(server.kill, random() * lasts[phase]);
      await go(server, name);
      clearTimeout(timer);
      lasts[phase] = server.deaths === deaths ? performance.now() - start : lasts[phase] * 1.2;
    }
    await expectPromotedOnce(server, name);
    tell({ kills: server.deaths, models: server.models });
  }
});
