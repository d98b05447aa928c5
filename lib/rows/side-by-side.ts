// Reads the rows of windows in which several versions ran, so that each can be judged apart.
import { range } from "d3-array";
import { takeValues } from "@/lib/core/frame";
import { type GateSettings, guardedSegments } from "@/lib/core/gate/settings";
import { takePredictions } from "@/lib/core/metrics/rows";
import type { Target } from "@/lib/core/target";
import { type Compared, compareVersion } from "@/lib/core/triage/side-by-side";
import { quoteText } from "@/lib/platform/sql";
import { withConnection } from "@/lib/platform/tables/duckdb";
import { checkWindow } from "@/lib/platform/tables/prepared";
import { withScratch } from "@/lib/platform/tables/scratch";
import type { HistoryPlan, Sides } from "./plan";
import { encodeColumn, loggedPredictions, readRows } from "./read-rows";
import { asId, FILE, ROW, storedRows } from "./select";
import { findSides } from "./versions";

const MOST_COMPARED = 4;
const NOBODY_ELSE: Sides = { live: null, shadows: [], canaries: [], others: [], is_id_unique: true };

/** Compares each version that ran in the plan's last window with the live one, over the windows named. */
export async function compareVersions(
  plan: HistoryPlan & { sides: Sides[] },
  target: Target,
  windowIds: number[],
  gate?: GateSettings,
): Promise<Compared[]> {
  const { version, id, segments: declared = [] } = plan.roles;
  const newest = plan.sides.at(-1);
  const names = newest ? [...newest.canaries, ...newest.shadows].slice(0, MOST_COMPARED) : [];
  if (!version || !newest || names.length === 0) return [];
  const windows = plan.windows.filter(
    (window, index) => windowIds.includes(window.id) && plan.sides[index + 1].live === newest.live,
  );
  const rows = await readRows({
    ...plan,
    reference: { paths: [], stride: 1 },
    windows,
    features: plan.features.filter(({ name }) => gate?.segments?.some(({ column }) => column === name)),
    roles: { ...plan.roles, segments: [...declared, version, ...(id && newest.shadows.length > 0 ? [id] : [])] },
    sides: [NOBODY_ELSE],
    samples_by_id: newest.shadows.length > 0,
  });
  const [labels, predictions] = [encodeColumn(rows.label, target), loggedPredictions(rows, target)];
  const [versions, ids] = rows.segments.splice(declared.length);
  const scoredBy = (name: string | null): number[] => {
    const code = versions.levels.indexOf(name ?? "");
    return range(labels.length).filter(
      (row) => versions.codes[row] === code && Number.isFinite(predictions.predicted[row]),
    );
  };
  const isLabelled = (row: number): boolean => !Number.isNaN(labels[row]);
  const live = scoredBy(newest.live).filter(isLabelled);
  const partOf = (row: number): number => rows.parts.findIndex(({ end }) => row < end);
  const keyOf = (row: number): string => `${ids.codes[row]} ${newest.is_id_unique ? partOf(row) : rows.times?.[row]}`;

  return names.flatMap((name) => {
    const is_shadow = newest.shadows.includes(name);
    const twins = new Map(is_shadow ? scoredBy(name).map((row) => [keyOf(row), row]) : []);
    const ours = is_shadow ? live.filter((row) => twins.has(keyOf(row))) : live;
    const theirs = is_shadow ? ours.map((row) => twins.get(keyOf(row)) ?? row) : scoredBy(name).filter(isLabelled);
    const champion = { labels: takeValues(labels, ours), predictions: takePredictions(predictions, ours) };
    const other = {
      labels: is_shadow ? champion.labels : takeValues(labels, theirs),
      predictions: takePredictions(predictions, theirs),
    };
    const segments = guardedSegments(rows, is_shadow ? ours : [...ours, ...theirs], gate);
    return compareVersion(plan.metric, target, { name, is_shadow, champion, other, segments }, gate?.tolerances) ?? [];
  });
}

type Naming = Pick<HistoryPlan, "roles" | "own_versions" | "other_versions">;

/** Checks a window without its shadows' and canaries' rows, whose repeats and outputs would read as faults and drift. */
export async function checkLiveRows(input: Parameters<typeof checkWindow>[0] & Naming): ReturnType<typeof checkWindow> {
  const { paths, roles } = input;
  const windows = [{ paths, stride: 1 }];
  const [, sides = NOBODY_ELSE] = await findSides({ ...input, reference: { paths: [], stride: 1 }, windows });
  if (!roles.version || sides.live === null) return checkWindow(input);
  const beside = [...sides.shadows, ...sides.canaries];
  const versions = { live: sides.live, beside };
  if (beside.length === 0) return { ...(await checkWindow(input)), versions };
  const live = `SELECT * EXCLUDE (${FILE}, ${ROW}) FROM ${storedRows(paths, [])} WHERE coalesce(${asId(roles.version)} NOT IN (${beside.map(quoteText)}), true)`;
  return withScratch(async (scratch) => {
    const path = scratch();
    await withConnection((connection) => connection.run(`COPY (${live}) TO ${quoteText(path)} (FORMAT parquet)`));
    return { ...(await checkWindow({ ...input, paths: [path] })), versions };
  });
}
