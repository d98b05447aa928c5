// When a person is paged, and what they are told, through a real server.
import { randomNormal } from "d3-random";
import { describe, expect, test, vi } from "vitest";
import { seededRandom } from "@/lib/core/random";
import { DAY } from "@/lib/platform/clock";
import { approve, harmedOwnModel, hostWithCommands, logged } from "../support/own-model";
import { checkRows, DELIVERY, deliveryModel, orders, toCsv } from "../support/rows";
import { finishedThread, testServer } from "../support/server";

vi.setConfig({ testTimeout: 240_000 });

const sigmoid = (odds: number) => 1 / (1 + Math.exp(-odds));
let drawn = 0;

/** A classifier's log, at an accuracy of about 0.83. `flipped` of the labels are the other class, which nothing mends. */
function log(count: number, { flipped = 0, isInverted = false, bias = 0 } = {}) {
  const random = seededRandom(++drawn * 7919);
  const normal = randomNormal.source(random)();
  return Array.from({ length: count }, (_, i) => {
    const [a, b] = [normal().toFixed(2), normal().toFixed(2)];
    const chance = sigmoid(2.6 * Number(a) + Number(b) + bias);
    const y = Number(random() < chance !== random() < flipped);
    return { id: `${drawn}-${i}`, a, b, p: (isInverted ? 1 - chance : chance).toFixed(3), y };
  });
}
const unlabelled = (rows) => rows.map(({ y, ...rest }) => rest);
const labelsOf = (rows) => toCsv(rows.map(({ id, y }) => ({ id, y })));
const batch = (change = {}, rows = 500) => orders(rows, { seed: 2 + ++drawn, firstId: 10_000 * drawn, ...change });

async function classifier(reference, fields = {}, columns = {}) {
  const server = await testServer();
  const { api } = server;
  const model = { name: "m", task: "classification", metric: "accuracy", ...fields };
  await api.post("/api/models", { ...model, columns: { id: "id", label: "y", score: "p", ...columns } });
  await api.put("/api/models/m/reference", toCsv(reference));
  const check = async (rows) => {
    const { check, investigation } = await checkRows(api, "m", rows);
    return { check, ...investigation, ...investigation?.proposal };
  };
  /** Sends labels, and waits until they are counted. */
  const label = async (rows) => {
    await api.post("/api/models/m/labels", labelsOf(rows));
    await api.post("/api/models/m/checks");
  };
  return { ...server, check, label };
}

async function delivery(fields = {}) {
  const { api } = await testServer();
  await deliveryModel(api, fields);
  const check = async (rows) => {
    const { check, investigation } = await checkRows(api, "delivery", rows);
    return { check, ...investigation, ...investigation?.proposal };
  };
  return { api, check };
}

const pages = async (api, query = "") => (await api.get(`/api/approvals${query}`)).approvals;
const reject = (api, { thread_id }) => api.post("/api/resume", { thread_id, decision: "reject" });

describe("at volume", () => {
  test("50,000 rows a day with labels a week late page as soon as harmed labels come", async () => {
    const { api, check, label } = await classifier(log(20_000));
    const days = Array.from({ length: 9 }, (_, day) => log(50_000, { flipped: day < 1 ? 0 : 0.7 }));
    for (const [day, rows] of days.entries()) {
      await check(unlabelled(rows));
      if (day >= 7) await label(days[day - 7]);
      await expect.poll(() => pages(api), { timeout: 60_000 }).toHaveLength(day < 8 ? 0 : 1);
    }
    expect((await pages(api))[0].proposal.rationale).toMatch(/Accuracy is 0\.3[67].* an expected 0\.8[23]/);
  });

  test("at 100,000 rows a day, lasting harm never becomes the expected level, and pages once", async () => {
    const { api, check } = await classifier(log(20_000), { settings: { reference_is_training_set: true } });
    await check(log(100_000));
    const first = await check(log(100_000, { flipped: 0.25 }));
    expect(first.verdict).toBe("ESCALATE");
    await approve(api, first.thread_id);
    for (let day = 0; day < 4; day++) {
      const later = await check(log(100_000, { flipped: 0.25 }));
      expect(later).toMatchObject({
        verdict: "IGNORE",
        rationale: expect.stringMatching(/already.*expected 0\.8[23]/),
      });
    }
    expect((await api.get("/api/models/m")).condition).toBe("harmed");
  });

  test("harm from the very first day is not taken for the expected level", async () => {
    const { check } = await classifier(log(5000), { settings: { reference_is_training_set: true } });
    expect((await check(log(5000, { flipped: 0.25 }))).rationale).toMatch(/got worse.* an expected 0\.8/);
  });

  test("with a time column, ten times the rows a day fill the ledger no faster", async () => {
    const costAt = async (perDay: number) => {
      const dated = (rows, from: number, days: number) =>
        rows.map((row, i) => ({
          ...row,
          at: new Date(Date.UTC(2024, 0, from) + (i * days * DAY) / rows.length).toISOString(),
        }));
      const { api } = await testServer();
      await api.post("/api/models", { ...DELIVERY, columns: { ...DELIVERY.columns, time: "at" } });
      await api.put("/api/models/delivery/reference", toCsv(dated(orders(3000), 1, 15)));
      await checkRows(api, "delivery", dated(batch({ delay: 1 }, 2 * perDay), 16, 2));
      return (await api.get("/api/models/delivery/ledger")).ledger.cost;
    };
    const ratio = (await costAt(2000)) / (await costAt(200));
    expect(ratio).toBeGreaterThan(0.7);
    expect(ratio).toBeLessThan(1.5);
  });
});

describe("an answer", () => {
  test("ends with its problem, and does not mute a later and lesser one", async () => {
    const { api, check } = await classifier(log(2000));
    await reject(api, await check(log(1000, { isInverted: true })));
    for (let window = 0; window < 5; window++) await check(log(1000));
    expect((await api.get("/api/models/m")).condition).toBe("stable");
    expect((await check(log(1000, { flipped: 0.2 }))).status).toBe("awaiting_approval");
  });

  test("to a retrain also stands for the harm, and can be taken back", async () => {
    const { api, check } = await delivery();
    const first = await check(batch({ delay: 2 }, 347));
    expect(first.verdict).toBe("RETRAIN");
    await reject(api, first);
    for (let window = 0; window < 5; window++) await check(batch({ delay: 2 }, 347));
    expect(await pages(api)).toHaveLength(1);

    const again = await api.post(`/api/threads/${first.thread_id}/reopen`);
    expect(again.proposal.verdict).toBe("RETRAIN");
    expect((await api.request("POST", `/api/threads/${first.thread_id}/reopen`)).status).toBe(409);
    expect((await approve(api, again.thread_id)).outcome).toContain("Promoted");
    const { problems } = await api.get("/api/models/delivery/problems");
    expect(problems).toMatchObject([{ topic: "model", closed_at: expect.any(String) }]);
  });

  test("is not given by a cancelled training, or by an approval that has no trainer", async () => {
    const { env, trainer } = hostWithCommands();
    const { api } = await testServer(env);
    trainer.behave("hang");
    const thread_id = await harmedOwnModel(api);
    await api.post("/api/resume", { thread_id, decision: "approve" });
    await trainer.called();
    await api.post(`/api/threads/${thread_id}/cancel`);
    await api.patch("/api/models/delivery", { trainer: null });
    for (let round = 0; round < 2; round++) {
      const { investigation } = await checkRows(api, "delivery", logged(batch({ delay: 2 })));
      expect(investigation.proposal.verdict).toBe("RETRAIN");
      expect((await approve(api, investigation.thread_id)).outcome).toContain("Not retrained");
    }
  });

  test("to a retrain that was rolled back does not mute the harm", async () => {
    const { api, check } = await delivery();
    await approve(api, (await check(batch({ delay: 2 }))).thread_id);
    await api.post("/api/models/delivery/rollback", {});
    expect((await check(batch({ delay: 2 }))).status).toBe("awaiting_approval");
  });
});

describe("an incident", () => {
  const report = (api, fields = {}) =>
    api.post("/api/incidents", { source: "airflow", description: "Minutes are doubled.", ...fields });
  const buggy = (rows) => rows.map((row) => ({ ...row, minutes: row.minutes + 3 * row.distance }));

  test("that is acknowledged and stays open pages again when the error grows tenfold", async () => {
    const { api, check } = await delivery();
    await report(api);
    await approve(api, (await check(batch({ delay: 1 }))).thread_id);
    expect((await check(batch({ delay: 1 }))).verdict).toBe("IGNORE");
    expect((await check(batch({ delay: 10 }))).verdict).toBe("ESCALATE");
  });

  test("keeps its rows out of evidence and training once resolved, until they are released", async () => {
    const { api, check } = await delivery();
    const { id } = await report(api);
    await approve(api, (await check(buggy(batch()))).thread_id);
    await api.post(`/api/incidents/${id}/resolve`);
    const healthy = await check(batch().map(({ minutes, ...rest }) => rest));
    expect(healthy.action ?? null).toBeNull();
    const asked = await api.post("/api/models/delivery/retrain", { note: "Just in case." });
    expect((await approve(api, asked.thread_id)).outcome).toContain("No labelled rows have arrived");

    await api.post(`/api/incidents/${id}/release`);
    const waiting = () => pages(api, "?status=pending");
    await expect.poll(waiting, { timeout: 60_000 }).toMatchObject([{ action: "retrain" }]);
  });

  test("that is reported while a trainer runs stops the promotion", async () => {
    const { env, trainer } = hostWithCommands();
    const { api } = await testServer(env);
    trainer.behave("wait");
    const thread_id = await harmedOwnModel(api);
    await api.post("/api/resume", { thread_id, decision: "approve" });
    await trainer.called();
    await report(api);
    trainer.behave("good");
    expect((await finishedThread(api, thread_id)).outcome).toContain("An incident was reported meanwhile");
  });

  test("that is reported after a proposal withdraws it", async () => {
    const { api, check } = await delivery();
    const { thread_id } = await check(buggy(batch()));
    await check(buggy(batch()));
    await report(api, { model_name: "delivery" });
    const { approval } = await finishedThread(api, thread_id);
    expect(approval).toMatchObject({ status: "superseded", note: expect.stringContaining("incident") });
    expect((await api.request("POST", "/api/resume", { thread_id, decision: "approve" })).status).toBe(409);
  });
});

describe("a waiting question", () => {
  test("is refreshed by each check, and withdrawn once the model is well again", async () => {
    const { api, check } = await delivery();
    const first = await check(batch({ delay: 1 }, 250));
    const second = await check(batch({ delay: 3 }, 250));
    expect(second.thread_id).toBe(first.thread_id);
    expect(Number(second.figures[0].value)).toBeGreaterThan(2 * Number(first.figures[0].value));
    for (let window = 0; window < 4; window++) await check(batch({}, 250));
    expect((await pages(api)).map(({ status, action }) => `${action} ${status}`)).toEqual(["retrain superseded"]);
    expect((await api.get("/api/models/delivery")).condition).toBe("stable");
  });

  test("about a fault names the newest fault", async () => {
    const { check } = await delivery();
    await check(batch().map((row) => ({ ...row, basket: (100 * row.basket).toFixed(0) })));
    const blank = await check(batch().map((row) => ({ ...row, basket: "" })));
    expect(blank.status).toBe("awaiting_approval");
    expect(blank.rationale).not.toContain("100 times");
  });
});

describe("a faulty column", () => {
  const blank = (column, rows) => rows.map((row) => ({ ...row, [column]: "" }));

  test("pages once while it lasts, though it harms the model", async () => {
    const { api, check } = await delivery();
    await approve(api, (await check(blank("distance", batch()))).thread_id);
    for (let window = 0; window < 5; window++) await check(blank("distance", batch()));
    expect(await pages(api)).toHaveLength(1);
  });

  test("does not hide a change in the rule, and is left out of the challenger", async () => {
    const { api, check } = await delivery();
    const faulty = (change) => batch(change).map((row) => ({ ...row, basket: (100 * row.basket).toFixed(0) }));
    await check(faulty({}));
    const harmed = await check(faulty({ delay: 2 }));
    expect((await pages(api, "?status=pending")).map(({ action }) => action)).toEqual(["retrain", "acknowledge"]);
    expect((await approve(api, harmed.thread_id)).outcome).toContain("Promoted");
    const scored = await api.post("/api/models/delivery/predictions", [{ distance: 5, zone: "east" }]);
    expect(scored.predictions[0].prediction).toBeCloseTo(45, -0.7);
  });
});

describe("labels", () => {
  test("that stay skewed for good still page for harm that they prove", async () => {
    const { api, check, label } = await classifier(log(2000));
    for (const flipped of [0, 0.7]) {
      const rows = log(2000, { flipped });
      await check(unlabelled(rows));
      await label(rows.filter(({ b }) => Number(b) < 1.2));
      await expect
        .poll(() => pages(api), { timeout: 60_000 })
        .toMatchObject(flipped ? [{ action: "acknowledge" }] : []);
    }
  });

  test("that come early for one outcome stay provisional, however long they wait, and a fair tenth counts at once", async () => {
    const { api, check, label, advance } = await classifier(log(3000));
    const rows = log(3000, { flipped: 0.3 });
    const { check: window } = await check(unlabelled(rows));
    const stateNow = async () => (await api.get(`/api/models/m/checks/${window.id}`)).labels.state;
    await label(rows.filter(({ y, p }, i) => y === 1 && (Number(p) > 0.5 || i % 4 === 0)));
    advance(30 * DAY);
    await api.post("/api/models/m/checks");
    expect([await stateNow(), await pages(api)]).toEqual(["provisional", []]);
    const asked = await api.post("/api/models/m/retrain");
    expect(asked.proposal.rationale).toMatch(/\d\d% of the newest window's rows have a label\. They are provisional/);
    await reject(api, asked);

    const later = log(3000, { flipped: 0.3 });
    await check(unlabelled(later));
    await label(later.filter((_, i) => i % 10 === 0));
    await expect.poll(() => pages(api, "?status=pending"), { timeout: 60_000 }).toHaveLength(1);
    expect((await pages(api))[0].proposal.rationale).toContain(
      "10% of the window's rows have a label, and they are like",
    );
  });

  test("on flagged rows alone are compared like with like", async () => {
    const { api, check, label, advance } = await classifier(log(20_000, { bias: -6 }), { metric: "average_precision" });
    const week = async (change) => {
      const rows = log(20_000, { bias: -6 });
      await check(unlabelled(rows));
      await label(rows.filter(({ p }) => Number(p) >= 0.5).map(change));
      advance(8 * DAY);
    };
    await week((row) => row);
    await week((row) => row);
    expect(await pages(api)).toEqual([]);
    await week((row, i) => ({ ...row, y: Number(i % 10 === 0) }));
    await expect.poll(() => pages(api), { timeout: 60_000 }).toHaveLength(1);
    expect((await pages(api))[0].proposal.rationale).toMatch(/Precision of the class "1" is 0\.1.*The rest are unseen/);
  });

  test("are final when each row says that its own is due", async () => {
    const due = (rows, days: number) =>
      rows.map((row) => ({ ...row, due: new Date(Date.now() + days * DAY).toISOString() }));
    const fields = { settings: { missing_label: 0 } };
    const { api, check, label, advance } = await classifier(due(log(2000), -1), fields, { label_due: "due" });
    const rows = due(log(1000), 10);
    const { check: window } = await check(unlabelled(rows));
    await label(rows.filter(({ y }) => y === 1));
    const read = () => api.get(`/api/models/m/checks/${window.id}`);
    expect((await read()).labels.state).toBe("provisional");
    advance(11 * DAY);
    await api.post("/api/models/m/checks");
    expect(await read()).toMatchObject({ labels: { state: "complete" }, labelled_rows: 1000 });
    expect((await read()).metric.value).toBeCloseTo(0.83, 1);
  });
});

describe("a page", () => {
  test("is not sent for a gain that the model's own gate would refuse", async () => {
    const gate = { tolerances: { least_gain: 0.9 } };
    const { api } = await testServer();
    const thread_id = await harmedOwnModel(api, { trainer: undefined, settings: { gate } });
    expect((await api.get(`/api/threads/${thread_id}`)).verdict).toBe("ESCALATE");
  });

  test("waits for its price, and a retrain with nothing to gain says that it will probably fail", async () => {
    const { api, check } = await delivery({ settings: { page_price: 5 } });
    await check(batch());
    const hopeless = await api.post("/api/models/delivery/retrain");
    expect(hopeless.proposal.confidence).toBeLessThan(0.5);
    await reject(api, hopeless);
    const run = await check(batch({ delay: 2 }));
    expect(run).toMatchObject({ verdict: "IGNORE", rationale: expect.stringContaining("but the label minutes did") });
    const { ledger } = await api.get("/api/models/delivery/ledger");
    expect(ledger).toMatchObject({ price: 5, is_due: false });
    expect(ledger.cost).toBeGreaterThan(0.1);
  });

  test("gives the same interval as its check", async () => {
    const { check } = await classifier(log(100).map((row) => ({ ...row, y: Number(Number(row.p) >= 0.5) })));
    const run = await check(log(100).map((row) => ({ ...row, b: Number(row.b) + 2, y: Number(Number(row.p) >= 0.5) })));
    expect(run.check.metric.low).toBeCloseTo(0.963, 3);
    expect(run.rationale).toContain("Accuracy is 1.000 (0.963 to 1.000)");
  });
});

test("a model that is all but exact is not retrained for its rounding", async () => {
  const exact = (count: number, from: number) =>
    Array.from({ length: count }, (_, i) => ({
      id: from + i,
      distance: (7 * i) % 13,
      minutes: 15.5 + 4 * ((7 * i) % 13),
    }));
  const { api } = await testServer();
  await api.post("/api/models", { ...DELIVERY, columns: { id: "id", label: "minutes" } });
  await api.put("/api/models/delivery/reference", toCsv(exact(1440, 0)));
  expect((await checkRows(api, "delivery", exact(560, 2000))).investigation).toBeNull();
});
