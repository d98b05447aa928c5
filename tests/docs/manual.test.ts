import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { Config } from "@/lib/platform/config";
import { CLI } from "@/tests/support/cli";
import { testEnvironment } from "@/tests/support/context";
import { runBlock, testedBlocks } from "@/tests/support/docs";
import { temporaryFolder } from "@/tests/support/folders";
import { orders, toCsv } from "@/tests/support/rows";
import { testServer } from "@/tests/support/server";

const ROOT = join(import.meta.dirname, "../..");
const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

test("the commands of the manual take a model from its reference to a proposal and a backup", async () => {
  const env = testEnvironment();
  const { api } = await testServer(env);
  const folder = temporaryFolder();
  const logged = (rows) =>
    rows.map(({ late, ...row }) => ({ ...row, predicted_minutes: (16.7 + 4 * row.distance).toFixed(2) }));
  const monday = logged(orders(1000, { seed: 2, firstId: 1000, delay: 2 }));
  writeFileSync(join(folder, "reference.csv"), toCsv(logged(orders(1000))));
  writeFileSync(join(folder, "monday.csv"), toCsv(monday.map(({ minutes, ...row }) => row)));
  writeFileSync(join(folder, "monday-labels.csv"), toCsv(monday.map(({ id, minutes }) => ({ id, minutes }))));

  const blocks = ["your-model", "http", "cli"].flatMap((page) => testedBlocks(`docs/${page}.md`));
  const script = [`driftpen() { "${process.execPath}" "${CLI}" "$@"; }`, ...blocks].join("\n");
  const output = await runBlock(script, folder, { ...env, DRIFTPEN_URL: api.url });
  expect(output).toContain('{"matched":1000,"unmatched":0}');
  expect(output).toContain('"status":"awaiting_approval"');
  expect(["report.html", "restored/driftpen.db"].filter((path) => !existsSync(join(folder, path)))).toEqual([]);
});

test("the config's page has a valid example, and names every key", () => {
  expect(Config.safeParse(parse(testedBlocks("docs/config.md")[0])).error).toBeUndefined();
  const page = readFileSync(join(ROOT, "docs/config.md"), "utf8");
  expect(Object.keys(Config.shape).filter((key) => !page.includes(`\`${key}\``))).toEqual([]);
});

test("every link between the pages leads to a file, and to a heading in it", () => {
  const anchorsOf = (path) =>
    [...readFileSync(path, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = PAGES.flatMap((page) =>
    [...readFileSync(join(ROOT, page), "utf8").matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(
      ([link, file, anchor]) => {
        const path = file ? join(ROOT, dirname(page), file) : join(ROOT, page);
        return existsSync(path) && (!anchor || anchorsOf(path).includes(anchor)) ? [] : `${page}: ${link}`;
      },
    ),
  );
  expect(broken).toEqual([]);
});
