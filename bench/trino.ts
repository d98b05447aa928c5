// What a check costs Driftpen as the tables on Trino grow: its peak memory, and the bytes that it receives.
// Usage: npm run build:cli && npx tsx bench/trino.ts [ROWS...], with conda-forge's trino-server on the PATH.
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { type AddressInfo, connect, createServer } from "node:net";
import { execa } from "execa";
import type { CheckReport } from "@/lib/core/checks/report";
import { withScratch } from "@/lib/platform/tables/scratch";
import { startTrino } from "@/tests/support/trino";

const SIZES = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100_000, 1_000_000, 10_000_000];
const REPORT_MEMORY = "data:text/javascript,process.on('exit', () => console.error(process.resourceUsage().maxRSS))";

function rowsSql(rows: number, shift: number): string {
  const normal = "inverse_normal_cdf(0, 1, 1e-9 + 0.999999998 * random())";
  return `SELECT ${normal} + ${shift} AS score, exp(${normal}) AS amount, round(100 * random(), 2) AS price,
      IF(random() > 0.05, 18 + random(60)) AS age, 'zone ' || CAST(random(12) AS varchar) AS zone, random() < 0.2 AS flag
    FROM UNNEST(sequence(1, ${rows / 10_000})) CROSS JOIN UNNEST(sequence(1, 10000))`;
}

const trino = await startTrino(["-Xmx5G"]);
let received = 0;
// Trino writes the address that it was called by into each next page's, so every answer comes back through this.
const meter = createServer((client) => {
  const cluster = connect(trino.port, "127.0.0.1").on("data", ({ length }) => {
    received += length;
  });
  client
    .on("error", () => cluster.destroy())
    .pipe(cluster)
    .pipe(client);
}).listen(0, "127.0.0.1");
await once(meter, "listening");

try {
  await withScratch(async (scratch) => {
    const address = trino.url.replace(`:${trino.port}`, `:${(meter.address() as AddressInfo).port}`);
    const env = { DRIFTPEN_CONFIG: scratch() };
    await writeFile(env.DRIFTPEN_CONFIG, JSON.stringify({ sources: { lake: { trino: address } } }));
    console.log("| Rows a side | Peak memory | Received | Time | Widest bounds: KS | PSI | Drifted |");
    for (const rows of SIZES) {
      await trino.run(`CREATE TABLE reference_${rows} AS ${rowsSql(rows, 0)}`);
      await trino.run(`CREATE TABLE current_${rows} AS ${rowsSql(rows, 0.5)}`);
      received = 0;
      const check = ["dist/cli.js", "check", `lake:reference_${rows}`, `lake:current_${rows}`, "--json"];
      const run = await execa(process.execPath, ["--import", REPORT_MEMORY, ...check], { env, reject: false });
      if (!run.stdout) throw new Error(run.stderr);
      const report: CheckReport = JSON.parse(run.stdout);
      const widest = (key: "ks" | "psi"): string =>
        Math.max(...report.columns.map(({ bounds }) => (bounds?.[key]?.[1] ?? 0) - (bounds?.[key]?.[0] ?? 0))).toFixed(
          4,
        );
      const cells = [
        report.rows.current.toLocaleString("en-US"),
        `${((Number(run.stderr) * 1024) / 1e6).toFixed(0)} MB`,
        `${(received / 1e6).toFixed(2)} MB`,
        `${(run.durationMs / 1000).toFixed(0)} s`,
        widest("ks"),
        widest("psi"),
        report.columns.flatMap(({ name, status }) => (status === "drifted" ? name : [])).join(", "),
      ];
      console.log(`| ${cells.join(" | ")} |`);
    }
  });
} finally {
  meter.close();
  await trino.remove();
}
