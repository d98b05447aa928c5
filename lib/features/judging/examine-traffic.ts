import { listMeasures, UNCOMPARED } from "@/lib/core/traffic/report";
import { prepareReferenceOf } from "@/lib/features/intake/move-reference";
import {
  countRows,
  findReference,
  listFilesOfChecks,
  listLabelFiles,
  type RowFile,
} from "@/lib/features/intake/queries/files";
import { pathsOf } from "@/lib/features/intake/store";
import type { Model } from "@/lib/features/models/queries/models";
import type { Context } from "@/lib/platform/context";
import { dataPath } from "@/lib/platform/files";
import type { Examined, Outline } from "./examine";
import { getCheckReport } from "./queries/checks";
import { watchedIn } from "./queries/traffic";

/** Until the reference has this many calls, each check's join it. So a trial call does not become the standard. */
const LEAST_REFERENCE = 50;

/** As `examine`, for a window of calls. It reads their latest feedback, so the check is then due no rescoring. */
export async function examineTraffic(ctx: Context, model: Model, asked: Outline, files: RowFile[]): Promise<Examined> {
  // A reference that a removal has left too small gives way to the one that grew from it.
  const named = await findReference(ctx, asked.reference_id);
  const isOutgrown = named?.check_ids && named.rows < LEAST_REFERENCE;
  const outline = isOutgrown ? { ...asked, reference_id: model.reference_id } : asked;
  const reference = isOutgrown ? await findReference(ctx, model.reference_id) : named;
  const earlier = await listFilesOfChecks(ctx, model, reference?.check_ids ?? []);
  const rows = { reference: reference?.rows ?? 0, current: outline.rows };
  const report = { rows, columns: [], findings: [], multivariate: null };
  const row = { ...outline, model_id: model.id, rescore_token: 0 };
  const unscored = { performance: null, estimate: null, summarised: null };

  const past = outline.id === undefined ? null : await getCheckReport(ctx, { id: outline.id });
  const isInReference = reference && past?.report.traffic?.is_reference;
  const isGrowing = !reference || (reference.check_ids !== null && reference.rows < LEAST_REFERENCE);
  if (!reference || isInReference || isGrowing) {
    const joins = !isInReference && outline.reference_id === model.reference_id;
    const prepared = joins ? await prepareReferenceOf(ctx, model, [...earlier, ...files]) : undefined;
    const status = "insufficient_data";
    return {
      ...unscored,
      row: { ...row, status, reference_id: null, drift: null },
      report: { ...report, status, traffic: { ...UNCOMPARED, is_reference: true } },
      reference: prepared && { ...prepared, check_ids: reference?.check_ids ?? [] },
    };
  }

  const labelsOf = async (of: RowFile[]): Promise<string[]> => pathsOf(ctx, await listLabelFiles(ctx, model, of));
  const { status, traffic, words } = await ctx.compute("checkCalls", {
    reference: { paths: [dataPath(ctx, reference.path)], rows: 0, label_paths: await labelsOf(earlier) },
    window: { paths: pathsOf(ctx, files), rows: countRows(files), label_paths: await labelsOf(files) },
    ...watchedIn(model),
  });
  for (const { name, topic } of model.settings.share_words ? traffic.measures : []) {
    if (topic) topic.words = words.topics[name];
  }
  const worse = listMeasures(traffic).flatMap(({ name, state }) => (state === "worse" ? name : []));
  const drift = status === "insufficient_data" ? null : new Set(worse).size;
  return { ...unscored, row: { ...row, status, drift }, report: { ...report, status, traffic }, words };
}
