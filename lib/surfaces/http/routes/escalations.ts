import { PageQuery } from "@/lib/core/paging";
import { SnoozeInput, snoozeModel, wakeModel } from "@/lib/features/deciding/approvals/snooze";
import { awaitRun } from "@/lib/features/deciding/investigations/follow";
import { listComparedVersions, readParts, SegmentQuery } from "@/lib/features/deciding/queries/parts";
import { listProblems, readLedger } from "@/lib/features/deciding/queries/problems";
import { RetrainRequest, requestRetrain } from "@/lib/features/deciding/request-retrain";
import { takeBackAnswer } from "@/lib/features/deciding/take-back";
import { getModel } from "@/lib/features/models/queries/models";
import { named } from "@/lib/surfaces/http/answers";
import { route } from "@/lib/surfaces/http/route";

export const escalationRoutes = [
  route({
    method: "GET",
    path: "/api/models/{name}/problems",
    summary: "List a model's problems, open and closed",
    access: "read",
    query: PageQuery,
    handle: async ({ ctx, params, query }) =>
      named("problems", listProblems(ctx, await getModel(ctx, params.name), query)),
  }),
  route({
    method: "GET",
    path: "/api/models/{name}/ledger",
    summary: "What waiting to retrain has cost, against the price of a page",
    access: "read",
    handle: async ({ ctx, params }) => ({ ledger: await readLedger(ctx, await getModel(ctx, params.name)) }),
  }),
  route({
    method: "GET",
    path: "/api/models/{name}/segments",
    summary: "How a model does on each segment, worst first, and against each rule",
    access: "read",
    query: SegmentQuery,
    handle: async ({ ctx, params, query }) => readParts(ctx, await getModel(ctx, params.name), query),
  }),
  route({
    method: "GET",
    path: "/api/models/{name}/comparisons",
    summary: "How each shadow and canary compares with the champion",
    access: "read",
    handle: async ({ ctx, params }) => ({
      comparisons: await listComparedVersions(ctx, await getModel(ctx, params.name)),
    }),
  }),
  route({
    method: "POST",
    path: "/api/models/{name}/retrain",
    summary: "Propose a retrain, which then waits for approval",
    access: "decide",
    body: RetrainRequest,
    handle: async ({ ctx, params, body }) => awaitRun(ctx, await requestRetrain(ctx, params.name, body)),
  }),
  route({
    method: "POST",
    path: "/api/threads/{id}/reopen",
    summary: "Take back a rejection or an acknowledgement, so that its question is asked again",
    access: "decide",
    handle: async ({ ctx, params }) => awaitRun(ctx, await takeBackAnswer(ctx, params.id)),
  }),
  route({
    method: "PUT",
    path: "/api/models/{name}/snooze",
    summary: "Page nobody about a model until a date",
    access: "decide",
    body: SnoozeInput,
    handle: ({ ctx, params, body }) => snoozeModel(ctx, params.name, body),
  }),
  route({
    method: "DELETE",
    path: "/api/models/{name}/snooze",
    summary: "End a model's snooze",
    access: "decide",
    handle: ({ ctx, params }) => wakeModel(ctx, params.name),
  }),
];
