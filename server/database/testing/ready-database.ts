import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "@/server/base/digest";
import { ensureHomeFolder } from "@/server/machine/home";
import { withLock } from "@/server/machine/lock.mjs";
import { packageRoot } from "@/server/machine/package-root";
import type { Settings } from "@/server/machine/settings";
import { openDatabase } from "../connect";
import { knownMigrations } from "../migrate";
import { temporaryHome } from "./servers";

/** Gives a new home a copy of an empty, migrated database, which is quicker than making one. */
export async function copyReadyDatabase(settings: Settings): Promise<void> {
  const folder = join(packageRoot(), "dist", "test-database");
  const ready = join(folder, migrationsDigest());
  if (!existsSync(ready)) {
    mkdirSync(folder, { recursive: true });
    await withLock(`${folder}.lock`, () => make(folder, ready));
  }
  copy(ready, join(ensureHomeFolder(settings, "postgres"), "cluster"));
}

async function make(folder: string, ready: string): Promise<void> {
  if (existsSync(ready)) return;
  const { home, settings, remove } = temporaryHome();
  try {
    await (await openDatabase(settings)).close();
    rmSync(folder, { recursive: true });
    mkdirSync(folder);
    copy(join(home, "postgres", "cluster"), `${ready}.draft`);
    renameSync(`${ready}.draft`, ready);
  } finally {
    remove();
  }
}

function migrationsDigest(): string {
  const sqlOf = (name: string): string =>
    readFileSync(join(packageRoot(), "prisma", "migrations", name, "migration.sql"), "utf8");
  return sha256(JSON.stringify(knownMigrations().map((name) => [name, sqlOf(name)])));
}

/** `fs.cpSync` would not keep the owner. */
function copy(from: string, to: string): void {
  execFileSync("cp", ["-a", from, to]);
}
