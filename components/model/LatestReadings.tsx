import type { ReactNode } from "react";
import { driftAxis, formatDrift } from "@/components/charts/drift-scale";
import { NO_VALUE } from "@/components/ui/format";
import { type Reading, Readings } from "@/components/ui/Readings";
import { Time } from "@/components/ui/Time";
import { formatMetric, METRIC_LABELS } from "@/lib/core/metrics/catalogue";
import { counted } from "@/lib/core/words";
import type { TimelineEntry } from "@/lib/features/judging/queries/timeline";
import type { Model } from "@/lib/features/models/queries/models";

/** `windows` run from the newest, and there is at least one. */
export function LatestReadings({ model, windows }: { model: Model; windows: TimelineEntry[] }): ReactNode {
  const [last] = windows;
  const readings = [
    model.metric && metricReading(model.metric, windows, model.champion_version),
    {
      label: driftAxis(model).label,
      value: formatDrift(driftAxis(model), last.drift),
      note: model.kind === "tabular" && `${counted(last.drifted_columns, "column")} drifted`,
    },
    model.champion_version !== null && {
      label: "Champion",
      value: `v${model.champion_version}`,
      note: model.outgoing_version !== null && `v${model.outgoing_version} is still live`,
    },
    {
      label: "Last check",
      value: <Time at={last.created_at} />,
      note: counted(last.rows, { tabular: "row", llm: "answer", traffic: "call" }[model.kind]),
    },
  ];
  return <Readings readings={readings.filter((reading) => !!reading)} />;
}

function metricReading(
  metric: NonNullable<Model["metric"]>,
  windows: TimelineEntry[],
  champion: number | null,
): Reading {
  const label = METRIC_LABELS[metric];
  // The first labels to come are often one-sided, so their figure is shown only while there is no other.
  const settled = windows.findIndex((window) => window.metric && !window.provisional);
  const age = settled >= 0 ? settled : windows.findIndex((window) => window.metric);
  const { metric: measured, bar, provisional, champion_version } = windows[Math.max(age, 0)];
  if (!measured) return { label, value: NO_VALUE, note: "Awaits labels" };
  const notes = [
    champion_version !== champion && `under v${champion_version}`,
    bar !== null && `against an expected ${formatMetric(metric, bar)}`,
    provisional && "provisional",
    age > 0 && `${counted(age, "window")} ago`,
  ];
  return { label, value: formatMetric(metric, measured.value), note: notes.filter(Boolean).join(", ") };
}
