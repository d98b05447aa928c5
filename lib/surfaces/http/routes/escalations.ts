import { SnoozeInput, snoozeModel, wakeModel } from "@/lib/features/approvals/snooze";
import { route } from "@/lib/surfaces/http/route";

export const escalationRoutes = [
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
