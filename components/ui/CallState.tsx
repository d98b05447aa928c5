import type { ReactNode } from "react";
import { ErrorNotice } from "./Notice";
import { Progress } from "./Progress";
import type { ApiCall } from "./use-api";

/** How a long call is going: its upload, then `doing`, and its error if it ends in one. */
export function CallState({ call: { pending, sent, error }, doing }: { call: ApiCall; doing: string }): ReactNode {
  if (!pending) return <ErrorNotice error={error} />;
  return <Progress label={sent === undefined ? `${doing}…` : "Uploading…"} share={sent} />;
}
