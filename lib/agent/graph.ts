import { type BaseCheckpointSaver, type CompiledStateGraph, END, START, StateGraph } from "@langchain/langgraph";
import {
  type AgentKit,
  critique,
  execute,
  gatherEvidence,
  humanGate,
  MAX_ITERATIONS,
  MAX_TOOL_CALLS,
  type Node,
  propose,
  reason,
  tools,
} from "./nodes";
import { AgentState, type State, type Update } from "./state";

export type AgentGraph = CompiledStateGraph<State, Update, string>;

/** Two steps for each tool call and for each critique, and the five nodes that run once. */
export const MAX_STEPS = 2 * (MAX_TOOL_CALLS + MAX_ITERATIONS + 1) + 5;

export function buildGraph(kit: AgentKit, checkpointer: BaseCheckpointSaver<string>): AgentGraph {
  const recorded =
    (node: string, work: Node) =>
    async (state: State): Promise<Update> => {
      await kit.record({ type: "node_started", node });
      const update = await work(kit, state);
      await kit.record({ type: "node_finished", node });
      return update;
    };
  const nodes = { gather_evidence: gatherEvidence, reason, tools, critique, propose, human_gate: humanGate, execute };

  return new StateGraph(AgentState)
    .addNode(Object.fromEntries(Object.entries(nodes).map(([name, work]) => [name, recorded(name, work)])))
    .addEdge(START, "gather_evidence")
    .addEdge("gather_evidence", "reason")
    .addConditionalEdges("reason", afterReason, ["tools", "critique"])
    .addEdge("tools", "reason")
    .addConditionalEdges("critique", afterCritique, ["reason", "propose"])
    .addConditionalEdges("propose", afterPropose, ["human_gate", "execute"])
    .addEdge("human_gate", "execute")
    .addEdge("execute", END)
    .compile({ checkpointer: checkpointer as unknown as BaseCheckpointSaver });
}

/** The compiled graph's nodes, in order. They are the recorder's lanes. */
export function nodesOf(graph: AgentGraph): string[] {
  return Object.keys(graph.nodes).filter((node) => node !== START);
}

function afterReason({ calls }: State): "tools" | "critique" {
  return calls.length > 0 ? "tools" : "critique";
}

function afterCritique({ missing, iteration }: State): "reason" | "propose" {
  return missing.length > 0 && iteration <= MAX_ITERATIONS ? "reason" : "propose";
}

function afterPropose({ proposal }: State): "human_gate" | "execute" {
  return proposal.verdict === "IGNORE" ? "execute" : "human_gate";
}
