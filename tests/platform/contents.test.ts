import { csvFormat } from "d3-dsv";
import { describe, expect, test } from "vitest";
import { seededRandom } from "@/lib/core/random";
import { checkFiles } from "@/lib/platform/tables/check-files";
import { withConnection } from "@/lib/platform/tables/duckdb";
import { checkWindow, prepareReference } from "@/lib/platform/tables/prepared";
import { previewTable } from "@/lib/platform/tables/preview";
import { messages } from "@/tests/support/messages";
import { saved, stored } from "@/tests/support/tables";

const lines = (rows) => rows.map((row) => JSON.stringify(row)).join("\n");
const check = (reference, current) =>
  checkFiles({ reference: saved(lines(reference)), current: saved(lines(current)) });
const vectorsOf = (rows, change = (vector, _row) => vector) =>
  rows.map(({ vector }, row) => ({ vector: change(vector, row) }));
const [reference, usual, novel] = [messages(400, 1), messages(200, 2), messages(200, 3, 0.15)];

describe("text and embeddings", () => {
  test("the same topics are stable", async () => {
    const { status, columns } = await check(reference, usual);
    expect(status).toBe("stable");
    expect(columns).toMatchObject([
      { type: "text", content: { clusters: [], map: null } },
      { type: "embedding", content: { sampled: { reference: 400, current: 200 } } },
    ]);
  });

  test("a new topic is named, and an embedding borrows the words beside it", async () => {
    const { status, columns, findings } = await check(reference, novel);
    expect([status, findings]).toEqual(["drifted", []]);
    for (const { content, reason } of columns) {
      const [{ share, words, rows, typical_rows }] = content.clusters;
      expect(share).toBeCloseTo(0.15, 1);
      expect(rows.filter((row) => row <= 30).length).toBeGreaterThan(0.9 * rows.length);
      expect(words).toContain("mortgage");
      expect(typical_rows[0].text).toBe(novel[typical_rows[0].row - 1].message);
      expect(content.map.current.filter(([, , cluster]) => cluster === 0)).toHaveLength(rows.length);
      expect(reason).not.toContain("mortgage");
    }
  });

  test("a window of nothing but a new topic has drifted, and is not broken", async () => {
    const { status, columns } = await check(reference, messages(200, 4, 1));
    expect(status).toBe("drifted");
    expect(columns[1].content.clusters.flatMap(({ rows }) => rows).length).toBeGreaterThan(180);
  });

  test("vectors that keep only a trace of the reference's directions are a new subject, and no other model's", async () => {
    const noise = seededRandom(0.3);
    const faint = (vector) => vector.map((x) => 0.55 * x + 0.42 * (noise() - 0.5));
    expect(await check(vectorsOf(reference), vectorsOf(messages(200, 4, 1), faint))).toMatchObject({
      status: "drifted",
      findings: [],
    });
  });

  const random = seededRandom(9);
  const order = Array.from({ length: 48 }, (_, i) => (7 * i + 3) % 48);
  const basis = order.map(() => order.map(() => (random() < 0.5 ? -1 : 1) / Math.sqrt(48)));
  const rotated = (vector) => basis.map((axis) => axis.reduce((sum, x, i) => sum + x * vector[i], 0));
  test.each([
    ["another length", (vector) => vector.slice(0, 32), "type_change"],
    ["an error's text", (vector, row) => (row % 10 ? vector : "rate limit for ada@example.com"), "type_change"],
    ["a null inside", (vector, row) => (row % 10 ? vector : vector.with(5, null)), "type_change"],
    ["another scale", (vector) => vector.map((x) => 3 * x), "unit_change"],
    ["zeros", (vector, row) => vector.map((x) => (row % 20 ? x : 0)), "sentinel_value"],
    ["one vector in each row", () => usual[0].vector, "stuck_value"],
    ["scrambled dimensions", (vector) => order.map((i) => vector[i]), "embedding_change"],
    ["another model", rotated, "embedding_change"],
  ])("vectors with %s are broken", async (_, change, kind) => {
    const { findings } = await check(vectorsOf(reference), vectorsOf(usual, change));
    expect(findings).toMatchObject([{ kind, severity: "broken", column: "vector" }]);
    expect(findings[0].message).not.toContain("ada@");
  });

  test.each([
    ["PostgreSQL's", (vector) => `{${vector}}`],
    ["NumPy's", (vector) => `[ ${vector.slice(0, 9).join("  ")}\n ${vector.slice(9).join(" ")}]`],
    ["a tuple's", (vector) => `(${vector.map((x) => x.toFixed(3)).join(", ")})`],
  ])("%s spelling of a list is the same embedding", async (_, spell) => {
    const paths = [csvFormat(vectorsOf(reference, spell)), lines(vectorsOf(usual))].map((table) => saved(table));
    const report = await checkFiles({ reference: paths[0], current: paths[1] });
    expect(report).toMatchObject({ status: "stable", columns: [{ type: "embedding" }], findings: [] });
  });

  test("stored rows and Parquet's own lists get the verdict of a file", async () => {
    const spoilt = novel.map((row, i) => ({ ...row, vector: i < 190 ? row.vector : i < 195 ? "timeout" : null }));
    const [json, parquet, prepared] = [saved(lines(reference)), saved(""), saved("")];
    const sql = `COPY (SELECT message, vector::FLOAT[] AS vector FROM read_json('${json}')) TO '${parquet}' (FORMAT parquet)`;
    await withConnection((connection) => connection.run(sql));
    await prepareReference({ paths: [await stored(lines(reference))], destination: prepared, settings: {} });

    const expected = await check(reference, spoilt);
    expect(await checkWindow({ prepared, paths: [await stored(lines(spoilt))], settings: {} })).toEqual(expected);
    const native = await checkFiles({ reference: parquet, current: saved(lines(spoilt)) });
    expect(native.findings).toEqual(expected.findings);
    expect(native.columns[1]).toMatchObject({ status: "drifted", null_rate: { current: 0.025 } });
    expect((await previewTable({ path: parquet })).first_rows[0][1]).toMatch(/^\[.*, …\] \(48 numbers\)$/);
  });

  test("a large CSV of documents with many lines each is read whole", async () => {
    const path = saved(csvFormat(reference.map(({ message }) => ({ document: `${message}\n`.repeat(300) }))));
    const report = await checkFiles({ reference: path, current: saved(csvFormat([{ document: "A short one" }])) });
    expect(report).toMatchObject({ rows: { reference: 400 }, columns: [{ type: "text" }] });
  });

  test("sentences that come again and scripts with no spaces are text, and lists of any length are no embedding", async () => {
    const rows = reference.map((_, i) => ({
      prompt: reference[i % 40].message,
      chinese: `我的银行卡什么时候才能送到第${i}号`,
      plan: `the ${i % 30} plan`,
      basket: Array(1 + (i % 4)).fill(1),
    }));
    const { schema } = await previewTable({ path: saved(lines(rows)) });
    expect(schema.map(({ type }) => type)).toEqual(["text", "text", "categorical", "categorical"]);
  });

  test("short phrases that come again are text by their name, voice or variety, and a closed list of them is not", async () => {
    const word = (i) => reference[i].message.split(" ")[1];
    const rows = reference.map((_, i) => ({
      search_query: `${word(i % 5)} fees`,
      said: `where is my ${word(i % 9)}`,
      subject: i % 5 ? "card not working" : `${word(i)} ${word(i + 1)} fees`,
      reason: `${word(i % 60)} not working`,
      payment: ["Bank transfer (automatic)", "Credit card (automatic)", "Mailed check"][i % 3],
      airport: `Saint Paul ${word(i)} ${word(i % 5 ? 0 : i + 1)}`.toUpperCase(),
    }));
    const { schema } = await previewTable({ path: saved(lines(rows)) });
    const texts = schema.flatMap(({ name, type }) => (type === "text" ? name : []));
    expect(texts).toEqual(["search_query", "said", "subject"]);
  });
});
