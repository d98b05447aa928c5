import { readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, relative, sep } from "node:path";

// tsc leaves our imports in the declarations as they were written. Users' compilers know no `@/`, and want extensions.

const ROOT = "dist/types";

for (const name of await readdir(ROOT, { recursive: true })) {
  if (!name.endsWith(".d.ts")) continue;
  const path = join(ROOT, name);
  const toRoot = `./${relative(dirname(path), ROOT).replaceAll(sep, "/")}/`;
  const text = await readFile(path, "utf8");
  const resolved = text.replace(
    /(from |import\()"(@\/|\.\.?\/)([^"]+)"/g,
    (_, keyword, start, rest) => `${keyword}"${start === "@/" ? toRoot : start}${rest}.js"`,
  );
  await writeFile(path, resolved);
}
