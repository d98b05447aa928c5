import { DriftpenError } from "./errors";

export const ROLES = ["viewer", "ingest", "approver", "admin"] as const;
export type Role = (typeof ROLES)[number];

export type Permission = "read" | "ingest" | "decide" | "manage";

/** Who is acting, and by which way they came in. */
export interface Actor {
  name: string;
  role: Role;
  channel: "api" | "dashboard" | "telegram" | "mcp" | "cli" | "worker";
}

export const DRIFTPEN_ITSELF: Actor = { name: "driftpen", role: "admin", channel: "worker" };

const GRANTS: Record<Role, Permission[]> = {
  viewer: ["read"],
  ingest: ["ingest"],
  approver: ["read", "decide"],
  admin: ["read", "ingest", "decide", "manage"],
};

export function may(actor: Actor, permission: Permission): boolean {
  return GRANTS[actor.role].includes(permission);
}

export function permit({ actor }: { actor: Actor }, permission: Permission): void {
  if (may(actor, permission)) return;
  const roles = ROLES.filter((role) => GRANTS[role].includes(permission)).join(" or ");
  throw new DriftpenError("forbidden", `This needs the ${roles} role, and ${actor.name} has the ${actor.role} role.`);
}
