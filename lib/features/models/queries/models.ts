import { and, desc, eq, getTableColumns, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { DriftpenError } from "@/lib/core/errors";
import { type Page, PageQuery } from "@/lib/core/paging";
import { servingVersionOf } from "@/lib/core/versions/stages";
import type { Reader } from "@/lib/platform/context";
import { readPage } from "@/lib/platform/db/page";
import { models, versions } from "@/lib/platform/db/schema/models";

export type Model = typeof models.$inferSelect;
export type Version = typeof versions.$inferSelect;
export type ModelWithVersions = Model & { champion: Version | null; versions: Version[] };

/** Of a row of `models`: the champion is the user's own, and Driftpen has no command with which to train another. */
export const LACKS_TRAINER = sql`${models.trainer} is null and exists (
  select 1 from ${versions}
  where ${versions.model_id} = ${models.id} and ${versions.version} = ${models.champion_version}
    and ${versions.origin} = 'user')`.mapWith(Boolean);

/** A page of any list that can be narrowed to one model. */
export const ModelPageQuery = PageQuery.extend({ model: z.string().optional() });
export type ModelPageQuery = z.output<typeof ModelPageQuery>;

export const ModelSearch = PageQuery.extend({
  search: z.string().max(200).optional(),
  tag: z.string().max(200).optional(),
  owner: z.string().max(200).optional(),
});

export function findModel({ db }: Reader, name: string): Promise<Model | undefined> {
  return db.select().from(models).where(eq(models.name, name)).get();
}

export async function getModel(ctx: Reader, name: string): Promise<Model> {
  const model = await findModel(ctx, name);
  if (!model) throw new DriftpenError("not_found", `There is no model named "${name}".`);
  return model;
}

export async function describeModel(ctx: Reader, name: string): Promise<ModelWithVersions> {
  const model = await getModel(ctx, name);
  const all = await ctx.db
    .select()
    .from(versions)
    .where(eq(versions.model_id, model.id))
    .orderBy(desc(versions.version));
  return { ...model, champion: all.find(({ version }) => version === model.champion_version) ?? null, versions: all };
}

export function findChampion(ctx: Reader, model: Model): Promise<Version | undefined> {
  return findVersion(ctx, model, model.champion_version);
}

/** The version that scores new rows: the champion, once it is confirmed live. */
export function findLiveVersion(ctx: Reader, model: Model): Promise<Version | undefined> {
  return findVersion(ctx, model, servingVersionOf(model));
}

export async function findVersion({ db }: Reader, model: Model, version: number | null): Promise<Version | undefined> {
  if (version === null) return undefined;
  return db
    .select()
    .from(versions)
    .where(and(eq(versions.model_id, model.id), eq(versions.version, version)))
    .get();
}

export async function listModels(ctx: Reader, query: z.output<typeof ModelSearch>): Promise<Page<Model>> {
  const matching = query.search ? await matchSearch(ctx, query.search) : undefined;
  const tagged = query.tag ? sql`${query.tag} in (select value from json_each(${models.tags}))` : undefined;
  const owned = query.owner ? eq(models.owner, query.owner) : undefined;
  return readPage(ctx.db.select().from(models).$dynamic(), models.id, query, matching, tagged, owned);
}

/** What the list of models can be narrowed by. */
export async function listTagsAndOwners({ db }: Reader): Promise<{ tags: string[]; owners: string[] }> {
  const all = await db.selectDistinct({ tags: models.tags, owner: models.owner }).from(models);
  const distinct = (names: string[]): string[] => [...new Set(names)].sort(Intl.Collator("en").compare);
  return { tags: distinct(all.flatMap(({ tags }) => tags)), owners: distinct(all.flatMap(({ owner }) => owner ?? [])) };
}

/** Whatever the case and the accents. SQLite knows the case of ASCII letters only, so the matching is done here. */
async function matchSearch({ db }: Reader, search: string): Promise<SQL> {
  const fold = (text: string): string =>
    text
      .toUpperCase()
      .normalize("NFKD")
      .replace(/[\u0300-\u036f]/g, "");
  const wanted = fold(search.trim());
  // One cell, since the driver is slow by the cell.
  const [{ cell }] = await db
    .select({ cell: sql<string>`json_group_array(json_array(id, name, description))` })
    .from(models);
  const all: [id: number, ...texts: string[]][] = JSON.parse(cell);
  const found = all.flatMap(([id, ...texts]) => (texts.some((text) => fold(text).includes(wanted)) ? id : []));
  return sql`${models.id} in (select value from json_each(${JSON.stringify(found)}))`;
}

export function listVersions({ db }: Reader, query: ModelPageQuery): Promise<Page<Version & { model_name: string }>> {
  const select = db
    .select({ ...getTableColumns(versions), model_name: models.name })
    .from(versions)
    .innerJoin(models, eq(models.id, versions.model_id));
  return readPage(select.$dynamic(), versions.id, query, query.model ? eq(models.name, query.model) : undefined);
}

export function requireUnarchived({ name, state }: Model): void {
  if (state === "archived") throw new DriftpenError("conflict", `"${name}" is archived. Restore it first.`);
}

/** How a champion is expected to do. Null until that is known. */
export function expectedOf({ accepted_performance, performance }: Version): Version["performance"] {
  return accepted_performance ?? performance;
}
