import { expect, test } from "vitest";
import { approve, harmedOwnModel, hostWithCommands, stagesOf } from "@/tests/support/own-model";
import { allEnded } from "@/tests/support/processes";
import { finishedThread, serverProcess } from "@/tests/support/server";

test("a server that is killed at the gate, in training and in deployment leaves no orphan, and promotes once", async () => {
  const { env, trainer, hook } = hostWithCommands();
  let server = await serverProcess(env);
  const thread_id = await harmedOwnModel(server.api, { deploy_hook: "mine" });
  trainer.behave("hang");
  hook.behave("hang");

  await server.kill();
  server = await serverProcess(env);
  expect((await server.api.get(`/api/threads/${thread_id}`)).next_nodes).toEqual(["human_gate"]);
  await server.api.post("/api/resume", { thread_id, decision: "approve" });

  for (const command of [trainer, hook]) {
    const { pids } = await command.called();
    await server.kill();
    await allEnded(pids);
    command.behave("good");
    server = await serverProcess(env);
  }

  const { api } = server;
  expect((await finishedThread(api, thread_id)).outcome).toBe("Promoted version 2, which is now live.");
  await approve(api, thread_id);
  expect(await stagesOf(api)).toEqual(["retired", "champion"]);
  expect((await api.get("/api/incidents?model=delivery")).incidents).toEqual([]);
  expect(trainer.calls()).toHaveLength(2);
  expect(hook.calls().map(({ input }) => input)).toEqual([hook.calls()[0].input, hook.calls()[0].input]);
});
