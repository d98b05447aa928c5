// Labels, predictions, scores and times must make sense together. What can be mended is, in the upload's own stored
// file, which no row names yet. What cannot is refused.
import { rename } from "node:fs/promises";
import { DriftpenError } from "@/lib/core/errors";
import { probabilityColumns } from "@/lib/core/models/column-roles";
import { listOrder } from "@/lib/core/models/probabilities";
import { type Respelling, spellLike, spellReference, type Vocabulary } from "@/lib/core/models/spellings";
import { counted, shortened, strayCell } from "@/lib/core/words";
import type { Model } from "@/lib/features/models/queries/models";
import { DAY } from "@/lib/platform/clock";
import type { Context } from "@/lib/platform/context";
import { dataPath, keepFile } from "@/lib/platform/files";
import type { Piece } from "@/lib/rows/cut-rows";
import type { Mending, Survey, Tally } from "@/lib/rows/outputs";
import { isWeight, notAWeight } from "@/lib/rows/weights";
import { listRowFiles } from "./queries/files";
import { pathsOf, type Stored } from "./store";

type Draft = Piece & { path: string };

/** How far after the clock a row may be dated. Later ones, such as 9999-12-31, would keep their window from ever closing. */
export const AHEAD = { log: 31 * DAY, forecast: 366 * DAY };

/** The reference that sets a model up. */
export async function fitReference(ctx: Context, model: Model, stored: Draft): Promise<void> {
  const { label, prediction } = model.columns;
  await requireWeightsAndChances(ctx, model, stored);
  const [{ vocabularies, tallies }] = await surveyOutputs(ctx, model, [stored]);
  for (const tally of tallies) requireNumbers(tally);
  requireProbabilities(model, tallies);
  const pair = [label, prediction].map(
    (name): Vocabulary => vocabularies.find(({ column }) => column === name) ?? { column: "", values: [] },
  );
  await mend(ctx, model, stored, { respellings: pairUp(pair, spellReference([pair[0], pair[1]])) });
}

/** A batch, or a reference that replaces the first. Gives what is left of it, and says which rows were set aside. */
export async function fitBatch(ctx: Context, model: Model, stored: Stored): Promise<Piece & { misdated?: string }> {
  const respellings = await fitOutputs(ctx, model, stored);
  const { time, id } = model.columns;
  const now = +ctx.clock();
  const [near, far] = [now + AHEAD.log, now + AHEAD.forecast];
  const mayBeMisdated = time !== undefined && stored.last_time !== null && Date.parse(stored.last_time) >= near;
  const found =
    mayBeMisdated &&
    (await ctx.compute("findMisdated", { path: dataPath(ctx, stored.path), time, id, now, near, far }));
  if (!found) return mend(ctx, model, stored, { respellings });

  const named = found.examples.map(
    (row) => `row ${row.place}${row.id === null ? "" : ` (id ${strayCell(row.id)})`} at ${row.time}`,
  );
  const which = `${named.join(", ")}${found.rows > named.length ? ", and more" : ""}`;
  if (found.rows === stored.rows)
    throw new DriftpenError("invalid_input", `Every \`${time}\` lies far in the future: ${which}.`);
  const misdated = `Set aside ${counted(found.rows, "row")} whose \`${time}\` lies far in the future: ${which}.`;
  return { ...(await mend(ctx, model, stored, { respellings, time, from: found.from })), misdated };
}

/** `reference` is the model's first, where that is not the one that is stored. */
export async function fitLaterReference(ctx: Context, model: Model, stored: Draft, reference?: Draft[]): Promise<void> {
  await mend(ctx, model, stored, { respellings: await fitOutputs(ctx, model, stored, reference) });
}

export async function fitLabels(ctx: Context, model: Model, stored: Stored): Promise<void> {
  const { label = "", time } = model.columns;
  const isClasses = model.task === "classification";
  const times = stored.schema.flatMap(({ name }) => (name === time ? name : []));
  const [{ vocabularies, tallies }, ...reference] = await ctx.compute("surveyOutputs", {
    paths: pathsOf(ctx, [stored, ...(isClasses ? await listRowFiles(ctx, model, "reference") : [])]),
    classes: isClasses ? outputsOf(model) : [],
    numbers: isClasses ? times : [label, ...times],
  });
  for (const tally of tallies) {
    if (tally.column === label) requireNumbers(tally);
    else if (tally.unread !== null) {
      const message = `In \`${time}\`, ${strayCell(tally.unread)} is not a time that names a row.`;
      throw new DriftpenError("invalid_input", message);
    }
  }
  await mend(ctx, model, stored, { respellings: spellClasses(model, vocabularies.slice(0, 1), reference) });
}

async function fitOutputs(ctx: Context, model: Model, stored: Draft, first?: Draft[]): Promise<Mending["respellings"]> {
  await requireWeightsAndChances(ctx, model, stored);
  // A regression's outputs are plain numbers, whose faults are findings of the check.
  if (model.target?.task !== "classification" || stored.rows === 0) return [];
  const [sent, ...reference] = await surveyOutputs(ctx, model, [
    stored,
    ...(first ?? (await listRowFiles(ctx, model, "reference"))),
  ]);
  for (const tally of sent.tallies) requireNumbers(tally);
  if (reference.every(({ tallies }) => tallies.every(areProbabilities))) requireProbabilities(model, sent.tallies);
  return spellClasses(model, sent.vocabularies, reference);
}

async function requireWeightsAndChances(ctx: Context, { columns, target }: Model, stored: Draft): Promise<void> {
  const { weight, probabilities } = columns;
  if ((!weight && !probabilities) || stored.rows === 0) return;
  const numbers = [weight ?? [], typeof probabilities === "object" ? Object.values(probabilities) : []].flat();
  const [survey] = await ctx.compute("surveyOutputs", {
    paths: pathsOf(ctx, [stored]),
    classes: [],
    numbers,
    probabilities,
  });
  for (const tally of survey.tallies) {
    const { column, unread, smallest, largest } = tally;
    const odd = unread ?? [smallest, largest].find((value) => value !== null && !isWeight(value));
    if (column === weight && odd !== undefined) throw notAWeight(column, String(odd));
    requireNumbers(tally);
  }
  if (!survey.probabilities) return;

  const { read, proper, length, improper } = survey.probabilities;
  const names = probabilityColumns(columns)
    .map((name) => `\`${name}\``)
    .join(", ");
  if (proper < read / 2) {
    const message = `Most rows of ${shortened(names, 200)} are not probabilities from 0 to 1 that add up to 1`;
    throw new DriftpenError("invalid_input", `${message}, such as ${strayCell(improper ?? "")}.`);
  }
  if (target?.task === "classification" && length !== null && length !== target.classes.length) {
    const order = shortened(listOrder(target.classes).join(", "), 200);
    throw new DriftpenError(
      "invalid_input",
      `${names} has ${length} probabilities a row, and the classes are ${order}.`,
    );
  }
}

function surveyOutputs(ctx: Context, model: Model, files: { path: string }[]): Promise<Survey[]> {
  const isRegression = model.task === "regression";
  const numbers = [model.columns.score, ...(isRegression ? outputsOf(model) : [])].filter((name) => name !== undefined);
  return ctx.compute("surveyOutputs", {
    paths: pathsOf(ctx, files),
    classes: isRegression ? [] : outputsOf(model),
    numbers,
  });
}

function outputsOf({ columns }: Model): string[] {
  return [columns.label, columns.prediction].filter((name) => name !== undefined);
}

function spellClasses({ target }: Model, sent: Vocabulary[], reference: Survey[]): Mending["respellings"] {
  const classes = target?.task === "classification" ? target.classes : [];
  const known = reference.flatMap(({ vocabularies }) => vocabularies);
  return pairUp(
    sent,
    sent.map((each) => spellLike(each, classes, known)),
  );
}

function pairUp(vocabularies: Vocabulary[], respellings: Respelling[]): Mending["respellings"] {
  return vocabularies
    .map(({ column }, index) => ({ column, respelling: respellings[index] }))
    .filter(({ respelling }) => respelling.length > 0);
}

function requireNumbers({ column, read, unread }: Tally): void {
  if (read > 0 || unread === null) return;
  const mend = unread.startsWith("[") ? " Name a list of probabilities as columns.probabilities." : "";
  throw new DriftpenError(
    "invalid_input",
    `\`${column}\` should hold one number a row, and reads ${strayCell(unread)}.${mend}`,
  );
}

/** With no prediction the score is cut at one half, which means nothing on another scale. */
function requireProbabilities({ task, columns }: Model, [score]: Tally[]): void {
  if (task === "regression" || columns.prediction || !columns.score || areProbabilities(score)) return;
  throw new DriftpenError(
    "invalid_input",
    `Most scores in \`${score.column}\` are not between 0 and 1 (the largest is ${score.largest}). ` +
      "Send the positive class's probability, or log the predicted class too and name it as columns.prediction.",
  );
}

/** A few that are not, such as -999, are a finding of the check. */
function areProbabilities({ read, fractions }: Tally): boolean {
  return fractions >= read / 2;
}

async function mend(ctx: Context, model: Model, stored: Draft, mending: Omit<Mending, "path">): Promise<Piece> {
  const { rows, first_time, last_time } = stored;
  if (mending.respellings.length === 0 && mending.from === undefined) return { rows, first_time, last_time };
  const path = dataPath(ctx, stored.path);
  const mended = await keepFile(ctx, model.id, "parquet", (destination) =>
    ctx.compute("mendRows", { ...mending, path, destination }),
  );
  await rename(dataPath(ctx, mended.path), path);
  return mending.from === undefined ? { rows, first_time, last_time } : mended.result;
}
