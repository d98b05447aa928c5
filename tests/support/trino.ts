import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { execa } from "execa";
import pRetry from "p-retry";
import which from "which";
import { Config } from "@/lib/platform/config";
import { allRows } from "@/lib/platform/sources/database";
import { withSource } from "@/lib/platform/sources/open";
import { freePort } from "./ports";

/** The optimising compiler would take longer than a test does. */
const BRIEF_RUN = ["-Xmx2G", "-XX:TieredStopAtLevel=1"];
const CATALOGS = ["memory", "tpch"];

/**
 * A coordinator and a separate worker, from conda-forge's `trino-server` on the PATH. Tables in the catalog `memory`
 * go with the worker. Views go with the coordinator.
 */
export async function startTrino(workerFlags = BRIEF_RUN) {
  const prefix = dirname(dirname(realpathSync(await which("trino-server"))));
  const home = join(prefix, "opt/trino-server");
  const folder = mkdtempSync(join(tmpdir(), "driftpen-trino-"));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}/memory/default`;

  mkdirSync(join(folder, "plugin"));
  mkdirSync(join(folder, "etc/catalog"), { recursive: true });
  for (const name of CATALOGS) {
    symlinkSync(join(home, "plugin", name), join(folder, "plugin", name));
    const room = name === "memory" ? "memory.max-data-per-node=3GB\n" : "";
    writeFileSync(join(folder, `etc/catalog/${name}.properties`), `connector.name=${name}\n${room}`);
  }

  function launch(role: "coordinator" | "worker", ownPort: number) {
    const properties = {
      coordinator: role === "coordinator",
      "http-server.http.port": ownPort,
      "http-server.log.enabled": false,
      "discovery.uri": `http://127.0.0.1:${port}`,
      "node.environment": "test",
      "node.id": `${role}-${ownPort}`,
      "node.bind-ip": "127.0.0.1",
      "node.internal-address": "127.0.0.1",
      // By default a query waits minutes for a lost worker.
      "query.remote-task.max-error-duration": "10s",
      ...(role === "coordinator" && { "node-scheduler.include-coordinator": false }),
    };
    const file = join(folder, `${role}.properties`);
    writeFileSync(
      file,
      Object.entries(properties)
        .map((entry) => `${entry.join("=")}\n`)
        .join(""),
    );
    const flags = [
      ...(role === "worker" ? workerFlags : BRIEF_RUN),
      "-XX:+UseG1GC",
      "-Djdk.attach.allowAttachSelf=true",
    ];
    const main = [`-Dconfig=${file}`, "-cp", join(home, "lib/*"), "io.trino.server.TrinoServer"];
    const log = { file: join(folder, `${role}.log`) };
    return execa(join(prefix, "bin/java"), [...flags, ...main], {
      cwd: folder,
      reject: false,
      stdout: log,
      stderr: log,
    });
  }

  const config = Config.parse({ sources: { trino: { trino: url } } });
  const run = (sql: string) => withSource(config, "trino", (database) => allRows(database, sql));
  const nodes = new Map<string, ReturnType<typeof launch>>();

  /** Starts the nodes that are not running. A query fails for a while after they say that they have started. */
  async function start() {
    if (!nodes.has("coordinator")) nodes.set("coordinator", launch("coordinator", port));
    if (!nodes.has("worker")) nodes.set("worker", launch("worker", await freePort()));
    const options = { minTimeout: 1000, factor: 1, retries: 280 };
    await pRetry(() => run("SELECT sum(nationkey) FROM tpch.tiny.nation"), options);
  }
  async function kill(role: string) {
    const node = nodes.get(role);
    nodes.delete(role);
    node?.kill("SIGKILL");
    await node;
  }
  async function remove() {
    await Promise.all([...nodes.keys()].map(kill));
    rmSync(folder, { recursive: true, force: true });
  }
  await start().catch((error) => remove().then(() => Promise.reject(error)));
  return { url, port, run, start, kill, remove };
}
