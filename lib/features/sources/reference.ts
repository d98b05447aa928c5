import { permit } from "@/lib/core/access";
import { DriftpenError } from "@/lib/core/errors";
import type { ReferenceInput } from "@/lib/core/sources/inputs";
import { referenceOptionsOf, setReference } from "@/lib/features/datasets/set-reference";
import { getTabularModel } from "@/lib/features/datasets/store";
import type { ModelWithVersions } from "@/lib/features/models/queries";
import type { Context } from "@/lib/platform/context";
import { withSource } from "@/lib/platform/sources/open";
import { select } from "@/lib/platform/sources/select";
import { withScratch } from "@/lib/platform/tables/scratch";

/** As an upload of those rows would. */
export async function setReferenceFromSource(
  ctx: Context,
  name: string,
  input: ReferenceInput,
  signal?: AbortSignal,
): Promise<ModelWithVersions> {
  permit(ctx, "manage");
  const model = await getTabularModel(ctx, name);
  const { time = model.columns.time } = input;
  if (time === undefined && (input.since || input.until)) {
    throw new DriftpenError("invalid_input", "Give `time`: the column that `since` and `until` apply to.");
  }
  const { fetchTable } = await import("@/lib/platform/sources/fetch");
  const reading = {
    id: model.columns.id,
    options: { ...(await referenceOptionsOf(ctx, model)), ignore: model.columns.ignore },
  };
  return withScratch(async (scratch) => {
    const path = scratch();
    const summary = await withSource(
      ctx.config,
      input.source,
      async (database) => fetchTable(await select(database, { ...input, time }), path, reading),
      signal,
    );
    return setReference(ctx, name, { path, summary });
  });
}
