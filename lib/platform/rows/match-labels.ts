import { withConnection } from "@/lib/platform/tables/duckdb";
import { asId, asText, byFile, storedRows } from "./select";

interface Matching {
  labels: string;
  files: { id: number; path: string }[];
  id: string;
  label: string;
}

interface Matches {
  /** Rows of the labels file that name a stored row. */
  matched: number;
  /** The files that hold those rows. */
  file_ids: number[];
  /** A few of the labels' distinct values. */
  values: string[];
}

const MOST_VALUES = 200;

export function matchLabels({ labels, files, id, label }: Matching): Promise<Matches> {
  const paths = files.map(({ path }) => path);
  const stored =
    files.length === 0
      ? "SELECT NULL::VARCHAR AS id, 0 AS file"
      : `SELECT ${asId(id)} AS id, ${byFile(files.map((file) => file.id))} AS file FROM ${storedRows(paths, [id])}`;
  const sql = `WITH sent AS (SELECT ${asId(id)} AS id, ${asText(label)} AS label FROM ${storedRows([labels], [])}),
      found AS MATERIALIZED (SELECT id, file FROM (${stored}) SEMI JOIN sent USING (id))
    SELECT (SELECT count(*)::INTEGER FROM sent SEMI JOIN found USING (id)) AS matched,
      coalesce((SELECT list(DISTINCT file) FROM found), []) AS file_ids,
      coalesce((SELECT list(label) FROM (SELECT DISTINCT label FROM sent WHERE label NOT NULL LIMIT ${MOST_VALUES})), []) AS "values"`;
  return withConnection(
    async (connection) => (await connection.runAndReadAll(sql)).getRowObjectsJS()[0] as unknown as Matches,
  );
}
