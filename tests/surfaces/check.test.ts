import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, driftpen } from "@/tests/support/cli";
import { temporaryFolder } from "@/tests/support/folders";
import { normals } from "@/tests/support/frames";

function tables(...columns) {
  const folder = temporaryFolder();
  return columns.map((values, i) => {
    const path = join(folder, `${i}.csv`);
    writeFileSync(path, `<b>price,day\n${values.map((value) => `${value},2026-0${i + 1}-01\n`).join("")}`);
    return path;
  });
}

const prices = (seed, mean = 50) => normals(300, seed, mean, 5).map((value) => value.toFixed(2));

test("the exit status tells stable from drifted, too few rows and an error", async () => {
  const [reference, ...others] = tables(prices(1), prices(2), prices(3, 55), []);
  const runs = await Promise.all([...others, "absent.csv"].map((current) => driftpen(["check", reference, current])));
  expect(runs.map(({ status }) => status)).toEqual([0, 1, 3, 2]);
  expect(runs[3].stderr).toContain("absent.csv: There is no such file");
});

test("a reader that leaves early does not change the exit status", async () => {
  const [reference] = tables(prices(1));
  const child = spawn(process.execPath, [CLI, "check", reference, reference]);
  child.stdout.destroy();
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("the first line names the columns that are not watched", async () => {
  const { stdout } = await driftpen(["check", ...tables(prices(1), prices(2))]);
  expect(stdout.split("\n")[0]).toContain("0 of 1 column drifted; 1 column is unwatched: `day`;");
});

test("the same files give the same bytes, and a threshold or a mistyped name is heeded", async () => {
  const args = ["check", ...tables(prices(1), prices(2, 55)), "--json"];
  const extras = [[], [], ["--threshold", "<B>Price:ks=0.9,psi=9"], ["--ignore", "pricee"]];
  const [first, second, lenient, mistyped] = await Promise.all(extras.map((extra) => driftpen([...args, ...extra])));
  expect(second.stdout).toBe(first.stdout);
  expect(JSON.parse(first.stdout).columns).toMatchObject([{ status: "drifted" }, { type: "time", status: "skipped" }]);
  expect(lenient.status).toBe(0);
  expect(mistyped).toMatchObject({ status: 2, stderr: expect.stringContaining("`pricee`") });
});

test("findings come before the table, and the page shows names as text", async () => {
  const paths = tables(
    prices(1),
    prices(2).map((price) => Math.round(100 * price)),
  );
  const { stdout } = await driftpen(["check", ...paths, "--html", `${paths[0]}.html`], { NO_COLOR: "1" });
  expect(stdout).toMatch(/^broken: .*\n\nbroken +`<b>price` is 100 times its reference.*\n\ncolumn/);
  const page = readFileSync(`${paths[0]}.html`, "utf8");
  expect(page).toContain("&lt;b&gt;price");
  expect(page).not.toContain("<b>price");
});
