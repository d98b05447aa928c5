import * as fc from "fast-check";
import { expect, test } from "vitest";
import { headline } from "@/components/home/headline";
import { CONDITIONS, conditionOf } from "@/lib/core/models/condition";
import { DAY } from "@/lib/platform/clock";

const NOW = new Date("2026-03-31T00:00:00Z");

function conditionWith({ daysAgo = [0], ...facts } = {}) {
  const check_times = daysAgo.map((days) => new Date(NOW.getTime() - days * DAY).toISOString());
  return conditionOf({ state: "active", status: "stable", is_of_last_check: true, check_times, ...facts }, NOW);
}

test("a model with no check is unchecked, and never stable", () => {
  expect(conditionWith({ daysAgo: [], status: null })).toBe("unchecked");
});

test("a model goes stale by its own rhythm", () => {
  expect(conditionWith({ daysAgo: [5, 4, 3] })).toBe("stale");
  expect(conditionWith({ daysAgo: [22, 15, 8] })).toBe("stable");
  expect(conditionWith({ daysAgo: [29, 22, 15] })).toBe("stale");
  expect(conditionWith({ daysAgo: [3] })).toBe("stale");
  expect(conditionWith({ silent: true })).toBe("stale");
});

test("drift is harmless only when the latest check's own investigation found so", () => {
  expect(conditionWith({ status: "drifted", verdict: "IGNORE" })).toBe("harmless");
  expect(conditionWith({ status: "drifted", verdict: "IGNORE", confidence: 0.15 })).toBe("drifted");
  expect(conditionWith({ status: "drifted", verdict: "IGNORE", is_of_last_check: false })).toBe("drifted");
});

test("a harmed model with stable inputs stays harmed until it has a new champion", () => {
  expect(conditionWith({ verdict: "RETRAIN", awaits_approval: true })).toBe("awaiting_approval");
  expect(conditionWith({ verdict: "RETRAIN" })).toBe("harmed");
  expect(conditionWith({ verdict: "RETRAIN", has_new_champion: true })).toBe("new_champion");
});

test("a problem that was answered, and is no longer asked about, does not pass for health", () => {
  const after = (proposal, approval = null) => conditionWith({ ...proposal, approval });
  expect(after({ verdict: "IGNORE", concern: "harm" })).toBe("harmed");
  expect(after({ verdict: "IGNORE", concern: "drift" })).toBe("escalated");
  expect(after({ verdict: "ESCALATE", action: "acknowledge" }, "approved")).toBe("escalated");
  expect(after({ verdict: "ESCALATE", action: "accept_baseline" }, "rejected")).toBe("escalated");
  expect(after({ verdict: "ESCALATE", action: "accept_baseline" }, "approved")).toBe("new_baseline");
});

test("a weekly schedule that is being kept is not stale between its runs", () => {
  expect(conditionWith({ daysAgo: [5], schedule: "kept" })).toBe("stable");
  expect(conditionWith({ daysAgo: [5], schedule: "kept", silent: true })).toBe("stale");
  expect(conditionWith({ schedule: "late" })).toBe("stale");
});

test("whatever else is so, a model is well only when active, heard from, reached, judged and serving its champion", async () => {
  // Mostly the first, or hardly any draw would be well.
  const mostly = (usual, ...others) => fc.constantFrom(usual, usual, usual, ...others);
  const facts = fc.record({
    state: mostly("active", "paused", "archived"),
    awaits_approval: mostly(false, true),
    unreachable: mostly(false, true),
    silent: mostly(false, true),
    schedule: mostly("kept", null, "late", "failed"),
    deployment: mostly(null, "failed", "unconfirmed"),
    status: mostly("stable", "drifted", "broken", "insufficient_data", null),
    run_status: mostly("completed", null, "running", "failed"),
    verdict: mostly("IGNORE", null, "RETRAIN", "ESCALATE"),
    has_new_champion: mostly(false, true),
    has_new_reference: mostly(false, true),
  });
  const drawn = (await fc.sample(facts, { seed: 1, numRuns: 5000 })).map((each) => ({
    ...each,
    is: conditionWith(each),
  }));
  const well = drawn.filter(({ is }) => CONDITIONS[is].outlook === "well");
  expect(well.length).toBeGreaterThan(20);
  for (const each of well) {
    expect(each).toMatchObject({ state: "active", unreachable: false, silent: false, deployment: null });
    expect(["stable", "drifted"]).toContain(each.status);
    expect(["kept", null]).toContain(each.schedule);
  }
  expect(drawn.filter(({ state, is }) => state !== "active" && is !== state)).toEqual([]);
});

test("home says that all is well only of models that were seen to be", () => {
  const well = Object.keys(CONDITIONS).filter(
    (condition) => headline({ stable: 1, [condition]: 1 }, false).title === "All is well",
  );
  expect(well).toEqual(["harmless", "stable"]);
  expect(headline({ stable: 1 }, true).title).toBe("An incident is open");
  expect(headline({ stable: 1, insufficient_data: 1 }, false).title).toBe("1 model needs a look");
  expect(headline({ stable: 1, paused: 1 }, false).detail).toBe("2 models: 1 doing well, 1 paused.");
});
