import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../../test/support/fixture.js";
import { openDatabase } from "./migrations.ts";
import { connect } from "./sqlite.ts";

const FIRST = "CREATE TABLE pets (name TEXT) STRICT";
const SECOND = "ALTER TABLE pets ADD COLUMN legs INTEGER NOT NULL DEFAULT 4";

function withDatabase(home, steps, work = (db) => db.all("SELECT * FROM pets")) {
  const db = openDatabase(home, [{ owner: "pets", steps }]);
  try {
    return work(db);
  } finally {
    db.close();
  }
}
const seed = (home) => withDatabase(home, [FIRST], (db) => db.run("INSERT INTO pets VALUES (?)", "猫"));

test("pending steps are applied after a backup", ({ t }) => {
  seed(t.home);
  expect(withDatabase(t.home, [FIRST, SECOND])).toEqual([{ name: "猫", legs: 4 }]);
  withDatabase(t.home, [FIRST, SECOND]);
  const backups = readdirSync(join(t.home, "backups"));
  expect(backups).toHaveLength(1);
  const backup = connect(join(t.home, "backups", backups[0]), 0);
  expect(backup.prepare("SELECT * FROM pets").all()).toEqual([{ name: "猫" }]);
  backup.close();
});

test("a step that fails undoes the steps before it", ({ t }) => {
  seed(t.home);
  expect(() => withDatabase(t.home, [FIRST, SECOND, "NOT SQL"])).toThrow();
  expect(withDatabase(t.home, [FIRST])).toEqual([{ name: "猫" }]);
});

test("a database from a newer version is refused", ({ t }) => {
  withDatabase(t.home, [FIRST, SECOND]);
  expect(() => withDatabase(t.home, [FIRST])).toThrow("newer version");
  expect(() => openDatabase(t.home, [])).toThrow("newer version");
});

test("both drivers bind integers, booleans and NUL alike", ({ t }) => {
  withDatabase(t.home, [FIRST], (db) => {
    expect(db.get("SELECT typeof(?) AS a, ? AS b, ? AS c", 3, true, undefined)).toEqual({
      a: "integer",
      b: 1,
      c: null,
    });
    expect(() => db.run("INSERT INTO pets VALUES (?)", "a\0b")).toThrow("NUL");
  });
});
