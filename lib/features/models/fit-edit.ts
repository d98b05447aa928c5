import { isDeepStrictEqual } from "node:util";
import { DriftpenError } from "@/lib/core/errors";
import { logsPredictions } from "@/lib/core/models/column-roles";
import { fitRoles } from "@/lib/features/datasets/fit-roles";
import { requireMeasurable } from "@/lib/platform/rows/study-reference";
import type { Model, ModelWithVersions } from "./queries";

const FIXED_ROLES = ["label", "prediction", "score", "id", "time", "categorical"] as const;

/** Refuses an edit that would change the meaning of rows that are stored, and spells its columns as they do. */
export function fitToReference(before: ModelWithVersions, edited: Model): Model {
  const { schema, target, champion } = before;
  if (!schema) return edited;
  const after = { ...edited, columns: fitRoles(edited.columns, schema) };

  const fixed: [string, unknown, unknown][] = [
    ...FIXED_ROLES.map((role): [string, unknown, unknown] => [
      `columns.${role}`,
      before.columns[role],
      after.columns[role],
    ]),
    ["positive_class", before.positive_class, after.positive_class],
    ["settings.types", before.settings.types, after.settings.types],
  ];
  const [changed] = fixed.find(([, was, is]) => !isDeepStrictEqual(was, is)) ?? [];
  if (changed) {
    throw new DriftpenError("conflict", `${changed} cannot change once there is a reference. Register a new model.`);
  }

  const isBuiltIn = champion?.origin === "built_in" && !logsPredictions(after.columns);
  const wasLeftOut = new Set([before.columns.version, ...(before.columns.ignore ?? [])]);
  const leftOut = [after.columns.version, ...(after.columns.ignore ?? [])];
  const lost = schema.find(({ name }) => leftOut.includes(name) && !wasLeftOut.has(name));
  if (lost && isBuiltIn) {
    throw new DriftpenError("conflict", `The champion was trained on \`${lost.name}\`, and would do worse without it.`);
  }
  if (target && after.metric) requireMeasurable(after.metric, target, isBuiltIn || after.columns.score !== undefined);
  return after;
}
