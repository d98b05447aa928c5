// Preloaded into a server. Once the file that KILL_ORDER names appears, it counts commits, and dies at the one ordered.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { Sqlite3Transaction } from "@libsql/client/sqlite3";

const { commit } = Sqlite3Transaction.prototype;
let order = { commit: -1 };

function dieIfOrdered(side) {
  if (order.commit === 0 && order.side === side) process.kill(process.pid, "SIGKILL");
}

Sqlite3Transaction.prototype.commit = async function () {
  if (existsSync(process.env.KILL_ORDER)) {
    order = JSON.parse(readFileSync(process.env.KILL_ORDER, "utf8"));
    rmSync(process.env.KILL_ORDER);
  }
  order.commit--;
  dieIfOrdered("before");
  await commit.call(this);
  dieIfOrdered("after");
};
