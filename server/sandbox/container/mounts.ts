import { chmod, mkdir, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { SHELF } from "@/server/base/shelf";
import { supervisorFolder } from "../driver";
import { entriesOf, textOf } from "../paths";
import { guardedPaths } from "../read-only";
import type { Handover } from "../registries/handover";
import type { SandboxOptions } from "../sandbox";
import type { User } from "../user";
import { CARGO_CONFIG, etcFiles, HOME, KIT, SETTINGS, WORKSPACE } from "../view";
import { SUPERVISOR, type Mount } from "./arguments";

/** The run's own folders. `workspace` is a real path. */
export function runMounts({ workspace, home, sealHome, kit, shelf, readOnly = [] }: SandboxOptions): Mount[] {
  const guarded = guardedPaths(workspace, readOnly);
  // A runtime refuses two mounts at one place.
  const isAllGuarded = guarded.some(({ path }) => path === "");
  return [
    ...(isAllGuarded ? [] : [{ source: workspace, target: WORKSPACE, writable: true }]),
    // A mount point cannot be renamed.
    ...guarded.map(({ path, writable }) => ({
      source: join(workspace, path),
      target: join(WORKSPACE, path),
      writable,
    })),
    { source: home, target: HOME, writable: !sealHome },
    ...(kit ? [{ source: kit, target: KIT }] : []),
    ...(shelf ? [{ source: shelf, target: SHELF }] : []),
  ];
}

/** Writes the supervisor and the session's settings under a private folder, as any user in the container can read them. */
export async function layOwnFiles(folder: string, user: User, handover: Handover): Promise<Mount[]> {
  const cargoConfig = handover.files.get(`${SETTINGS}/cargo.toml`);
  const single = { ...etcFiles(user), ...(cargoConfig && { [CARGO_CONFIG]: cargoConfig }) };
  const supervisor = entriesOf(supervisorFolder()).map(({ name }): [string, string] => [
    `${SUPERVISOR}/${name}`,
    textOf(join(supervisorFolder(), name)),
  ]);
  const placeOf = (target: string): string => join(folder, basename(dirname(target)), basename(target));
  for (const [target, content] of [...Object.entries(single), ...supervisor, ...handover.files]) {
    const file = placeOf(target);
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, content);
    await Promise.all([chmod(dirname(file), 0o755), chmod(file, 0o644)]);
  }
  return [
    ...[SUPERVISOR, SETTINGS].map((target) => ({ source: join(folder, basename(target)), target })),
    ...Object.keys(single).map((target) => ({ source: placeOf(target), target })),
  ];
}
