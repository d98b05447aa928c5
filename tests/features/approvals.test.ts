import { expect, test } from "vitest";
import { harmedOwnModel, hostWithCommands, logged } from "@/tests/support/own-model";
import { checkRows, orders } from "@/tests/support/rows";
import { testServer } from "@/tests/support/server";

const alert = (figures = { psi: 0.4 }) => ({ drift_report: { model_name: "churn", ...figures } });

async function serverWithModel() {
  const { api } = await testServer();
  await api.post("/api/models", { name: "churn", task: "classification", columns: {} });
  return api;
}

test("an alert of drift on a model with no rows is escalated, and parks at the gate", async () => {
  const api = await serverWithModel();
  const run = await api.post("/api/diagnose", alert());
  expect(run).toMatchObject({ status: "awaiting_approval", proposal: { verdict: "ESCALATE", action: "acknowledge" } });
  expect(run.proposal.rationale).toContain("PSI 0.4");
  expect((await api.get(`/api/threads/${run.thread_id}`)).next_nodes).toEqual(["human_gate"]);
});

test("an alert whose own figures show no drift pages nobody, and is still stored", async () => {
  const api = await serverWithModel();
  const run = await api.post("/api/diagnose", alert({ psi: 0.01, p_value: 0.6 }));
  expect(run).toMatchObject({ status: "completed", verdict: "IGNORE", decision: "not_required" });
  expect(await api.get("/api/history")).toMatchObject({ runs: [{ thread_id: run.thread_id }], proposals: [] });
});

test("an alert for an unknown model is not found", async () => {
  const { api } = await testServer();
  expect((await api.request("POST", "/api/diagnose", alert())).status).toBe(404);
});

test("repeating the winning decision does nothing, and the opposite one is told who decided", async () => {
  const api = await serverWithModel();
  const { thread_id } = await api.post("/api/diagnose", alert());
  const decide = (decision) => api.request("POST", "/api/resume", { thread_id, decision });

  const first = await decide("approve");
  const thread = await api.get(`/api/threads/${thread_id}`);
  expect(first.body).toMatchObject({ status: "completed", decision: "approve" });
  expect((await decide("approve")).body).toEqual(first.body);
  expect(await decide("reject")).toMatchObject({
    status: 409,
    body: { error: { message: expect.stringContaining("approved by owner") } },
  });
  expect(await api.get(`/api/threads/${thread_id}`)).toEqual(thread);
  expect(thread).toMatchObject({ decided_by: "owner", next_nodes: [] });
});

test("a second alert joins the approval that is already open", async () => {
  const api = await serverWithModel();
  const runs = await Promise.all([api.post("/api/diagnose", alert()), api.post("/api/diagnose", alert())]);
  expect(runs[1].thread_id).toBe(runs[0].thread_id);
  expect((await api.get("/api/approvals?status=pending")).approvals).toHaveLength(1);
});

test("the streams send start, the nodes and done", async () => {
  const api = await serverWithModel();
  const parse = (text) =>
    [...text.matchAll(/event: (\w+)\ndata: (.*)/g)].map(([, name, data]) => [name, JSON.parse(data)]);

  const diagnosis = parse(await api.post("/api/diagnose/stream", alert()));
  expect([...new Set(diagnosis.map(([name]) => name))]).toEqual(["start", "node", "done"]);
  expect(diagnosis[1][1].node).toBe("gather_evidence");

  const resumed = parse(
    await api.post("/api/resume/stream", { thread_id: diagnosis[0][1].thread_id, decision: "reject" }),
  );
  expect([...new Set(resumed.flatMap(([, data]) => data.node ?? []))]).toEqual(["human_gate", "execute"]);
  expect(resumed.at(-1)).toMatchObject(["done", { decision: "reject" }]);
});

test("worse harm during an approved retrain joins it, and asks nobody again", async () => {
  const { env, trainer } = hostWithCommands();
  const { api } = await testServer(env);
  const thread_id = await harmedOwnModel(api);
  trainer.behave("hang");
  await api.post("/api/resume", { thread_id, decision: "approve" });
  const worse = logged(orders(3000, { seed: 3, firstId: 200_000, delay: 12 }));
  expect((await checkRows(api, "delivery", worse)).investigation).toMatchObject({ thread_id, decision: "approve" });
  expect((await api.get("/api/approvals")).approvals).toHaveLength(1);
});
