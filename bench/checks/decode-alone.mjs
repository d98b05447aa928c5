// What DuckDB needs to decode every cell of some files, with nothing copied out or compared.
import duckdb from "@duckdb/node-bindings";

const connection = await duckdb.connect(await duckdb.open());
for (const path of process.argv.slice(2)) await duckdb.query(connection, `SELECT max(hash(COLUMNS(*))) FROM '${path}'`);
console.log('{"columns": []}');
