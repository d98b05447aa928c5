/** The dashboard's pages, as answers link to them. */
export function modelLink(name: string): string {
  // A bracket would end a Markdown link.
  return `/models/${encodeURIComponent(name).replaceAll("(", "%28").replaceAll(")", "%29")}`;
}

export function runLink(threadId: string): string {
  return `/runs/${threadId}`;
}

/** A Markdown link. Its groups are the label and the address. */
export const LINK = /\[([^[\]]*)\]\(([^\s()]*)\)/g;
