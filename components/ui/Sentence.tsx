import type { ReactNode } from "react";

/** A message that was written for a terminal too, with what it puts in `backticks` set as code. */
export function Sentence({ children }: { children: string }): ReactNode {
  return children.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}
