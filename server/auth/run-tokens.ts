import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import type { Database } from "@/server/database/connect";
import type { Journal } from "@/server/journal/journal";
import { withSignals } from "@/server/journal/signals";
import type { Actor } from "@/server/run/records";
import { newSecret } from "./tokens";

/**
 * A token that opens one run's MCP endpoint and nothing else. A run has one at a time. Null when it has one already and
 * `replace` is false.
 */
export function issueRunToken(journal: Journal, runId: string, by: Actor, replace: boolean): Promise<string | null> {
  return withSignals(journal, runId, async ({ tx, status, send }) => {
    if (status === "finished") throw new BelayError("conflict", `${runId} has finished, so no agent can take it.`);
    const token = `belay_run_${newSecret()}`;
    const where = { id: runId, ...(!replace && { agentTokenHash: null }) };
    const { count } = await tx.run.updateMany({ where, data: { agentTokenHash: sha256(token), agentTokenBy: by.id } });
    if (count === 0) return null;
    await send(newId("invite"), { type: "agent.invited", by });
    return token;
  });
}

export async function runIdOfToken({ prisma }: Database, token: string): Promise<string | undefined> {
  return (await prisma.run.findUnique({ where: { agentTokenHash: sha256(token) }, select: { id: true } }))?.id;
}
