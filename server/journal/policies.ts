import { BelayError } from "@/server/base/errors";
import { audit } from "@/server/database/audit";
import type { Prisma } from "@/server/database/generated/client";
import type { Policy } from "@/server/policy/parse-policy";
import type { PolicyLayer } from "@/server/run/rights";
import type { Journal } from "./journal";

/** An organisation or a project, by its id. */
export interface PolicyOwner {
  level: PolicyLayer["level"];
  id: string;
}

export interface PolicyVersion extends PolicyLayer {
  text: string;
  savedBy: string | null;
  savedAt: string | null;
}

/** Newest first, from `upTo` down. */
export async function policyVersions(
  { database }: Journal,
  owner: PolicyOwner,
  { limit, upTo }: { limit: number; upTo?: number | undefined },
): Promise<PolicyVersion[]> {
  const rows = await database.prisma.policyVersion.findMany({
    where: { ownerId: owner.id, version: { lte: upTo } },
    orderBy: { version: "desc" },
    take: limit,
  });
  return rows.map(({ layer, text, savedBy, savedAt }) => ({
    ...(JSON.parse(layer) as PolicyLayer),
    text,
    savedBy,
    savedAt: savedAt.toISOString(),
  }));
}

/** Version 0 is the empty policy that every owner starts with. */
export async function currentPolicy(journal: Journal, owner: PolicyOwner): Promise<PolicyVersion> {
  const [latest] = await policyVersions(journal, owner, { limit: 1 });
  const empty = { rules: [], risks: {}, text: "rules: []\n", savedBy: null, savedAt: null };
  return latest ?? { level: owner.level, version: 0, ...empty };
}

/** Stores the version after `basedOn`. The table's key lets only one of two editors have it. */
export async function savePolicy(
  journal: Journal,
  owner: PolicyOwner,
  { basedOn, policy, text, savedBy }: { basedOn: number; policy: Policy; text: string; savedBy: string },
  /** Writes what must exist exactly when the version does. */
  alongside?: (tx: Prisma.TransactionClient) => Promise<void>,
): Promise<number> {
  const version = basedOn + 1;
  const layer = JSON.stringify({ level: owner.level, version, ...policy });
  const isCurrent = (await currentPolicy(journal, owner)).version === basedOn;
  const data = [{ ownerId: owner.id, version, text, layer, savedBy }];
  const store = (): Promise<boolean> =>
    journal.database.prisma.$transaction(async (tx) => {
      const { count } = await tx.policyVersion.createMany({ data, skipDuplicates: true });
      if (count === 0) return false;
      await alongside?.(tx);
      await audit(journal.database, tx, { target: owner.id, level: owner.level, version });
      return true;
    });
  if (isCurrent && (await store())) return version;
  const current = await currentPolicy(journal, owner);
  throw new BelayError(
    "conflict",
    `The ${owner.level}'s policy is at version ${current.version}, and this edit is based on version ${basedOn}. Read it again, and make your change there.`,
  );
}
