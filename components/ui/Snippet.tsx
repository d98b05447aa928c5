"use client";

import { type ReactNode, useRef, useState } from "react";
import { Button } from "./Button";

/** Text to paste elsewhere. */
export function Snippet({ text }: { text: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  const code = useRef<HTMLElement>(null);

  async function copy(): Promise<void> {
    // A page on plain HTTP has no clipboard, and there the selection is the next best thing.
    if (code.current) getSelection()?.selectAllChildren(code.current);
    await navigator.clipboard?.writeText(text).then(() => setCopied(true));
  }

  return (
    <div className="snippet">
      <pre>
        <code ref={code}>{text}</code>
      </pre>
      <Button variant="quiet" size="small" onClick={copy} onBlur={() => setCopied(false)}>
        {copied ? "Copied" : "Copy"}
      </Button>
    </div>
  );
}
