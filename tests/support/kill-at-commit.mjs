// Preloaded into a server, which then dies where the file that KILL_ORDER names tells it to:
// `{ commit, side }` counts commits from when the file appears, and `{ node }` waits for that node to start.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { Sqlite3Transaction } from "@libsql/client/sqlite3";

const { commit, execute } = Sqlite3Transaction.prototype;
let order = {};

function dieIfOrdered(side) {
  if (order.commit === 0 && order.side === side) process.kill(process.pid, "SIGKILL");
}

Sqlite3Transaction.prototype.execute = async function (statement) {
  if (statement.args?.includes(JSON.stringify({ type: "node_started", node: order.node }))) {
    order = { commit: 1, side: "after" };
  }
  const result = await execute.call(this, statement);
  // Recurring work commits at any time, and would shift the count.
  this.isChore ||= result.rows[0]?.kind === "chore" || statement.args?.some((arg) => /^chore:/.test(arg));
  this.isChore ||= statement.sql?.startsWith('replace into "conditions"');
  return result;
};

Sqlite3Transaction.prototype.commit = async function () {
  if (this.isChore) return commit.call(this);
  if (existsSync(process.env.KILL_ORDER)) {
    order = JSON.parse(readFileSync(process.env.KILL_ORDER, "utf8"));
    rmSync(process.env.KILL_ORDER);
  }
  order.commit--;
  dieIfOrdered("before");
  await commit.call(this);
  dieIfOrdered("after");
};
