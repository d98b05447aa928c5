import { modelLink } from "@/lib/core/links";

/** A model's page, or one below it: `modelPath("churn", "checks", 7)`. */
export function modelPath(name: string, ...below: (string | number)[]): string {
  return [modelLink(name), ...below].join("/");
}

export function runPath(threadId: string): string {
  return `/runs/${encodeURIComponent(threadId)}`;
}
