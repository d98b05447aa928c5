import { type Client, ConnectionPool, Sqlite3Client } from "@libsql/client/sqlite3";

type Connection = ReturnType<ConnectionPool["acquireSync"]>;
type Statement = ReturnType<Connection["prepare"]>;

/** As Drizzle writes them. A pragma may act when it is prepared, so it is never kept. */
const QUERY = /^(select|insert|update|delete) /;
const MOST_KEPT = 500;
/** Longer ones list many values, and seldom come again. */
const LONGEST_KEPT = 4000;

/** A client of one connection, which waits this long for a lock. */
export function openClient(path: string, timeout: number): Client {
  return new Sqlite3Client(new KeepingPool(path, { timeout }, 1), "number");
}

/** The client prepares each statement anew and asks twice for its columns, which takes longer than most queries do. */
class KeepingPool extends ConnectionPool {
  override acquireSync(forTransaction?: boolean): Connection {
    const connection = super.acquireSync(forTransaction);
    if (!Object.hasOwn(connection, "prepare")) keepStatements(connection);
    return connection;
  }
}

function keepStatements(connection: Connection): void {
  const [prepare, close] = [connection.prepare.bind(connection), connection.close.bind(connection)];
  const kept = new Map<string, Statement>();
  const prepareToKeep = (sql: string): Statement => {
    const statement: Statement = prepare(sql);
    const columns = statement.columns();
    return Object.assign(statement, { columns: () => columns });
  };
  Object.assign(connection, {
    prepare(sql: string): Statement {
      if (sql.length > LONGEST_KEPT || !QUERY.test(sql)) return prepare(sql);
      if (kept.size >= MOST_KEPT) kept.clear();
      return kept.getOrInsertComputed(sql, prepareToKeep);
    },
    close(): Connection {
      kept.clear();
      return close();
    },
  });
}
