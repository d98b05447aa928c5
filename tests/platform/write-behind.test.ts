import { expect, test } from "vitest";
import { audit } from "@/lib/platform/db/audit";
import { auditTrail } from "@/lib/platform/db/schema/audit";
import { writeBehind } from "@/lib/platform/db/write-behind";
import { testContext } from "@/tests/support/context";

const note = (name: string) => (tx) => audit(tx, "model.created", name);
const stored = async (ctx) => (await ctx.db.select().from(auditTrail)).map(({ model_name }) => model_name);

test("changes are stored in order, each with the time at which it was made", async () => {
  const { ctx, advance } = await testContext();
  const writes = writeBehind(ctx);
  await writes.add(note("first"));
  advance(60_000);
  await writes.add(note("second"));
  await writes.flush();
  expect(await stored(ctx)).toEqual(["first", "second"]);
  const [first, second] = await ctx.db.select().from(auditTrail);
  expect(Date.parse(second.at) - Date.parse(first.at)).toBeGreaterThanOrEqual(60_000);
});

test("after a failed commit nothing later is stored, and the maker is told", async () => {
  const { ctx } = await testContext();
  const writes = writeBehind(ctx);
  await writes.add(note("kept"));
  await writes.flush();
  await writes.add(() => Promise.reject(new Error("no room")));
  await writes.add(note("lost"));
  await expect(writes.flush()).rejects.toThrow("no room");
  await expect(writes.add(note("refused"))).rejects.toThrow("no room");
  expect(await stored(ctx)).toEqual(["kept"]);
});
