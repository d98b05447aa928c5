// The entry of a compute thread. Each export is a task that `ctx.compute` runs by name, off the event loop.
export { judgeRounds } from "@/lib/core/answers/confirm";
