import { isDeepStrictEqual } from "node:util";
import { nameKey } from "@/lib/core/checks/column-kinds";
import { DriftpenError } from "@/lib/core/errors";
import type { ColumnRoles } from "@/lib/core/models/column-roles";
import { fitRoles } from "@/lib/features/datasets/fit-roles";
import { requireMeasurable } from "@/lib/platform/rows/study-reference";
import type { Model, ModelWithVersions } from "./queries";

const FIXED_ROLES = ["label", "prediction", "score", "id", "time", "categorical"] as const;

/** Refuses an edit that would change the meaning of rows that are stored, and spells its columns as they do. */
export function fitToReference(before: ModelWithVersions, edited: Model): Model {
  const { schema, target, champion } = before;
  if (!schema) return edited;
  const { ignore, version } = edited.columns;
  const after = {
    ...edited,
    columns: { ...edited.columns, ...fitRoles({ ...(ignore && { ignore }), ...(version && { version }) }, schema) },
  };
  const changed = findFixedChange(before, after);
  if (changed) {
    throw new DriftpenError("conflict", `${changed} cannot change once there is a reference. Register a new model.`);
  }

  const isBuiltIn = champion?.origin === "built_in";
  const wasLeftOut = new Set([before.columns.version, ...(before.columns.ignore ?? [])]);
  const leftOut = [after.columns.version, ...(after.columns.ignore ?? [])];
  const lost = schema.find(({ name }) => leftOut.includes(name) && !wasLeftOut.has(name));
  if (lost && isBuiltIn) {
    throw new DriftpenError("conflict", `The champion was trained on \`${lost.name}\`, and would do worse without it.`);
  }
  if (target && after.metric) requireMeasurable(after.metric, target, isBuiltIn || after.columns.score !== undefined);
  return after;
}

function findFixedChange(before: Model, after: Model): string | undefined {
  // A model that began with the built-in learner starts to log its own outputs when the user's version takes over.
  const isNewOutput = (role: keyof ColumnRoles): boolean =>
    (role === "prediction" || role === "score") &&
    before.columns.label !== undefined &&
    before.columns[role] === undefined &&
    !before.schema?.some(({ name }) => nameKey(name) === nameKey(after.columns[role] ?? ""));
  const role = FIXED_ROLES.find(
    (each) => !isNewOutput(each) && !isDeepStrictEqual(before.columns[each], after.columns[each]),
  );
  if (role) return `columns.${role}`;
  if (before.positive_class !== after.positive_class) return "positive_class";
  return isDeepStrictEqual(before.settings.types, after.settings.types) ? undefined : "settings.types";
}
