import { sql } from "drizzle-orm";
import { write } from "@/lib/platform/db/write";
import { openContext } from "@/lib/platform/open-context";

const TABLES = [
  "models",
  "investigations",
  "approvals",
  "run_events",
  "audit_trail",
  "checkpoints",
  "checkpoint_values",
  "checkpoint_writes",
];

/** Multiplies a folder's models and their parked runs, under new names and ids. It is far quicker than parking each. */
export async function copyFleet(dataDir: string, times: number): Promise<void> {
  const { ctx, close } = await openContext({ ...process.env, DRIFTPEN_DATA_DIR: dataDir });
  await write(ctx, async ({ db }) => {
    const copies = `(select key + 1 as copy from json_each('[${Array(times - 1).fill(0)}]'))`;
    for (const table of TABLES) {
      const columns = await db.all<{ name: string }>(sql`select name from pragma_table_info(${table})`);
      const values = columns.map(({ name }) => {
        if (["id", "model_id", "investigation_id"].includes(name)) return `own.${name} + copy * 1000000`;
        return ["name", "model_name", "thread_id"].includes(name) ? `own.${name} || '-' || copy` : `own."${name}"`;
      });
      await db.run(sql.raw(`insert into ${table} select ${values} from ${copies}, ${table} as own`));
    }
    // An update is what puts a run into the search index.
    await db.run(sql`update investigations set status = status`);
  });
  await close();
}
