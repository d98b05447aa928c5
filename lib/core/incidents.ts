/** Which part of the loop failed. Only `ingestion` casts doubt on the rows themselves. */
export const INCIDENT_KINDS = ["ingestion", "investigation", "training", "deployment"] as const;
export type IncidentKind = (typeof INCIDENT_KINDS)[number];

export const SEVERITIES = ["low", "high"] as const;
