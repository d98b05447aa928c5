import { DriftpenError } from "@/lib/core/errors";
import { taskOf } from "@/lib/core/metrics/catalogue";
import { logsPredictions } from "@/lib/core/models/column-roles";
import { segmentsOf, taskOfRule } from "@/lib/core/models/user-rules";
import type { Context } from "@/lib/platform/context";
import type { Model } from "./queries/models";

type Fields = Partial<Pick<Model, "task" | "metric" | "trainer" | "deploy_hook" | "mlflow" | "settings" | "columns">>;

/** Refuses fields that are each valid, but do not fit each other or the host's config. */
export function requireSoundModel(
  { config }: Context,
  { task, metric, trainer, deploy_hook, mlflow, settings, columns }: Fields,
): void {
  if (metric && taskOf(metric) !== task) {
    throw new DriftpenError("invalid_input", `The metric ${metric} does not suit ${task}.`);
  }
  for (const rule of settings?.rules ?? []) {
    if (taskOfRule(rule.metric) !== task) {
      throw new DriftpenError(
        "invalid_input",
        `A rule's metric, ${rule.metric}, does not suit ${task ?? "live traffic"}.`,
      );
    }
    if (segmentsOf(rule, columns?.segments ?? []).length === 0) {
      throw new DriftpenError("invalid_input", `Give a rule's segment with its column, as "region=north".`);
    }
    const undeclared = !task && segmentsOf(rule, []).find((each) => each && !columns?.segments?.includes(each.column));
    if (undeclared) {
      throw new DriftpenError(
        "invalid_input",
        `A rule names \`${undeclared.column}\`, which is not in columns.segments.`,
      );
    }
  }
  if (columns?.probabilities && task === "regression") {
    throw new DriftpenError("invalid_input", "columns.probabilities does not suit regression.");
  }
  if (settings?.missing_label !== undefined && settings.label_delay_hours === undefined && !columns?.label_due) {
    throw new DriftpenError(
      "invalid_input",
      "missing_label needs label_delay_hours or columns.label_due, to tell missing from late.",
    );
  }
  if (task && (settings?.text || settings?.share_words || settings?.questionnaire)) {
    throw new DriftpenError(
      "invalid_input",
      "`text`, `share_words` and `questionnaire` are for models of kind traffic.",
    );
  }
  requireEntry("trainers", config.trainers, trainer);
  requireEntry("deploy_hooks", config.deploy_hooks, deploy_hook);
  requireEntry("mlflow", config.mlflow, mlflow?.server);
  if (mlflow && !logsPredictions(columns ?? {})) {
    throw new DriftpenError(
      "invalid_input",
      "MLflow holds your own versions, so it needs columns.prediction or score.",
    );
  }
}

function requireEntry(section: string, entries: object, name: string | null | undefined): void {
  if (name && !Object.hasOwn(entries, name)) {
    throw new DriftpenError("invalid_input", `The host's config has no "${name}" under ${section}.`);
  }
}
