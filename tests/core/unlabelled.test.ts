// Windows whose labels are still to come.
import { expect, test } from "vitest";
import { readSignals, sinceHarmed } from "@/lib/core/triage/signals";
import { trustLabels } from "@/lib/core/triage/trust";

test("a predicted class that is wholly labelled early does not make its window count", () => {
  const labels = Float64Array.from({ length: 200 }, (_, row) => (row < 80 ? 1 : row < 140 ? 0 : Number.NaN));
  const window = {
    target: { task: "classification", classes: ["0", "1"], positive: 1 },
    features: { rows: 200, columns: [] },
    labels,
    predictions: { predicted: labels.map((_, row) => Number(row < 70)), scores: null },
    times: null,
  };
  expect(trustLabels(window, false).state).toBe("selective");
  expect(trustLabels({ ...window, arrivals: labels.map((label) => 1 - label) }, false).state).toBe("provisional");
});

test("an estimated harm outlasts a window with a fault and one that does not show it, but not three", () => {
  const signalAfter = (status: string, ...decisions) =>
    readSignals({
      inputs: { status, check_id: decisions.length + Number(status === "broken"), since: 1, faults: [] },
      labels: { state: "provisional" },
      record: null,
      estimates: decisions.map((decision, index) => ({ check_id: index + 1, decision, vanished_class: null })),
    }).model;
  const fallen = { metric: "recall" };
  expect(signalAfter("drifted", fallen)).toMatchObject({ reason: "estimated_harm" });
  expect([signalAfter("broken", fallen), signalAfter("drifted", fallen, null)]).toEqual([undefined, undefined]);
  expect(signalAfter("drifted", fallen, null, null, null)).toBeNull();
});

test("a fall that only the newest estimate shows is not dated from an older doubt", () => {
  const factsWith = (decision) => ({ inputs: { check_id: 77 }, estimates: [{ check_id: 77, decision }] });
  const fallen = factsWith({ metric: "recall" });
  expect(sinceHarmed(fallen, { since: 52, clear: false })).toBeNull();
  expect(sinceHarmed(fallen, { since: 52, clear: true })).toBe(52);
  expect(sinceHarmed(factsWith(null), { since: 52, clear: false })).toBe(52);
});
