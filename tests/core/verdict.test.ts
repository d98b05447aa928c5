import { expect, test } from "vitest";
import { decide } from "@/lib/core/triage/verdict";

const estimate = (value: number) => ({ value, low: value - 0.02, high: value + 0.02 });
const shortfall = (share: number) => ({
  rows: 500,
  now: estimate(0.8 - 0.2 * share),
  expected: 0.8,
  share,
  z: 10 * share,
});
const trial = (outcome: string) => ({
  metric: "accuracy",
  outcome,
  against: "champion",
  before: 0.8,
  after: 0.85,
  gain: estimate(0.05),
  train_rows: 2000,
  holdout_rows: 500,
});

function proposalOn({ inputs = {}, performance = {}, ...rest }) {
  const rows = { reference: 5000, current: 500 };
  return decide({
    inputs: { status: "drifted", since: 1, rows, findings: [], drifted: [], ...inputs },
    performance: { metric: "accuracy", recent: shortfall(0), latest_is_labelled: true, windows: [], ...performance },
    incidents: [],
    earlier: [],
    trial: trial("helps"),
    explanation: null,
    ...rest,
  }).proposal;
}

const answered = ({ action, concern }, approval: string) => [{ check_id: 1, action, concern, approval, note: null }];

test("under drift, a sure gain retrains a model at its bar only if it was retrained before, and is asked once", () => {
  expect(proposalOn({}).verdict).toBe("IGNORE");
  const performance = { doubt: "retrained" };
  expect(proposalOn({ performance, trial: trial("promising") }).verdict).toBe("IGNORE");
  const asked = proposalOn({ performance });
  expect(asked.verdict).toBe("RETRAIN");
  expect(proposalOn({ performance, earlier: answered(asked, "rejected") }).verdict).toBe("IGNORE");
});

test.each([
  [1, 2, "IGNORE"],
  [3, 0.6, "ESCALATE"],
  [1, 6, "ESCALATE"],
])("unmended harm of %i windows at %d times the usual loss over the bar is %s", (windows, share, verdict) => {
  const harm = { ...shortfall(share), windows, damage: windows * share, clear: true, episode: 1, lost_class: null };
  expect(proposalOn({ performance: { harm }, trial: trial("no_gain") }).verdict).toBe(verdict);
});

test("a lasting fault is asked about once, unless a column breaks in a new way", () => {
  const broken = (kind: string, column: string) => ({
    status: "broken",
    lasting: true,
    findings: [{ kind, column, severity: "broken", message: "" }],
  });
  const earlier = answered(proposalOn({ inputs: broken("unit_change", "a") }), "approved");
  expect(proposalOn({ inputs: broken("swapped_columns", "b"), earlier }).verdict).toBe("IGNORE");
  expect(proposalOn({ inputs: broken("null_spike", "b"), earlier }).action).toBe("acknowledge");
});

test("once told that retraining does not mend a harm, a person hears only of a gain that does, or is beyond doubt", () => {
  const verdictAfterAnswer = (before: number, gain: object) => {
    const performance = {
      harm: { ...shortfall(1), windows: 3, damage: 3, clear: true, episode: 1, lost_class: null },
    };
    const told = proposalOn({ performance, trial: trial("no_gain") });
    const later = { ...trial("helps"), before, gain };
    expect(proposalOn({ performance, trial: later }).verdict).toBe("RETRAIN");
    return proposalOn({ performance, trial: later, earlier: answered(told, "approved") }).verdict;
  };
  expect(verdictAfterAnswer(0.6, estimate(0.03))).toBe("IGNORE");
  expect(verdictAfterAnswer(0.74, estimate(0.03))).toBe("RETRAIN");
  expect(verdictAfterAnswer(0.6, estimate(0.06))).toBe("RETRAIN");
});
