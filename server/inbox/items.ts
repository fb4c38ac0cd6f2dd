import { deliveryIn } from "@/server/automation/delivery/rows";
import { oneLine } from "@/server/base/visible";
import type { Approval, Delivery, Effect, Memory, Run, TriggerFiring } from "@/server/database/generated/client";
import { requestIn } from "@/server/journal/approvals";
import { effectIn } from "@/server/journal/effects";
import type { Journal } from "@/server/journal/journal";
import { proposalView, type ProposalView } from "@/server/learning/loop/read";
import { canaryView, type CanaryView } from "@/server/learning/promotion/read-canary";
import type { Settings } from "@/server/machine/settings";
import { catchUp } from "@/server/memory/intake";
import { questionIn, whatWillHappen } from "@/server/run/approvals";
import { gistOf } from "@/server/run/calls";
import type { InboxItem } from "@/server/run/inbox";
import type { Verdict } from "@/server/run/records";
import type { RunSummary } from "@/server/run/summary";
import { teachCurrent } from "@/server/secrets/known";
import { Redactor } from "@/server/secrets/redaction/redactor";
import { positionOf, type InboxRow } from "./rows";

const LINE_CHARACTERS = 200;

type Words = Pick<InboxItem, "title" | "gist" | "page" | "revision"> & Partial<Pick<InboxItem, "risk" | "verdict">>;
type RunFacts = Pick<Run, "id" | "headSeq" | "verdict"> & RunSummary;

/** A review can send a run's memories back to a person, and `memories` learns of that only when it is next read. */
export async function takeInMemories(journal: Journal, organisationId: string): Promise<void> {
  const { rows } = await journal.database.pool.query<{ id: string }>(
    `SELECT DISTINCT projects.id FROM memory_intake JOIN projects ON projects.id = project_id
     WHERE for_project AND organisation_id = $1`,
    [organisationId],
  );
  for (const { id } of rows) await catchUp(journal, id, "for_project");
}

/** Says in two lines what each row is about. It reads no journal. */
export async function itemsOf(settings: Settings, journal: Journal, rows: InboxRow[]): Promise<InboxItem[]> {
  const { prisma } = journal.database;
  const among = async <Row>(ids: string[], find: (query: { where: { id: { in: string[] } } }) => Promise<Row[]>) =>
    ids.length === 0 ? [] : find({ where: { id: { in: ids } } });
  const idsOf = (...kinds: InboxRow["kind"][]): string[] =>
    rows.filter(({ kind }) => kinds.includes(kind)).map(({ id }) => id);
  const [runRows, approvals, effects, memories, firings] = await Promise.all([
    among(
      rows.flatMap(({ runId }) => runId ?? []),
      (query) => prisma.run.findMany({ ...query, select: { id: true, headSeq: true, verdict: true, summary: true } }),
    ),
    among(idsOf("approval", "plan", "question"), (query) => prisma.approval.findMany(query)),
    among(idsOf("effect"), (query) => prisma.effect.findMany(query)),
    among(idsOf("memory"), (query) => prisma.memory.findMany(query)),
    among(idsOf("firing"), (query) =>
      prisma.triggerFiring.findMany({
        ...query,
        omit: { event: true },
        include: { trigger: { select: { name: true } } },
      }),
    ),
  ]);
  const deliveries = await among(idsOf("delivery"), (query) => prisma.delivery.findMany(query));
  const proposals = await among(idsOf("proposal"), (query) =>
    prisma.proposal.findMany({ ...query, include: { improvement: true } }),
  );
  const canaries = await among(idsOf("canary"), async (query) =>
    Promise.all((await prisma.canary.findMany(query)).map((row) => canaryView(prisma, row))),
  );
  const runs = new Map(runRows.map((run) => [run.id, { ...(JSON.parse(run.summary) as RunSummary), ...run }]));

  // A secret may have been stored after the memory.
  const redactor = new Redactor();
  for (const projectId of new Set(memories.map((memory) => memory.projectId))) {
    await teachCurrent(redactor, { settings, database: journal.database, projectId });
  }
  const words = new Map([
    ...approvals.map((row) => [row.id, approvalWords(row)] as const),
    ...effects.map((row) => [row.id, effectWords(row)] as const),
    ...deliveries.map((row) => [row.id, deliveryWords(row)] as const),
    ...proposals.map((row) => [row.id, proposalWords(proposalView(row))] as const),
    ...canaries.map((view) => [view.id, canaryWords(view)] as const),
    ...firings.map((row) => [row.id, firingWords(row, row.trigger.name)] as const),
    ...memories.map((row) => [row.id, memoryWords({ ...row, text: redactor.redact(row.text) })] as const),
  ]);

  return rows.flatMap((row) => {
    const { id, kind, rank, since, expiresAt, projectId, runId, assignee } = row;
    const run = runId === null ? undefined : runs.get(runId);
    const said = run?.id === id ? runWords(row, run) : words.get(id);
    if (!said) return [];
    return {
      id,
      kind,
      rank,
      position: positionOf(row),
      revision: said.revision,
      title: oneLine(said.title, LINE_CHARACTERS),
      // Cut first, because an argument can be megabytes long.
      gist: oneLine(said.gist.slice(0, LINE_CHARACTERS * 10), LINE_CHARACTERS),
      since: since.toISOString(),
      expiresAt: expiresAt?.toISOString() ?? null,
      projectId,
      runId,
      runName: run?.name ?? null,
      risk: said.risk ?? null,
      verdict: said.verdict ?? null,
      assignee,
      page: said.page,
    };
  });
}

function approvalWords(row: Approval): Words {
  const request = requestIn(row);
  const { kind, tool, args, reason, digest, risk } = request;
  return {
    title: whatWillHappen(request),
    gist: kind === "question" ? questionIn(args) : kind === "call" ? gistOf(tool, args) : reason,
    page: `/runs/${row.runId}`,
    revision: digest,
    ...(kind === "call" && { risk }),
  };
}

function effectWords(row: Effect): Words {
  const { id, tool, args, sends } = effectIn(row);
  return { title: `Did ${tool} take place?`, gist: gistOf(tool, args), page: `/effects/${id}`, revision: `${sends}` };
}

function deliveryWords(row: Delivery): Words {
  const page = `/deliveries?run=${row.runId}`;
  return { title: "The delivery cannot go on", gist: deliveryIn(row)?.blocked ?? "", page, revision: `${row.version}` };
}

function firingWords({ id, detail, claim, projectId }: Omit<TriggerFiring, "event">, trigger: string): Words {
  const page = `/triggers?status=failed&firing=${id}&project=${projectId}`;
  return { title: `The trigger ${trigger} could not start a run`, gist: detail ?? "", page, revision: `${claim}` };
}

function canaryWords({ id, version, status, question, sentence }: CanaryView): Words {
  const title =
    status === "waiting"
      ? `Make version ${version} current?`
      : `The canary of version ${version} ${status === "rolled_back" ? "was rolled back" : "has ended"}`;
  return { title, gist: sentence, page: `/improve/canaries/${id}`, revision: question ?? status };
}

function proposalWords({ id, version, suite, title }: ProposalView): Words {
  const gist = `Accepted on ${suite}. In a model's words: ${title}`;
  return {
    title: `Promote harness version ${version}?`,
    gist,
    page: `/improve/proposals/${id}`,
    revision: `${version}`,
  };
}

function memoryWords({ id, kind, text, digest, projectId }: Memory): Words {
  const page = `/memory?id=${id}&project=${projectId}`;
  return { title: `Keep this ${kind} for the project?`, gist: text, page, revision: digest };
}

function runWords({ kind, since }: InboxRow, { id, headSeq, verdict, objective, cap }: RunFacts): Words {
  if (kind === "receipt" || kind === "audit") {
    const result = { page: `/runs/${id}/receipt`, revision: `${headSeq}`, verdict: verdict as Verdict };
    return {
      title: kind === "audit" ? "Audit what the dial accepted" : "Review the result",
      gist: objective,
      ...result,
    };
  }
  const title = kind === "paused" ? "The run is paused" : `The run waits at the ${cap?.period ?? "spending"} cap`;
  return { title, gist: objective, page: `/runs/${id}`, revision: since.toISOString() };
}
