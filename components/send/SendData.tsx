import Link from "next/link";
import type { ReactNode } from "react";
import { SendCalls } from "@/components/traffic/SendCalls";
import { Panel } from "@/components/ui/Panel";
import { Snippet } from "@/components/ui/Snippet";
import { modelPath } from "@/lib/core/links";
import type { Model } from "@/lib/features/models/queries/models";
import { ReadingFacts } from "./ReadingFacts";
import styles from "./send.module.css";
import { Upload } from "./Upload";

interface Props {
  model: Model;
  /** Where scripts reach this server. */
  origin: string;
  /** The lists of what was sent before. */
  sent: ReactNode;
}

export function SendData({
  model: { name, kind, columns, reference_id, reading, schema },
  origin,
  sent,
}: Props): ReactNode {
  // The apostrophe is the one character that both a path keeps and a shell's single quotes do not.
  const address = `${origin}/api${modelPath(name)}`.replaceAll("'", "%27");
  const curl = (method: string, route: string, file?: string): string =>
    [
      `curl --fail-with-body -X ${method}${file ? ` -T ${file}` : ""}`,
      '-H "Authorization: Bearer $DRIFTPEN_TOKEN"',
      `'${address}/${route}'`,
    ].join(" \\\n  ");

  const reference = (
    <div className={styles.ways}>
      <Upload name={name} kind="reference" />
      <Snippet text={curl("PUT", "reference", "reference.csv")} />
    </div>
  );
  const isTraffic = kind === "traffic";
  if (reference_id === null && !isTraffic) {
    return (
      <Panel title="Upload the reference" description="The rows that later ones are compared with. It comes first.">
        {reference}
      </Panel>
    );
  }
  return (
    <>
      {isTraffic && <SendCalls name={name} origin={origin} />}
      <Panel
        title="Send the next batch"
        description={`${isTraffic ? "A table of calls, with “prompt” and “answer”" : "Newer rows, with the reference's columns"}. They wait until a check.`}
      >
        <div className={styles.ways}>
          <Upload name={name} kind="batch" />
          <div className="stack-tight">
            <Snippet text={`${curl("POST", "batches", "batch.csv")}\n\n${curl("POST", "checks")}`} />
            <p className="hint">
              Set <code>DRIFTPEN_TOKEN</code> to a token with the ingest role, which you can make in{" "}
              <Link href="/settings">Settings</Link>.
            </p>
          </div>
        </div>
      </Panel>
      {columns.id && columns.label && (
        <Panel
          title={isTraffic ? "Send late feedback" : "Send late labels"}
          description={`A table with the columns “${columns.id}” and “${columns.label}”${columns.time ? `, and “${columns.time}” where an id has several rows` : ""}. The windows that they belong to are scored again.`}
        >
          <div className={styles.ways}>
            <Upload name={name} kind="labels" />
            <Snippet text={curl("POST", "labels", "labels.csv")} />
          </div>
        </Panel>
      )}
      {sent}
      {!isTraffic && (
        <Panel
          title="How its files are read"
          description="As the reference was written. This decides whatever a later file leaves open."
        >
          <ReadingFacts reading={reading} schema={schema ?? []} />
        </Panel>
      )}
      <details className="disclosure">
        <summary>Replace the reference</summary>
        <Panel>
          <p className="hint">
            Later windows are compared with the new one, and the old one is kept.
            {!isTraffic && " Before the first batch, it also sets the champion up afresh."}
          </p>
          {reference}
        </Panel>
      </details>
    </>
  );
}
