// Lends a model to Driftpen over MCP sampling. The first run makes its baseline, and each later one checks it.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import OpenAI from "openai";

const { DRIFTPEN_URL = "http://127.0.0.1:3000", DRIFTPEN_TOKEN, LLM_MODEL } = process.env;
const [model, model_capabilities = "general questions"] = process.argv.slice(2);
if (!model || !DRIFTPEN_TOKEN || !LLM_MODEL) {
  console.error("Usage: DRIFTPEN_TOKEN=... LLM_MODEL=... node client.mjs NAME [CAPABILITIES]");
  process.exit(2);
}

// Reads OPENAI_API_KEY and OPENAI_BASE_URL, so any compatible server will do.
const llm = new OpenAI();

const client = new Client(
  { name: "model-lender", version: "1.0.0" },
  { capabilities: { sampling: {} }, versionNegotiation: { mode: "auto" } },
);

client.setRequestHandler("sampling/createMessage", async ({ params }) => {
  const system = params.systemPrompt ? [{ role: "system", content: params.systemPrompt }] : [];
  const reply = await llm.chat.completions.create({
    model: LLM_MODEL,
    messages: [...system, ...params.messages.map(({ role, content }) => ({ role, content: content.text }))],
    temperature: params.temperature,
    max_tokens: params.maxTokens,
  });
  const text = reply.choices[0].message.content ?? "";
  return { role: "assistant", model: reply.model, content: { type: "text", text } };
});

async function callTool(name, args) {
  const result = await client.callTool({ name, arguments: args }, { timeout: 30 * 60_000 });
  if (result.isError) throw new Error(result.content[0].text);
  return result.structuredContent;
}

const requestInit = { headers: { authorization: `Bearer ${DRIFTPEN_TOKEN}` } };
await client.connect(new StreamableHTTPClientTransport(new URL("/api/mcp", DRIFTPEN_URL), { requestInit }));
try {
  const baseline = await callTool("run_initial_diagnostics", { model, model_capabilities });
  const { summary, status } = baseline.created ? baseline : await callTool("check_drift", { model });
  console.log(summary);
  process.exitCode = { drifted: 1, insufficient_data: 3 }[status];
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
} finally {
  await client.close();
}
