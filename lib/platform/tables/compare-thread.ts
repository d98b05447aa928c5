// The entry of the thread that compares some of a large table's columns.
import { parentPort } from "node:worker_threads";
import { compareColumn } from "@/lib/core/checks/compare";
import type { ColumnProfile } from "@/lib/core/checks/profile";

parentPort?.on("message", ([reference, current]: ColumnProfile[]) => {
  parentPort?.postMessage(compareColumn(reference, current));
});
