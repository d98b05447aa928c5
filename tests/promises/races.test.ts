import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { seededRandom } from "@/lib/core/random";
import { testEnvironment } from "@/tests/support/context";
import { apiClient, finishedThread, serverProcess } from "@/tests/support/server";
import { escalate, PUBLIC_URL, pair, testBotApi } from "@/tests/support/telegram";
import { FULL, TIMEOUT, tell } from "./counts";

const PEOPLE = [
  { name: "ada", id: 11, decision: "approve", status: "approved" },
  { name: "ben", id: 12, decision: "reject", status: "rejected" },
];

test("of approve and reject at once, by any way in, one wins and the other is told who did", TIMEOUT, async () => {
  const bot = await testBotApi();
  const env = testEnvironment({ telegram: bot.settings, public_url: PUBLIC_URL });
  const [{ api }, { api: second }] = await Promise.all([serverProcess(env), serverProcess(env)]);
  bot.proxyTo = api.url;
  const tokens = {};
  for (const { name, id } of PEOPLE) {
    tokens[name] = (await api.post("/api/tokens", { name, role: "approver" })).token;
    await pair(api, bot, id, name);
  }

  // Each way gives null to a caller who is told that they won, and else what they are told.
  async function overHttp(url: string, { name, decision }, thread_id: string) {
    const { status, body } = await apiClient(url, tokens[name]).request("POST", "/api/resume", { thread_id, decision });
    expect([200, 409]).toContain(status);
    return body.error?.message ?? null;
  }
  async function overTelegram(url: string, { id, decision }, thread_id: string) {
    const page = {
      message_id: 1,
      chat: { id },
      buttons: [{ text: decision, callback_data: `${decision}:${thread_id}` }],
    };
    const tap = bot.tapOf(id, page, decision);
    await bot.post(tap, url);
    const answer = bot.answers.get(tap.callback_query.id);
    return answer.startsWith("Too late") ? answer : null;
  }
  const ways = [api.url, second.url].flatMap((url) => [overHttp.bind(null, url), overTelegram.bind(null, url)]);

  const random = seededRandom(5);
  const wins = {};
  for (let race = 0; race < (FULL ? 200 : 16); race++) {
    const thread_id = await escalate(api, `model-${race}`);
    const taken = [ways[race % 4], ways[(race >> 2) % 4]];
    const told = await Promise.all(
      PEOPLE.map((person, i) => sleep(3 * random()).then(() => taken[i](person, thread_id))),
    );

    const winners = PEOPLE.filter((_, i) => told[i] === null);
    expect(winners).toHaveLength(1);
    const [{ name, status }] = winners;
    expect(told.find(Boolean)).toContain(`${status} by ${name}`);
    const { approval, events } = await finishedThread(second, thread_id);
    expect(approval).toMatchObject({ status, decided_by: name });
    expect(events.filter(({ type }) => type === "decided")).toHaveLength(1);
    const win = `${status} by ${approval.channel}`;
    wins[win] = (wins[win] ?? 0) + 1;
  }
  tell(wins);
  expect(bot.breaches).toEqual([]);
});
