import { BelayError } from "@/server/base/errors";
import type { Prisma, ProposerSkill } from "@/server/database/generated/client";
import { MAX_PROPOSER_SKILLS } from "@/server/run/improvements";

type Client = Pick<Prisma.TransactionClient, "proposerSkill" | "$executeRaw">;
type OfSuite = Pick<ProposerSkill, "projectId" | "suite">;

export interface Skill {
  name: string;
  /** 0 is Belay's own. */
  version: number;
  text: string;
}

const FIRST: Skill = {
  name: "method",
  version: 0,
  text: "Find the earliest step that went wrong, and change what led to it. Prefer one general instruction to many special ones.",
};

/** What guides a suite's proposer now. */
export async function skillsOf(client: Client, { projectId, suite }: OfSuite): Promise<Skill[]> {
  const rows = await client.proposerSkill.findMany({
    where: { projectId, suite },
    orderBy: [{ name: "asc" }, { version: "desc" }],
    distinct: "name",
    select: { name: true, version: true, text: true },
  });
  return [...(rows.some(({ name }) => name === FIRST.name) ? [] : [FIRST]), ...rows].filter(({ text }) => text !== "");
}

export function whyNoRoom(skills: Skill[], { name, text }: Omit<Skill, "version">): string | undefined {
  if (text === "" || skills.filter((each) => each.name !== name).length < MAX_PROPOSER_SKILLS) return undefined;
  return `A proposer has ${MAX_PROPOSER_SKILLS} skills at most. Revise or remove one.`;
}

/** Adds a version, unless the skill has this text already. An empty text removes the skill. */
export async function reviseSkill(
  tx: Client,
  revision: Omit<ProposerSkill, "number" | "version" | "savedAt">,
): Promise<void> {
  const { projectId, suite, name, text } = revision;
  await tx.$executeRaw`SELECT 1 FROM projects WHERE id = ${projectId} FOR NO KEY UPDATE`;
  const skills = await skillsOf(tx, revision);
  if (text === (skills.find((each) => each.name === name)?.text ?? "")) return;
  const full = whyNoRoom(skills, revision);
  if (full) throw new BelayError("too_large", full);
  const version = (await tx.proposerSkill.count({ where: { projectId, suite, name } })) + 1;
  await tx.proposerSkill.create({ data: { ...revision, version } });
}
