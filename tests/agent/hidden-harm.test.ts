// Harm that the overall metric does not show, through a real server.
import { describe, expect, test, vi } from "vitest";
import { DEMAND, demand, FRAUD, payments, TRIPS, trips } from "../support/hidden-harm";
import { checkRows, toCsv } from "../support/rows";
import { finishedThread, testServer } from "../support/server";

vi.setConfig({ testTimeout: 120_000 });

async function watch(model, reference, { columns = {}, ...fields } = {}) {
  const { api } = await testServer();
  await api.post("/api/models", { name: "m", ...model, ...fields, columns: { ...model.columns, ...columns } });
  await api.put("/api/models/m/reference", toCsv(reference));
  const pages = async () => (await api.get("/api/approvals")).approvals.reverse();
  /** Checks some windows, and gives every page so far. */
  const send = async (windows: number, rows: () => object[]) => {
    for (let window = 0; window < windows; window++) await checkRows(api, "m", rows());
    return pages();
  };
  const answer = async ({ thread_id }, decision = "approve") => {
    await api.post("/api/resume", { thread_id, decision });
    return finishedThread(api, thread_id);
  };
  const condition = async () => (await api.get("/api/models/m")).condition;
  return { api, send, answer, condition };
}

const without = (rows, name: string) => rows.map(({ [name]: _, ...rest }) => rest);

describe("segments", () => {
  test.each([
    ["declared", { segments: ["region"] }],
    ["not declared", {}],
  ])("demand that halves in a small region, %s, pages once with its name and then clears", async (_, columns) => {
    const { api, send, answer, condition } = await watch(DEMAND, demand(4000), { columns });
    expect(await send(2, () => demand(800))).toEqual([]);
    const [page, ...others] = await send(3, () => demand(800, { halved: [0] }));
    expect(page.proposal.rationale).toMatch(/MAE where region = r0 is [67]\.\d+, against an expected 1\.\d/);
    await answer(page, "reject");
    expect([others, (await send(3, () => demand(800, { halved: [0] }))).length]).toEqual([[], 1]);
    expect(await condition()).toBe("harmed");

    const { segments } = await api.get("/api/models/m/segments");
    expect(segments.map(({ is_harmed }) => is_harmed)).toEqual([true, ...Array(7).fill(false)]);
    const [one, ...rest] = (await api.get("/api/models/m/segments?column=region&value=r0")).segments;
    expect([one.history.length, rest]).toEqual([8, []]);
    expect(await send(3, () => demand(800))).toHaveLength(1);
    expect(await condition()).toBe("stable");
  });

  test("many that fall together are one problem, and one that falls later is another", async () => {
    const regions = 200;
    const { send, answer } = await watch(DEMAND, demand(20_000, { regions }), { columns: { segments: ["region"] } });
    const halved = [0, 8, 16, 24, 32, 40];
    expect(await send(2, () => demand(4000, { regions }))).toEqual([]);
    await answer((await send(3, () => demand(4000, { regions, halved })))[0], "reject");
    expect(await send(3, () => demand(4000, { regions, halved }))).toHaveLength(1);
    const pages = await send(3, () => demand(4000, { regions, halved: [...halved, 2] }));
    expect(pages.map(({ proposal }) => proposal.rationale.includes("region = r2 "))).toEqual([false, true]);
  });

  test("the built-in champion's segment is caught though it fell from the first window", async () => {
    const model = { ...DEMAND, columns: { id: "id", label: "sold", ignore: ["forecast"], segments: ["region"] } };
    const { send } = await watch(model, demand(4000));
    expect((await send(2, () => demand(800, { halved: [1] })))[0].proposal.rationale).toContain("region = r1");
  });
});

describe("decisions", () => {
  test("a threshold that was reset pages once, with one that fixes it, however long the reference", async () => {
    const { send } = await watch(FRAUD, payments(200_000));
    expect(await send(1, () => payments(3000))).toEqual([]);
    const pages = await send(3, () => payments(3000, { threshold: 0.85 }));
    expect(pages).toHaveLength(1);
    const { rationale } = pages[0].proposal;
    expect(rationale).toMatch(/Recall is 0\.[12]\d+, against an expected 0\.[56].* flags from a score of 0\.8[5-9]/);
    expect(Number(/A threshold of (\S+) would/.exec(rationale)[1])).toBeCloseTo(0.25, 0.5);
  });

  test("it pages before any label has come, and not again when they do", async () => {
    const { api, send, answer } = await watch(FRAUD, payments(20_000));
    const rows = payments(5000, { threshold: 0.8 });
    const [page] = await send(1, () => without(rows, "fraud"));
    expect(page.proposal.rationale).toMatch(/decisions probably got worse.*without labels, recall is/);
    await answer(page);
    await api.post("/api/models/m/labels", toCsv(rows.map(({ id, fraud }) => ({ id, fraud }))));
    expect(await send(1, () => payments(5000, { threshold: 0.8 }))).toHaveLength(1);
  });

  test("large frauds that get through page once, where each row is weighted by its amount", async () => {
    const { send } = await watch(FRAUD, payments(20_000), { columns: { weight: "amount" } });
    expect(await send(2, () => payments(5000))).toEqual([]);
    const pages = await send(3, () => payments(5000, { missed: 120 }));
    expect(pages.map(({ proposal }) => proposal.rationale)).toEqual([
      expect.stringMatching(/Recall is 0\.[12].*weighted by amount/),
    ]);
  });

  test("scores that one half does not suit are not cut there, until a threshold is given", async () => {
    const low = (rows) => rows.map(({ flagged, ...row }) => ({ ...row, score: row.score / 10 }));
    const model = { ...FRAUD, columns: { id: "id", label: "fraud", score: "score" } };
    const recallOf = async (fields) => {
      const { api } = await watch(model, low(payments(10_000)), fields);
      return (await api.get("/api/models/m")).champion.performance.metrics.recall?.value;
    };
    expect(await recallOf({})).toBeUndefined();
    expect(await recallOf({ settings: { threshold: 0.025 } })).toBeCloseTo(0.58, 0.8);
    await expect(recallOf({ metric: "f1" })).rejects.toThrow("settings.threshold");
  });
});

describe("rules", () => {
  test("a broken rule pages once and clears, on all rows or on a segment that nobody declared", async () => {
    const rules = [
      { metric: "wape", above: 0.3, segment: "region=r3" },
      { metric: "bias", below: -50 },
    ];
    const { api, send, answer, condition } = await watch(DEMAND, demand(4000), { settings: { rules } });
    expect(await send(1, () => demand(800))).toEqual([]);
    const [page] = await send(1, () => demand(800, { halved: [3] }));
    expect(page.proposal.rationale).toMatch(/WAPE where region = r3 is \S+, which is above your rule's 0\.3/);
    expect((await api.get("/api/models/m/segments")).rules.map(({ is_broken }) => is_broken)).toEqual([true, false]);
    await answer(page, "reject");
    expect(await send(1, () => demand(800))).toHaveLength(1);
    expect((await api.get("/api/models/m/segments")).rules[0]).toMatchObject({ is_broken: false });
    await send(3, () => demand(800));
    expect(await condition()).toBe("stable");
  });
});

test("a rule counts and stops counting as soon as it is saved, and one that cannot be measured is refused", async () => {
  const { api, send, answer } = await watch(FRAUD, payments(10_000));
  const save = (...rules) => api.patch("/api/models/m", { settings: { rules } });
  await send(1, () => payments(5000));
  await save({ metric: "recall", below: 0.9 });
  await expect.poll(() => send(0, () => [])).toMatchObject([{ status: "pending" }]);
  await answer((await send(0, () => []))[0]);
  await save({ metric: "recall", below: 0.9 }, { metric: "precision", below: 0.9 });
  await expect.poll(() => send(0, () => [])).toHaveLength(2);
  await save();
  expect(await send(0, () => [])).toMatchObject([{ status: "approved" }, { status: "superseded" }]);
  await expect(save({ metric: "mae", above: 1 })).rejects.toThrow("does not suit classification");
  await expect(save({ metric: "recall", below: 1, segment: "north" })).rejects.toThrow("with its column");
  await expect(save({ metric: "recall", below: 1, segment: { zone: "north" } })).rejects.toThrow("`zone`");
});

describe("versions side by side", () => {
  test("a bad shadow pages nobody, and neither its rows nor its outputs count as the champion's", async () => {
    const { api, send } = await watch(TRIPS, trips(3000));
    expect(await send(3, () => trips(1000, { noise: 20, isShadow: true }).reverse())).toEqual([]);
    const [check] = (await api.get("/api/models/m/checks")).checks;
    expect([check.status, check.metric.value]).toEqual(["stable", expect.closeTo(2.4, 0.3)]);
    const { comparisons } = await api.get("/api/models/m/comparisons");
    expect(comparisons).toMatchObject([{ name: "b", is_shadow: true, standing: "worse", rows: 3000 }]);
  });

  test("a shadow that a batch job runs afterwards is one, and its rejection outlasts a night without it", async () => {
    let day = 10;
    const night = (terms) => {
      day++;
      return trips(1000, terms).map((row) => ({ ...row, at: `2026-03-${day}T02:0${row.version === "a" ? 0 : 5}:00Z` }));
    };
    const { send, answer } = await watch(TRIPS, [...night({}), ...night({})], { columns: { time: "at" } });
    const [page] = await send(1, () => night({ noise: 2, isShadow: true }));
    expect(page.proposal.rationale).toContain('The shadow version "b" is clearly better');
    await answer(page, "reject");
    await send(1, () => night({}));
    expect(await send(1, () => night({ noise: 2, isShadow: true }))).toHaveLength(1);
  });

  test("a bad canary brings one proposal to stop it, which is withdrawn when it has stopped", async () => {
    const { send, condition } = await watch(TRIPS, trips(3000));
    expect(await send(2, () => trips(1000, { share: 0.1 }))).toEqual([]);
    const pages = await send(3, () => trips(1000, { name: "c", share: 0.1, noise: 6 }));
    expect(pages).toMatchObject([{ action: "stop_canary", status: "pending" }]);
    expect(pages[0].proposal.rationale).toContain('The canary version "c" is clearly worse');
    expect(await send(1, () => trips(1000))).toMatchObject([{ status: "superseded" }]);
    expect(await condition()).toBe("stable");
  });

  test("a better shadow is proposed, promoted, and goes live only once it serves alone", async () => {
    const { api, send, answer } = await watch(TRIPS, trips(3000));
    const [page] = await send(2, () => trips(1000, { noise: 2, isShadow: true }));
    expect(page).toMatchObject({
      action: "promote",
      proposal: { rationale: expect.stringContaining("Every guard held") },
    });
    await answer(page);
    await send(1, () => trips(1000, { noise: 2, isShadow: true }));
    expect(await api.get("/api/models/m")).toMatchObject({ champion: { label: "b" }, outgoing_version: 1 });
    expect(await send(2, () => trips(1000, { noise: 2, share: 1 }))).toHaveLength(1);
    expect(await api.get("/api/models/m")).toMatchObject({ champion: { version: 2 }, outgoing_version: null });
  });

  test("a registered version's question shows how it did as a shadow", async () => {
    const { api, send } = await watch(TRIPS, trips(3000));
    await send(1, () => trips(1000));
    await api.post("/api/models/m/versions", { label: "b" });
    await expect.poll(() => send(0, () => [])).toHaveLength(1);
    const pages = await send(2, () => trips(1000, { noise: 5, isShadow: true }));
    expect(pages.map(({ proposal }) => proposal.rationale)).toEqual([expect.stringContaining('"b" is clearly worse')]);
  });

  test("a version that was changed by hand is named as the cause", async () => {
    const { send } = await watch(TRIPS, trips(3000));
    await send(1, () => trips(1000));
    const [page] = await send(2, () => trips(1000, { noise: 6, share: 1 }));
    expect(page.proposal.rationale).toContain('the version changed from "a" to "b"');
  });
});

test.each([
  [
    "breaks one region",
    (rows) => rows.map((row) => (row.region === "r0" ? { ...row, forecast: 1 } : row)),
    "region = r0",
  ],
  [
    "is worse everywhere",
    (rows) => rows.map((row) => ({ ...row, forecast: 0.6 * row.forecast })),
    "worse than the one",
  ],
])(
  "a version that is deployed by hand and %s pages, but not while its first labels are awaited",
  async (_, spoil, cause) => {
    const { api, send, answer } = await watch(DEMAND, demand(4000), { columns: { segments: ["region"] } });
    await send(1, () => demand(800));
    // Its rows have drifted too, and the first of them have no labels.
    const dearer = () => demand(800).map((row) => ({ ...row, price: (Number(row.price) + 0.3).toFixed(2) }));
    await answer(await api.post("/api/models/m/versions", { label: "new" }));
    await api.post("/api/models/m/versions/2/live");
    expect(await send(1, () => without(dearer(), "sold"))).toHaveLength(1);
    const [, ...pages] = await send(2, () => spoil(demand(800)));
    expect(pages.map(({ proposal }) => proposal.rationale)).toEqual([expect.stringContaining(cause)]);
  },
);
