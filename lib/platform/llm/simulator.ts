import { AIMessage, coerceMessageLikeToMessage } from "@langchain/core/messages";
import { simulateAnswer } from "@/lib/core/answers/simulator";
import { seededRandom } from "@/lib/core/random";
import type { LlmRequest } from "./request";

const random = seededRandom(7);

export async function sendToSimulator({ messages, onText }: LlmRequest): Promise<AIMessage> {
  const answer = simulateAnswer(coerceMessageLikeToMessage(messages[messages.length - 1]).text, "second", random);
  for (const word of answer.split(/(?<=\s)/)) onText?.(word);
  return new AIMessage(answer);
}
