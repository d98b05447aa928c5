import { join } from "node:path";
import { type Column, type Frame, takeRows, takeValues } from "@/lib/core/frame";
import type { PrimaryMetric } from "@/lib/core/metrics/performance";
import { completeRows } from "@/lib/core/metrics/rows";
import { chooseClasses, encodeClasses } from "@/lib/core/models/classes";
import type { Labels, Target } from "@/lib/core/target";
import { readFrame } from "@/lib/platform/tables/frames";
import type { ReadOptions } from "@/lib/platform/tables/options";
import { BINARY, REGRESSION } from "./generated-rows";

interface Recipe {
  file: string;
  label: string;
  metric: PrimaryMetric;
  options: ReadOptions;
  /** A numeric label is positive above this. */
  above?: number;
  /** The metric's mean over 40 windows for scikit-learn's HistGradientBoosting, fitted once on the first fifth. */
  never: number;
}

export const PUBLIC_STREAMS: Record<string, Recipe> = {
  electricity: {
    file: "electricity.csv",
    label: "class",
    metric: "accuracy",
    options: { ignore: ["date"], categorical: ["class"] },
    never: 0.732,
  },
  bike_sharing: {
    file: "hour.csv",
    label: "cnt",
    metric: "mae",
    options: {
      ignore: ["instant", "dteday", "season", "yr", "mnth", "casual", "registered"],
      categorical: ["hr", "weekday", "weathersit"],
    },
    never: 77.6,
  },
  gas_sensor: {
    file: "gas_sensor_partial.csv",
    label: "gas",
    metric: "accuracy",
    options: { ignore: ["batch", "concentration"], categorical: ["gas"] },
    never: 0.671,
  },
  air_quality: {
    file: "AirQualityUCI.csv",
    label: "CO(GT)",
    metric: "mae",
    options: { ignore: ["Date", "Time", "NMHC(GT)", "C6H6(GT)", "NOx(GT)", "NO2(GT)"], missing: ["-200", "-200,0"] },
    never: 0.342,
  },
  flights: { file: "flights_every30th.csv", label: "delay", metric: "auc", options: {}, above: 15, never: 0.628 },
  bank_marketing: {
    file: "bank-additional-full.csv",
    label: "y",
    metric: "auc",
    options: { ignore: ["duration", "month"] },
    never: 0.501,
  },
};

export interface PublicStream {
  target: Target;
  metric: PrimaryMetric;
  features: Frame;
  labels: Labels;
}

/** The labelled rows of a stream in the data folder, oldest first. A time column gives its hour and its weekday. */
export async function loadPublicStream(data: string | undefined, name: string): Promise<PublicStream> {
  if (!data) throw new Error("Name the data folder as the first argument.");
  const { file, label, metric, options, above } = PUBLIC_STREAMS[name];
  const { frame, schema } = await readFrame({ path: join(data, name, file), options });
  const isTime = (column: Column): boolean => schema.some(({ name, type }) => name === column.name && type === "time");
  const columns = frame.columns
    .filter((column) => column.name !== label)
    .flatMap((column): Column[] =>
      column.kind === "numeric" && isTime(column)
        ? [
            { ...column, name: "hour", values: column.values.map((time) => new Date(time).getUTCHours()) },
            { ...column, name: "weekday", values: column.values.map((time) => new Date(time).getUTCDay()) },
          ]
        : [column],
    );
  const [target, labels] = encode(frame.columns.filter((column) => column.name === label)[0], above);
  const rows = completeRows([labels]);
  return { target, metric, features: takeRows({ ...frame, columns }, rows), labels: takeValues(labels, rows) };
}

function encode(label: Column, above: number | undefined): [Target, Labels] {
  if (label.kind === "categorical") {
    const target = chooseClasses([label]);
    return [target, encodeClasses(label, target)];
  }
  return above === undefined
    ? [REGRESSION, label.values]
    : [BINARY, label.values.map((value) => Number(value > above))];
}
