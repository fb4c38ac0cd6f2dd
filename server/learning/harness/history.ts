import { componentsIn, type Component } from "@/server/harness/components";
import { digestOf, type ManifestEntry } from "@/server/harness/files";
import type { Harnesses } from "@/server/journal/harness";

export interface VersionSummary {
  number: number;
  /** Null for version 0, as are its author and time. */
  parent: number | null;
  digest: string;
  message: string;
  savedBy: string | null;
  savedAt: string | null;
  components: Component[];
  /** `draft`: it has never been current. */
  standing: "current" | "earlier" | "draft";
}

export interface Switch {
  number: number;
  previous: number;
  version: number;
  reason: string | null;
  switchedBy: string;
  switchedAt: string;
}

/** Up to `take` versions, newest first, from the number `upTo` down to 0. */
export async function listVersions(
  { database: { prisma }, projectId }: Harnesses,
  upTo: number | undefined,
  take: number,
): Promise<VersionSummary[]> {
  const rows = await prisma.harnessVersion.findMany({
    where: { projectId, number: { lte: upTo } },
    omit: { projectId: true, definition: true },
    orderBy: { number: "desc" },
    take,
  });
  const [last, used] = await Promise.all([
    prisma.harnessSwitch.findFirst({ where: { projectId }, orderBy: { number: "desc" } }),
    prisma.harnessSwitch.groupBy({
      by: "version",
      where: { projectId, version: { in: rows.map(({ number }) => number) } },
    }),
  ]);
  const standingOf = (number: number): VersionSummary["standing"] => {
    if (number === (last?.version ?? 0)) return "current";
    return number === 0 || used.some(({ version }) => version === number) ? "earlier" : "draft";
  };
  const saved = rows.map(({ manifest, savedAt, ...row }) => ({
    ...row,
    savedAt: savedAt.toISOString(),
    components: componentsIn((JSON.parse(manifest) as ManifestEntry[]).map(({ path }) => path)),
  }));
  const builtIn = {
    number: 0,
    parent: null,
    digest: digestOf([]),
    message: "Belay's own prompt and tools",
    savedBy: null,
    savedAt: null,
    components: [],
  };
  return [...saved, builtIn].slice(0, take).map((version) => ({ ...version, standing: standingOf(version.number) }));
}

/** Of a version that exists. */
export async function versionSummary(harnesses: Harnesses, number: number): Promise<VersionSummary> {
  return (await listVersions(harnesses, number, 1))[0]!;
}

export async function listSwitches(
  { database: { prisma }, projectId }: Harnesses,
  upTo: number | undefined,
  take: number,
): Promise<Switch[]> {
  const rows = await prisma.harnessSwitch.findMany({
    where: { projectId, number: { lte: upTo } },
    omit: { projectId: true },
    orderBy: { number: "desc" },
    take,
  });
  return rows.map((row) => ({ ...row, switchedAt: row.switchedAt.toISOString() }));
}

/** What `version` took the place of. Each rollback goes one step further back, and never to what one has undone. */
export async function versionBefore({ database, projectId }: Harnesses, version: number): Promise<number | undefined> {
  if (version === 0) return undefined;
  const switches = await database.prisma.harnessSwitch.findMany({
    where: { projectId },
    select: { version: true },
    orderBy: { number: "asc" },
  });
  // A return to a version undoes all that came after it.
  const trail = [0];
  for (const each of switches) {
    const at = trail.indexOf(each.version);
    if (at === -1) trail.push(each.version);
    else trail.length = at + 1;
  }
  return trail[trail.indexOf(version) - 1];
}
