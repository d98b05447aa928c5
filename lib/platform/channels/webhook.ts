import { createHmac, randomUUID } from "node:crypto";
import { DriftpenError } from "@/lib/core/errors";
import { SECOND } from "@/lib/platform/clock";
import { Postponed } from "@/lib/platform/jobs/postponed";
import { layOut, type Message } from "./message";
import type { WebhookSettings } from "./settings";

const TIMEOUT_MS = 15 * SECOND;
const SLACK_ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/**
 * Posts a message once. `id` stays the same across retries, so that the receiver can drop a repeat. Needs no database.
 * No error quotes the address, which for Slack is itself the secret.
 */
export async function sendWebhook(hook: WebhookSettings, message: Message, id: string = randomUUID()): Promise<void> {
  const body = JSON.stringify(hook.format === "slack" ? slackForm(message) : { id, ...message });
  const response = await fetch(hook.url, {
    method: "POST",
    headers: { "content-type": "application/json", "driftpen-id": id, ...signatureOf(hook, body) },
    body,
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch((error: Error & { cause?: { code?: string } }) => {
    throw new DriftpenError("unavailable", `The webhook did not answer (${error.cause?.code ?? error.name}).`);
  });
  await response.body?.cancel();
  if (response.ok) return;

  const refusal = `The webhook answered ${response.status}.`;
  const pauseSeconds = Number(response.headers.get("retry-after"));
  if (response.status === 429 && pauseSeconds > 0) throw new Postponed(pauseSeconds * SECOND, refusal);
  const mayPass = response.status >= 500 || response.status === 408 || response.status === 429;
  throw new DriftpenError(mayPass ? "unavailable" : "forbidden", refusal);
}

function signatureOf({ secret }: WebhookSettings, body: string): Record<string, string> {
  if (!secret) return {};
  const timestamp = String(Math.floor(Date.now() / SECOND));
  const signature = createHmac("sha256", secret).update(`${timestamp}.${body}`).digest("hex");
  return { "driftpen-timestamp": timestamp, "driftpen-signature": `sha256=${signature}` };
}

/** Slack reads `<!channel>` and `<address|label>` even where its other markup is off. */
function slackForm(message: Message): { text: string; mrkdwn: false } {
  const { title, body } = layOut(message);
  return { text: `${title}\n${body}`.replace(/[&<>]/g, (character) => SLACK_ESCAPES[character]), mrkdwn: false };
}
