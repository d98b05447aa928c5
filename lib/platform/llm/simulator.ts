import { AIMessage, coerceMessageLikeToMessage } from "@langchain/core/messages";
import { type Release, simulateAnswer } from "@/lib/core/answers/simulator";
import { seededRandom } from "@/lib/core/random";
import type { Send } from "./request";

const random = seededRandom(7);

export function sendToSimulator(release: Release): Send {
  return async ({ messages, onText }) => {
    const prompt = coerceMessageLikeToMessage(messages[messages.length - 1]).text;
    const answer = simulateAnswer(prompt, release, random);
    for (const word of answer.split(/(?<=\s)/)) onText?.(word);
    return new AIMessage(answer);
  };
}
