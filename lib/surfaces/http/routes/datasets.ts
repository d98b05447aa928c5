import type { Context as Exchange } from "hono";
import { PageQuery } from "@/lib/core/paging";
import { parseInput } from "@/lib/core/parse";
import { reviewCurrentRows } from "@/lib/features/acting/accept-baseline";
import { awaitRework } from "@/lib/features/deciding/rework";
import { addBatch, BatchQuery, IdempotencyKey } from "@/lib/features/intake/add-batch";
import { addLabels } from "@/lib/features/intake/add-labels";
import { bufferBatch, bufferLabels } from "@/lib/features/intake/buffer/accept";
import { discardSetAside, readSetAside } from "@/lib/features/intake/buffer/set-aside";
import { NewColumn, setFeatures, VersionEdit, watchColumn } from "@/lib/features/intake/change-features";
import { ModelPreviewQuery, previewForModel, previewUpload } from "@/lib/features/intake/preview";
import { listColumns } from "@/lib/features/intake/queries/columns";
import { listBatches, listSentLabels } from "@/lib/features/intake/queries/receipts";
import { listKeptReferences } from "@/lib/features/intake/queries/references";
import { recoverRows } from "@/lib/features/intake/recover-rows";
import { removeBatch, replaceBatch } from "@/lib/features/intake/remove-batch";
import { removeLabels, replaceLabels } from "@/lib/features/intake/remove-labels";
import { restoreReference } from "@/lib/features/intake/restore-reference";
import { setReference } from "@/lib/features/intake/set-reference";
import { type Stated, UploadQuery } from "@/lib/features/intake/upload";
import { getModel, type Model } from "@/lib/features/models/queries/models";
import type { Context } from "@/lib/platform/context";
import { idParam, named } from "@/lib/surfaces/http/answers";
import { route, TABLE } from "@/lib/surfaces/http/route";

/** A change's answer, once the history has been worked out again. If that takes long, it says how far it has got. */
async function reworked<Result>(
  ctx: Context,
  name: string,
  change: Promise<Result>,
): Promise<Result & Pick<Model, "progress">> {
  const result = await change;
  await awaitRework(ctx, name);
  return { ...result, progress: (await getModel(ctx, name)).progress };
}

function keyOf(exchange: Exchange): string | undefined {
  return parseInput(IdempotencyKey, exchange.req.header("idempotency-key"), "Idempotency-Key");
}

/** The buffer reads all its uploads alike. */
function statesAnything(stated: Stated): boolean {
  return Object.values(stated).some((value) => value !== undefined);
}

export const datasetRoutes = [
  route({
    method: "PUT",
    path: "/api/models/{name}/reference",
    summary: "Upload the rows that a model's windows are compared with",
    access: "manage",
    query: UploadQuery,
    body: TABLE,
    handle: ({ ctx, params, query, body }) => setReference(ctx, params.name, { ...body, stated: query }),
  }),
  route({
    method: "GET",
    path: "/api/models/{name}/reference/accept",
    summary: "What would stop being watched, and which faults would pass for normal, if the latest rows were accepted",
    access: "read",
    handle: ({ ctx, params }) => reviewCurrentRows(ctx, params.name),
  }),
  route({
    method: "GET",
    path: "/api/models/{name}/references",
    summary: "List the references that a model has had",
    access: "read",
    handle: async ({ ctx, params }) => ({
      references: await listKeptReferences(ctx, await getModel(ctx, params.name)),
    }),
  }),
  route({
    method: "POST",
    path: "/api/models/{name}/references/{id}/restore",
    summary: "Put an earlier reference in force again",
    access: "decide",
    handle: ({ ctx, params }) => reworked(ctx, params.name, restoreReference(ctx, params.name, idParam(params.id))),
  }),
  route({
    method: "GET",
    path: "/api/models/{name}/columns",
    summary: "List a model's columns, with the new ones that are offered for watching",
    access: "read",
    handle: async ({ ctx, params }) => ({ columns: await listColumns(ctx, await getModel(ctx, params.name)) }),
  }),
  route({
    method: "POST",
    path: "/api/models/{name}/columns",
    summary: "Watch a new column. Its first sound windows become its reference",
    access: "manage",
    body: NewColumn,
    handle: ({ ctx, params, body }) =>
      reworked(
        ctx,
        params.name,
        watchColumn(ctx, params.name, body).then(() => body),
      ),
  }),
  route({
    method: "PATCH",
    path: "/api/models/{name}/versions/{version}",
    summary: "Say which columns a version takes. Any other is no fault while it is live",
    access: "manage",
    body: VersionEdit,
    handle: ({ ctx, params, body }) =>
      reworked(ctx, params.name, setFeatures(ctx, params.name, idParam(params.version), body)),
  }),
  route({
    method: "POST",
    path: "/api/models/{name}/batches",
    summary: "Send rows for the next check. A row that comes again counts once, and ?replace=true corrects it",
    access: "ingest",
    query: UploadQuery.extend(BatchQuery.shape),
    body: TABLE,
    handle({ ctx, params, query: { replace, ...stated }, body, exchange }) {
      return addBatch(ctx, params.name, { ...body, stated }, { key: keyOf(exchange), replace });
    },
    handleSmall: async ({ ctx, params, query: { replace: _, ...stated }, body, exchange }) =>
      statesAnything(stated) ? null : bufferBatch(ctx, params.name, body, keyOf(exchange)),
  }),
  route({
    method: "POST",
    path: "/api/models/{name}/labels",
    summary: "Send late labels or corrections, as a table of id and label",
    access: "ingest",
    query: UploadQuery,
    body: TABLE,
    handle: ({ ctx, params, query, body }) => addLabels(ctx, params.name, { ...body, stated: query }),
    handleSmall: async ({ ctx, params, query, body }) =>
      statesAnything(query) ? null : bufferLabels(ctx, params.name, body),
  }),
  route({
    method: "GET",
    path: "/api/models/{name}/batches",
    summary: "List a model's batches",
    access: "read",
    query: PageQuery,
    handle: async ({ ctx, params, query }) =>
      named("batches", listBatches(ctx, await getModel(ctx, params.name), query)),
  }),
  route({
    method: "DELETE",
    path: "/api/models/{name}/batches/{batch_id}",
    summary: "Remove a batch from every window, problem and training set",
    access: "manage",
    handle: ({ ctx, params }) => reworked(ctx, params.name, removeBatch(ctx, params.name, idParam(params.batch_id))),
  }),
  route({
    method: "PUT",
    path: "/api/models/{name}/batches/{batch_id}",
    summary: "Replace a batch by other rows, in the same windows",
    access: "manage",
    query: UploadQuery,
    body: TABLE,
    handle: ({ ctx, params, query, body }) =>
      reworked(ctx, params.name, replaceBatch(ctx, params.name, idParam(params.batch_id), { ...body, stated: query })),
  }),
  route({
    method: "GET",
    path: "/api/models/{name}/set-aside",
    summary: "The rows and labels that were taken and could then not be read, as they were sent",
    access: "manage",
    handle: ({ ctx, params }) => readSetAside(ctx, params.name),
  }),
  route({
    method: "POST",
    path: "/api/models/{name}/set-aside",
    summary: "Read again what was set aside, and store what can now be read",
    access: "manage",
    handle: ({ ctx, params }) => recoverRows(ctx, params.name),
  }),
  route({
    method: "DELETE",
    path: "/api/models/{name}/set-aside",
    summary: "Discard what was set aside",
    access: "manage",
    handle: ({ ctx, params }) => discardSetAside(ctx, params.name),
  }),
  route({
    method: "GET",
    path: "/api/models/{name}/labels",
    summary: "List a model's files of labels",
    access: "read",
    query: PageQuery,
    handle: async ({ ctx, params, query }) =>
      named("label_files", listSentLabels(ctx, await getModel(ctx, params.name), query)),
  }),
  route({
    method: "DELETE",
    path: "/api/models/{name}/labels/{label_file_id}",
    summary: "Remove a file of labels from every window, problem and training set",
    access: "manage",
    handle: ({ ctx, params }) =>
      reworked(ctx, params.name, removeLabels(ctx, params.name, idParam(params.label_file_id))),
  }),
  route({
    method: "PUT",
    path: "/api/models/{name}/labels/{label_file_id}",
    summary: "Replace a file of labels by another",
    access: "manage",
    query: UploadQuery,
    body: TABLE,
    handle: ({ ctx, params, query, body }) =>
      reworked(
        ctx,
        params.name,
        replaceLabels(ctx, params.name, idParam(params.label_file_id), { ...body, stated: query }),
      ),
  }),
  route({
    method: "POST",
    path: "/api/previews",
    summary: "Read a table's columns and first rows, storing nothing",
    access: "manage",
    query: UploadQuery,
    body: TABLE,
    handle: ({ ctx, query, body }) => previewUpload(ctx, { ...body, stated: query }),
  }),
  route({
    method: "POST",
    path: "/api/models/{name}/previews",
    summary: "Read a table as this model would, and say how its columns differ, storing nothing",
    access: "ingest",
    query: ModelPreviewQuery,
    body: TABLE,
    handle: ({ ctx, params, query: { as, ...stated }, body }) =>
      previewForModel(ctx, params.name, { ...body, stated }, as),
  }),
];
