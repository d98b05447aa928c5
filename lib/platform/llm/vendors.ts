import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import type { AIMessage, AIMessageChunk, UsageMetadata } from "@langchain/core/messages";
import type { Vendor, VendorConfig } from "./config";
import type { Send } from "./request";

interface Fields {
  model: string;
  apiKey: string;
  temperature?: number;
  maxTokens?: number;
  maxRetries: 0;
}

interface Client {
  url: string;
  keyVariables: string[];
  open(fields: Fields, url: string, signal: AbortSignal): Promise<BaseChatModel>;
}

/** Local servers need no key, but the packages insist on one, and would otherwise look for the vendor's. */
const NO_KEY = "none";

/** Each package is loaded at its first call. */
export const CLIENTS: Record<Vendor, Client> = {
  openai: {
    url: "https://api.openai.com/v1",
    keyVariables: ["OPENAI_API_KEY"],
    async open(fields, baseURL) {
      const { ChatOpenAICompletions } = await import("@langchain/openai");
      return new ChatOpenAICompletions({ ...fields, configuration: { baseURL } });
    },
  },
  anthropic: {
    url: "https://api.anthropic.com",
    keyVariables: ["ANTHROPIC_API_KEY"],
    async open(fields, anthropicApiUrl) {
      const { ChatAnthropic } = await import("@langchain/anthropic");
      // With no timeout of its own, the SDK refuses to wait for a long answer. Ours always comes first.
      return new ChatAnthropic({ ...fields, anthropicApiUrl, clientOptions: { timeout: 3_600_000, authToken: null } });
    },
  },
  gemini: {
    url: "https://generativelanguage.googleapis.com",
    keyVariables: ["GOOGLE_API_KEY", "GEMINI_API_KEY"],
    async open({ maxTokens, ...fields }, baseUrl, signal) {
      const { ChatGoogleGenerativeAI } = await import("@langchain/google-genai");
      const chat = new ChatGoogleGenerativeAI({ ...fields, maxOutputTokens: maxTokens, baseUrl });
      mendGemini((chat as unknown as { client: GeminiClient }).client, signal);
      return chat;
    },
  },
  groq: {
    url: "https://api.groq.com",
    keyVariables: ["GROQ_API_KEY"],
    async open(fields, baseUrl) {
      const { ChatGroq } = await import("@langchain/groq");
      return new ChatGroq({ ...fields, baseUrl, timeout: 3_600_000 });
    },
  },
  ollama: {
    url: "http://127.0.0.1:11434",
    keyVariables: [],
    async open({ maxTokens, apiKey, ...fields }, baseUrl, signal) {
      const { ChatOllama } = await import("@langchain/ollama");
      return new ChatOllama({
        ...fields,
        numPredict: maxTokens,
        baseUrl,
        headers: apiKey === NO_KEY ? undefined : { authorization: `Bearer ${apiKey}` },
        // The package looks at the signal only between chunks, so a silent server would hold the call for ever.
        fetch: (input, init) => fetch(input, { ...init, signal }),
      });
    },
  },
};

interface GeminiClient {
  generateContent(request: unknown, options: { signal: AbortSignal }): Promise<unknown>;
  generateContentStream(request: unknown, options: unknown): Promise<{ response: Promise<unknown> }>;
}

/**
 * The package drops the signal of a call that is not streamed. It also leaves a stream's `response` promise unhandled,
 * so that a broken stream would end the process. The stream itself throws the same error.
 */
function mendGemini(client: GeminiClient, signal: AbortSignal): void {
  const [generate, stream] = [client.generateContent.bind(client), client.generateContentStream.bind(client)];
  client.generateContent = (request) => generate(request, { signal });
  client.generateContentStream = async (request, options) => {
    const result = await stream(request, options);
    result.response.catch(() => {});
    return result;
  };
}

export function sendToVendor({ kind, model, url }: VendorConfig, key: string | undefined): Send {
  return async ({ messages, temperature, maxTokens, tools, onText, signal }) => {
    const fields = { model, apiKey: key ?? NO_KEY, temperature, maxTokens, maxRetries: 0 } as const;
    const chat = await CLIENTS[kind].open(fields, url ?? CLIENTS[kind].url, signal);
    signal.throwIfAborted();
    const runnable = tools?.length && chat.bindTools ? chat.bindTools(tools) : chat;
    if (!onText) return runnable.invoke(messages, { signal });

    let whole: AIMessageChunk | undefined;
    for await (const chunk of await runnable.stream(messages, { signal })) {
      if (chunk.text) onText(chunk.text);
      whole = whole?.concat(chunk) ?? chunk;
    }
    // A stream that is cut off between two events ends with no error.
    if (!whole || !stopReasonOf(whole)) throw new Error("The answer broke off before its end.");
    // Groq's package puts a stream's token counts elsewhere than the others do.
    whole.usage_metadata ??= whole.response_metadata.usage as UsageMetadata | undefined;
    return whole;
  };
}

/** Why the model stopped, under whichever name its package gives that. */
export function stopReasonOf({ response_metadata, additional_kwargs }: AIMessage): unknown {
  const fields: Record<string, unknown> = { ...additional_kwargs, ...response_metadata };
  return fields.finish_reason ?? fields.finishReason ?? fields.stop_reason ?? fields.done_reason ?? fields.done;
}
