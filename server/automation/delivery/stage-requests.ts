import { derivedId } from "@/server/base/ids";
import { deliverSchema, type Deliver } from "@/server/contract/deliver";
import { connectionTo } from "@/server/forge/connections";
import { answerAction } from "@/server/journal/actions";
import type { Journal } from "@/server/journal/journal";
import { readOnFrom } from "@/server/journal/read";
import { crashPoint } from "@/server/machine/crash-points";
import { shortCommit } from "@/server/receipt/deliveries";
import type { Delivery } from "@/server/run/delivery";
import type { Ask } from "@/server/run/delivery-events";
import type { RunState } from "@/server/run/state";
import { stageNamed } from "@/server/workflow/definition";
import { actionRequestSchema, type ActionRequest } from "@/server/workflow/events";
import { lowerDial } from "../autonomy/change";
import { createDelivery, deliveryIn, interject } from "./rows";

const MAX_LABELS = 20;

type Answer = { ok: boolean; detail: string };

/** Turns what a workflow's stage asks for into a delivery. Doing it again after a crash changes nothing. */
export async function takeRequest(journal: Journal, text: string): Promise<void> {
  const action = actionRequestSchema.parse(JSON.parse(text));
  const { id, workflowId, stage, runId = workflowId } = action;
  const { prisma } = journal.database;
  const workflow = await readOnFrom(journal, workflowId, undefined);
  const rows = await prisma.delivery.findMany({
    where: { runs: { some: { runId: workflowId } } },
    orderBy: { number: "asc" },
  });
  const deliveries = rows.flatMap((row) => deliveryIn(row) ?? []);
  const request = { id, workflowId, stage };

  const sentBack = deliveries.find((each) => each.request?.stage === stage && each.sentBack !== undefined && !each.end);
  const move = {
    kind: "followed_up",
    runId,
    because: "loop",
    detail: "The workflow went round again.",
    request,
  } as const;
  const taker =
    sentBack &&
    deliveryIn(
      await interject(journal, sentBack.id, (now) => (now?.end || now?.request?.id === id ? undefined : move)),
    );
  if (![taker, ...deliveries].some((each) => each?.request?.id === id)) {
    const ask = await askOf(journal, action, workflow, deliveries);
    const { organisationId, projectId, author: by } = workflow;
    const owner = { id: derivedId("dlv", id), organisationId, projectId, runId };
    if ("ok" in ask) await answerAction(journal, { requestId: id, outputs: {}, ...ask });
    else {
      await createDelivery(journal, owner, { kind: "requested", ask, by, request }, async (tx) => {
        // At once, or the dial would go on accepting such work while the revert waits for its merge.
        if (ask.kind === "revert")
          await lowerDial(tx, { runId, by: workflow.name, reason: "Its workflow proposed a revert." });
      });
    }
  }
  crashPoint("delivery.after_request");
  await prisma.workflowAction.updateMany({ where: { id }, data: { dueAt: null } });
}

export async function askOf(
  journal: Journal,
  action: ActionRequest,
  workflow: RunState,
  deliveries: Delivery[],
): Promise<Ask | Answer> {
  const { kind, options, inputs, runId = "" } = action;
  const text = (name: string): string | undefined => (inputs[name] === undefined ? undefined : String(inputs[name]));
  if (kind === "deliver") return { kind: "result", runId, terms: termsOf(action, workflow), asItIs: true };
  if (kind === "revert") {
    const { id: of, end, reverted } = deliveries.find(({ request }) => request?.id === action.earlierId) ?? {};
    if (reverted) return { ok: true, detail: `It is already reverted, in ${shortCommit(reverted.commit)}.` };
    if (!of || end?.kind !== "merged")
      return { ok: false, detail: "That stage merged nothing, so there is nothing to revert." };
    return { kind: "revert", of, commit: end.commit, reason: text("reason") };
  }

  const { projectId, origin, base } = workflow;
  const delivered = deliveries.findLast(({ ask, pull }) => ask.kind === "result" && pull);
  const named = typeof options.forge === "string" ? options.forge : undefined;
  const ofSource = await connectionTo({ database: journal.database, projectId }, base.source ?? "");
  const forge = named ?? origin?.forge ?? delivered?.place?.forge ?? ofSource?.name;
  const body = text("body") ?? "";
  if (kind === "open_issue") {
    const labels = Array.isArray(inputs.labels) ? inputs.labels.map(String) : [];
    if (labels.length > MAX_LABELS) return { ok: false, detail: `An issue takes ${MAX_LABELS} labels at most.` };
    return { kind: "issue", forge, title: text("title") ?? "", body, labels };
  }

  const threads = [
    { on: options.on === "pull_request" ? "pull" : "issue", number: inputs.number, forge },
    { on: "issue", number: origin?.issue, forge: origin?.forge },
    { on: "pull", number: delivered?.pull?.number, forge: delivered?.place?.forge },
    { on: "pull", number: origin?.pullRequest, forge: origin?.forge },
  ] as const;
  const wanted = options.on === undefined ? undefined : threads[0].on;
  const thread = threads.find(
    (each) => each.number !== undefined && (wanted ?? each.on) === each.on && (named ?? each.forge) === each.forge,
  );
  if (thread) return { kind: "comment", ...thread, number: Number(thread.number), body };
  return {
    ok: false,
    detail: 'No issue started this workflow, and it has no pull request. Give "number" under "with".',
  };
}

/** Only a loop can take a result back to an agent. Without one, a comment must not fail the stage. */
function termsOf({ options, stage }: ActionRequest, { workflow }: RunState): Deliver {
  const terms = deliverSchema.parse(options);
  const loops = workflow !== undefined && stageNamed(workflow.definition, stage).loop !== undefined;
  return loops ? terms : { ...terms, onConflict: "person", onReview: "ignore" };
}
