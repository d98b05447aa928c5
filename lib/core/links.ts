/** A model's page in the dashboard, or one below it: `modelPath("churn", "checks", 7)`. */
export function modelPath(name: string, ...below: (string | number)[]): string {
  // A bracket would end a Markdown link.
  const segment = encodeURIComponent(name).replaceAll("(", "%28").replaceAll(")", "%29");
  return ["/models", segment, ...below].join("/");
}

export function runPath(threadId: string): string {
  return `/runs/${encodeURIComponent(threadId)}`;
}

/** A Markdown link. Its groups are the label and the address. */
export const LINK = /\[([^[\]]*)\]\(([^\s()]*)\)/g;
