import { sum } from "d3-array";
import { CONDITIONS, type Condition, type ConditionCounts, type Outlook } from "@/lib/core/models/condition";
import { counted } from "@/lib/core/words";

/** Answers "what needs me?". It says that all is well only when every model has been seen to be. */
export function headline(counts: ConditionCounts, hasOpenIncident: boolean): { title: string; detail: string } {
  const count = (outlook: Outlook): number =>
    sum(Object.entries(counts), ([each, models]) => (CONDITIONS[each as Condition].outlook === outlook ? models : 0));
  const size = sum(Object.values(counts));
  const [waiting, troubled, well] = [count("waiting"), count("troubled"), count("well")];

  const parts = Object.entries({
    "waiting for a decision": waiting,
    "in need of a look": troubled,
    "being worked on": count("busy"),
    "not judged yet": count("unjudged"),
    "doing well": well,
    paused: count("resting"),
  }).flatMap(([state, models]) => (models > 0 ? `${models} ${state}` : []));
  const detail = `${counted(size, "model")}: ${parts.join(", ")}.`;

  if (waiting > 0) return { title: `${counted(waiting, "decision is", "decisions are")} waiting for you`, detail };
  if (troubled > 0) return { title: `${counted(troubled, "model needs", "models need")} a look`, detail };
  if (hasOpenIncident) return { title: "An incident is open", detail };
  return { title: well === size ? "All is well" : "Nothing to decide", detail };
}
