import { DriftpenError, isDriftpenError } from "@/lib/core/errors";
import { type Client, createClient } from "@/lib/surfaces/library/client";

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/;
const PATIENCE_MS = 10_000;

/** Reaches an agent from the page at `page`, or throws what to do about it. The token lives only in the client. */
export async function connect(address: string, token: string, page: URL): Promise<Client> {
  const agent = URL.canParse(address) ? new URL(address) : null;
  if (!agent || !/^https?:$/.test(agent.protocol)) {
    throw refusal("Give the agent's whole address, beginning with https:// or http://.");
  }
  if (page.protocol === "https:" && agent.protocol === "http:" && !LOOPBACK.test(agent.hostname)) {
    throw refusal(
      "This page came over HTTPS, so the browser blocks its calls to a plain HTTP address (mixed content). " +
        "Put the agent behind HTTPS, or forward its port to localhost.",
    );
  }
  if (!/^[ -~]+$/.test(token)) throw refusal("The token holds a character that no token has. Copy it again.");

  // A browser reports a dead server and a refused origin alike. A call whose answer it hides tells them apart.
  const probe = (mode: RequestMode): Promise<boolean> =>
    fetch(new URL("/api/health", agent), { mode, signal: AbortSignal.timeout(PATIENCE_MS) }).then(
      () => true,
      () => false,
    );
  if (!(await probe("no-cors"))) {
    throw refusal(
      `Nothing answers at ${agent.origin}. Check the address, that the agent is running, ` +
        "and that the browser lets this page reach your local network.",
    );
  }
  if (!(await probe("cors"))) {
    throw refusal(
      `${agent.origin} answers, but does not allow this page. ` +
        `Add ${page.origin} to allowed_origins in the agent's config, and restart it.`,
    );
  }

  const api = createClient({ url: agent.origin, token });
  await api("GET /api/models", { query: { limit: 1 } }).catch((error) => {
    const isWrong = isDriftpenError(error) && error.code === "unauthenticated";
    throw isWrong ? refusal("The agent does not know this token. Use an admin token from its Settings page.") : error;
  });
  return api;
}

function refusal(message: string): DriftpenError {
  return new DriftpenError("unavailable", message);
}
