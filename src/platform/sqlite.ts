import type * as Sqlite from "@photostructure/sqlite";

export type Connection = Sqlite.DatabaseSyncInstance;

/** Node's own SQLite warns that it is experimental before version 24; the prebuilt package has the same API. */
export function connect(path: string, waitMs: number): Connection {
  const builtIn = Number.parseInt(process.versions.node, 10) >= 24 && process.getBuiltinModule("node:sqlite");
  const { DatabaseSync } = (builtIn || require("@photostructure/sqlite")) as typeof Sqlite;
  const connection = new DatabaseSync(path);
  connection.exec(`PRAGMA busy_timeout = ${waitMs}`);
  return connection;
}
