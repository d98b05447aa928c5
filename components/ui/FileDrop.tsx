"use client";

import { type ReactNode, useState } from "react";

interface Props {
  label: string;
  hint?: string;
  disabled?: boolean;
  onFile(file: File): void;
}

/** The browser's own file input covers the whole area, so dropping, clicking and the keyboard all come with it. */
export function FileDrop({ label, hint, disabled, onFile }: Props): ReactNode {
  const [isOver, setIsOver] = useState(false);
  return (
    <label className="file-drop" data-over={isOver || undefined}>
      <input
        type="file"
        disabled={disabled}
        onDragEnter={() => setIsOver(true)}
        onDragLeave={() => setIsOver(false)}
        onDrop={() => setIsOver(false)}
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) onFile(file);
          // Or else the same file, once mended, could not be chosen again.
          target.value = "";
        }}
      />
      <strong>{label}</strong>
      <span className="hint">{hint ?? "Drop a file here, or choose one. CSV, Parquet, JSON Lines or Excel."}</span>
    </label>
  );
}
