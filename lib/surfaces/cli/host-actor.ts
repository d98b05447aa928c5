import type { Actor } from "@/lib/core/access";

/** Whoever holds the data folder is an admin, under their name on the host. */
export function hostActor(channel: Actor["channel"]): Actor {
  return { name: process.env.SUDO_USER ?? process.env.USER ?? process.env.USERNAME ?? "host", role: "admin", channel };
}
