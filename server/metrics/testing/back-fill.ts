import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "@/server/machine/package-root";

/** The statements with which the migration takes in the runs that exist. */
export function metricsBackFill(): string {
  const sql = readFileSync(join(packageRoot(), "prisma/migrations/0013_metrics/migration.sql"), "utf8");
  return (sql.match(/^INSERT INTO[^;]+;/gm) ?? []).join("\n");
}
