"use client";

import { type KeyboardEvent, type ReactNode, type SubmitEvent, useState } from "react";
import { messagesOf } from "@/components/run/follow";
import { Button } from "@/components/ui/Button";
import { EmptyState } from "@/components/ui/EmptyState";
import { TextArea } from "@/components/ui/Field";
import { ErrorNotice } from "@/components/ui/Notice";
import { Panel } from "@/components/ui/Panel";
import { useApi } from "@/components/ui/use-api";
import { counted } from "@/lib/core/words";
import type { ChatTurn } from "@/lib/features/chat/queries";
import type { Client } from "@/lib/surfaces/library/client";
import styles from "./llm.module.css";

interface Props {
  name: string;
  /** Oldest first. */
  turns: ChatTurn[];
  /** The prompts of the questionnaire. */
  probes: string[];
}

/** The turn that is being streamed. It has an id once it is stored, and shows until the page has caught up. */
type LiveTurn = Pick<ChatTurn, "message" | "reply"> & { id?: number };

export function Chat({ name, turns, probes }: Props): ReactNode {
  const sending = useApi();
  const { run, pending, error } = useApi();
  const [message, setMessage] = useState("");
  const [live, setLive] = useState<LiveTurn | null>(null);
  const isLive = live !== null && sending.pending && !turns.some(({ id }) => id === live.id);

  async function converse(api: Client): Promise<ChatTurn> {
    let reply = "";
    for await (const { event, data } of messagesOf(
      await api("POST /api/models/{name}/chat", { name, body: { message } }),
    )) {
      const body = JSON.parse(data);
      if (event === "done") return body;
      if (event === "error") throw new Error(body.error.message);
      reply += body.text;
      setLive({ message, reply });
    }
    throw new Error("The reply broke off.");
  }

  async function send(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (sending.pending) return;
    setLive({ message, reply: "" });
    setMessage("");
    const turn = await sending.run(converse);
    setLive(turn ?? null);
    if (!turn) setMessage((typed) => typed || message);
  }

  function sendOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  }

  const clear = (): unknown =>
    confirm("Delete this conversation?") && run((api) => api("DELETE /api/models/{name}/chat", { name }));
  const keep = (prompt: string): unknown =>
    run((api) => api("POST /api/models/{name}/questions", { name, body: { prompt } }));

  return (
    <Panel
      title="Chat"
      description="With the model's own system prompt and settings. A probe is asked alone, without the turns before it."
      actions={
        turns.length > 0 && (
          <Button size="small" variant="quiet" onClick={clear}>
            Clear
          </Button>
        )
      }
    >
      {turns.length === 0 && !isLive && <EmptyState title="Nothing said yet" />}
      <div className="stack" role="log" aria-label="Conversation">
        {turns.map((turn) => (
          <Turn key={turn.id} {...turn}>
            <Button
              size="small"
              variant="quiet"
              disabled={pending || probes.includes(turn.message)}
              onClick={() => keep(turn.message)}
            >
              {probes.includes(turn.message) ? "In the questionnaire" : "Use as a probe"}
            </Button>
            {turn.output_tokens > 0 && (
              <span className="hint">{counted(turn.input_tokens + turn.output_tokens, "token")}</span>
            )}
          </Turn>
        ))}
        {isLive && <Turn {...live} />}
      </div>
      <ErrorNotice error={sending.error ?? error} />
      <form className="stack-tight" onSubmit={send}>
        <TextArea
          label="Message"
          required
          rows={2}
          value={message}
          onChange={({ target }) => setMessage(target.value)}
          onKeyDown={sendOnEnter}
        />
        <div className="row">
          <Button type="submit" variant="primary" pending={sending.pending}>
            Send
          </Button>
        </div>
      </form>
    </Panel>
  );
}

function Turn({ message, reply, children }: LiveTurn & { children?: ReactNode }): ReactNode {
  return (
    <div className={styles.turn}>
      <p className={styles.message}>{message}</p>
      <p className={styles.reply}>{reply || "…"}</p>
      <div className="row">{children}</div>
    </div>
  );
}
