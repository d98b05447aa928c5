import { existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { join } from "node:path";
import { quoteText, withConnection } from "@/lib/platform/tables/duckdb";

const uniform = (salt: number): string => `((hash(i, ${salt}) >> 11) + 0.5) / 2 ** 53`;
const normal = (salt: number): string => `sqrt(-2 * ln(${uniform(salt)})) * cos(2 * pi() * ${uniform(-salt)})`;

/** In each four: two measurements, a count and a category. */
function columnSql(index: number, side: number): string {
  const salt = 1 + index + 1000 * side;
  const shift = side === 1 && index === 0 ? 0.5 : 0;
  return [
    `round(${normal(salt)} + ${shift}, 6)`,
    `round(exp(3 + ${normal(salt)}), ${index % 8 === 1 ? 2 : 4})`,
    `floor(${10 * (index + 1)} * ${uniform(salt)} ** 2)::BIGINT`,
    `'level_' || floor(${Math.min(50, 2 * index)} * ${uniform(salt)} ** 2)::INT`,
  ][index % 4];
}

/** A reference and a current table in which one column has moved. They are kept in `folder` for the next run. */
export async function generatePair(folder: string, rows: number, columns: number, format: string): Promise<string[]> {
  await mkdir(folder, { recursive: true });
  const paths = ["reference", "current"].map((side) => join(folder, `${side}-${rows}x${columns}.${format}`));
  for (const [side, path] of paths.entries()) {
    if (existsSync(path)) continue;
    const selected = Array.from({ length: columns }, (_, index) => `${columnSql(index, side)} AS x${index}`);
    await withConnection((connection) =>
      connection.run(
        `COPY (SELECT ${selected} FROM range(${rows}) t(i)) TO ${quoteText(`${path}.part`)} (FORMAT ${format})`,
      ),
    );
    await rename(`${path}.part`, path);
  }
  return paths;
}
