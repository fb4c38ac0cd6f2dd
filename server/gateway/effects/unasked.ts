import { sha256 } from "@/server/base/digest";
import type { Prisma } from "@/server/database/generated/client";
import { outlastOutage } from "@/server/database/outlast";
import { dialKeyOf, readDial, type Dial } from "@/server/journal/dials";
import { classOf, DEFAULT_FOR_EXTERNAL } from "@/server/policy/defaults";
import { admitsContract } from "@/server/run/dial";
import type { OpenCall, RunState } from "@/server/run/state";
import { isOutside } from "../registry";
import { ruledCall } from "../ruled-call";
import type { Held, Screened } from "../screen";
import type { Gateway } from "../tool";

type Grant = Dial["terms"]["tools"][number];

// The call's own row is left out, so that one which is ruled on again after a crash or a hold counts once.
const USED = `
  SELECT (SELECT count(*)::int FROM dial_calls WHERE root_id = $3 AND tool = $6 AND (run_id, call) <> ($1, $2)) AS run,
    (SELECT count(*)::int FROM dial_calls
     WHERE project_id = $4 AND kind = $5 AND tool = $6 AND day = (now() AT TIME ZONE 'UTC')::date
       AND (run_id, call) <> ($1, $2)) AS day`;

const USE = `
  INSERT INTO dial_calls (run_id, call, root_id, project_id, kind, tool, day)
  VALUES ($1, $2, $3, $4, $5, $6, (now() AT TIME ZONE 'UTC')::date)
  ON CONFLICT (run_id, call) DO UPDATE SET day = excluded.day`;

/** Whether the dial names this call's tool. It counts nothing. */
export async function mayGoUnasked(gateway: Gateway, call: OpenCall, held: Held): Promise<boolean> {
  if (!isHeldByDefaultAlone(gateway, call, held)) return false;
  const { run } = gateway.recorder;
  const { prisma } = gateway.journal.database;
  return (await grantIn(prisma, await readDial(prisma, dialKeyOf(run)), run, held)) !== undefined;
}

/** Clears a held call if the dial names its tool and the caps have room, and counts it against them. */
export async function underDial(gateway: Gateway, call: OpenCall, held: Held): Promise<Screened> {
  if (!isHeldByDefaultAlone(gateway, call, held)) return held;
  const { run } = gateway.recorder;
  const { projectId, kind } = dialKeyOf(run);
  const { tool, args, decision } = held;
  // An agent chooses its calls' ids, and may use one again.
  const earlierCalls = (run.callCounts[tool.name] ?? 0) - Number(call.started);
  const key = sha256(JSON.stringify([call.id, run.turn, earlierCalls]));
  const values = [run.runId, key, run.parent?.rootId ?? run.runId, projectId, kind, tool.name];
  return outlastOutage(() =>
    gateway.journal.database.prisma.$transaction(async (tx): Promise<Screened> => {
      // The lock orders this with every other call, and with a lowering.
      await tx.$executeRaw`SELECT 1 FROM dials WHERE project_id = ${projectId} AND kind = ${kind} FOR NO KEY UPDATE`;
      const dial = await readDial(tx, { projectId, kind });
      const grant = await grantIn(tx, dial, run, held);
      if (!dial || !grant) return held;
      const [used] = await tx.$queryRawUnsafe<[{ run: number; day: number }]>(USED, ...values);
      const full =
        used.run >= grant.perRun ? `${grant.perRun} a run` : used.day >= grant.perDay && `${grant.perDay} a day`;
      if (full) {
        const reason = `${decision.reason} The autonomy dial lets ${full} go unasked, and that is used up.`;
        return { ...held, decision: { ...decision, reason } };
      }
      await tx.$executeRawUnsafe(USE, ...values);
      const rule = `the autonomy dial for ${kind}, version ${dial.version}, set by ${dial.setBy}`;
      return { outcome: "allow", tool, args, decision: { outcome: "allow", rule, risk: decision.risk } };
    }),
  );
}

/** The default is named only when no rule or clause asks too. The dial lifts nothing else. */
function isHeldByDefaultAlone({ recorder: { run }, settings }: Gateway, call: OpenCall, held: Held): boolean {
  const { tool, args, decision } = held;
  if (!isOutside(tool) || decision.rule !== DEFAULT_FOR_EXTERNAL || decision.risk !== "external") return false;
  // What has been put to a person stays theirs, and so does a tool that they have said no to.
  const wasDenied = run.approvals.some(
    ({ request, answer }) => request.tool === tool.name && answer?.decision === "deny",
  );
  if (call.approvalId !== undefined || wasDenied || run.unsandboxed || run.trial) return false;
  // As with a rule, a project cannot lift what the organisation has classed.
  return classOf(run.policy, ruledCall(run, settings, tool, args)).setBy !== "organisation";
}

async function grantIn(
  tx: Pick<Prisma.TransactionClient, "run">,
  dial: Dial | undefined,
  run: RunState,
  { tool }: Held,
): Promise<Grant | undefined> {
  if (dial?.level !== "act" || !isOutside(tool)) return undefined;
  const root =
    run.parent &&
    (await tx.run.findUnique({
      where: { id: run.parent.rootId },
      select: { contractVersion: { select: { digest: true } } },
    }));
  if (!admitsContract(dial.terms, run.contractDigest, root?.contractVersion.digest)) return undefined;
  return dial.terms.tools.find(({ name, definition }) => name === tool.name && definition === tool.definition);
}
