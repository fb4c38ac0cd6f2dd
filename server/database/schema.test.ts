import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packageRoot } from "@/server/machine/package-root";
import { openDatabase } from "./connect";
import { factsOfDatabase, factsOfSchema } from "./testing/schema-facts";
import { temporaryHome } from "./testing/servers";

test("the migrations make exactly the columns, indexes and foreign keys of schema.prisma", async () => {
  const { settings, remove } = temporaryHome();
  const database = await openDatabase(settings);
  onTestFinished(() => database.close().then(remove));

  const wanted = factsOfSchema(readFileSync(join(packageRoot(), "prisma/schema.prisma"), "utf8"));
  expect(wanted).toContain("events id (run_id,seq)");
  expect(await factsOfDatabase(database.pool)).toEqual(wanted);
});
