/** Which part of the loop failed. Only `ingestion` casts doubt on the rows themselves. */
export const INCIDENT_KINDS = [
  "ingestion",
  /** No rows came by the expected time. */
  "silence",
  /** A database that holds a model's rows cannot be read. */
  "source",
  "check",
  "investigation",
  /** An LLM provider or a probed endpoint does not answer. */
  "provider",
  "training",
  "deployment",
  "notification",
  /** Driftpen itself: an outage, or recurring work that fails. */
  "system",
] as const;
export type IncidentKind = (typeof INCIDENT_KINDS)[number];

/** Only a `high` incident is sent to the channels. */
export const SEVERITIES = ["low", "high"] as const;
