import type { Engine } from "@/lib/platform/sources/settings";

export const ENGINE_LABELS: Record<Engine, string> = { postgres: "PostgreSQL", trino: "Trino" };
