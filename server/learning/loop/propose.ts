import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import type { Prisma, Proposal } from "@/server/database/generated/client";
import { Purse, type NoReply } from "@/server/drafting/purse";
import { problemLine } from "@/server/harness/files";
import { harnessFiles } from "@/server/journal/harness";
import { crashPoint } from "@/server/machine/crash-points";
import { quoteFor, reservationWithin } from "@/server/models/allowance";
import type { Model, ModelRequest } from "@/server/models/model";
import { openModel } from "@/server/models/open";
import { MAX_PROPOSER_SKILL_CHARACTERS } from "@/server/run/improvements";
import type { ModelReply } from "@/server/run/values";
import { teachCurrent } from "@/server/secrets/known";
import { Redactor } from "@/server/secrets/redaction/redactor";
import { checkHarness, saveHarness } from "../harness/save";
import { guard, type Admitted, type Bounds, type Refusal } from "./guard";
import { HeldOutNames } from "./held-out-names";
import { earlierProposals, historyLines, notToRepeat } from "./history";
import { finish, storable, type Loop } from "./loop";
import { baselineTrials, examplesOf } from "./mine";
import { textOfReply } from "./reply";
import { proposerRequest } from "./request";
import { reviseSkill, skillsOf, whyNoRoom } from "./skills";
import { pinProposer } from "./start";
import { ASKING, weaknessesIn } from "./terms";

const REPLY_MS = 10 * 60_000;
const LOST = "The request was interrupted. It is not sent again, and counts at the most that it can have cost.";

/** Asks for one proposal. Its row comes first, so that no crash has a request paid for twice or not counted. */
export async function ask(loop: Loop, place: number, signal: AbortSignal): Promise<void> {
  const { settings, journal, organisationId, projectId, row, terms, round, leftUsd } = loop;
  const { prisma } = journal.database;
  const model = await openModel(await pinProposer(loop, terms.proposer), { settings, blobs: journal.blobs });
  const request = await requestOf(loop);
  const usd = mostUsd(model, request, leftUsd);
  if (usd === undefined) return finish(loop, "usd");
  const id = newId("pro");
  const owners = { organisationId, projectId, improvementId: row.id };
  await prisma.proposal.create({ data: { id, ...owners, round: round.number, place, status: ASKING, usd } });

  const purse = new Purse({ journal, projectId, model, limitUsd: leftUsd });
  const clock = AbortSignal.timeout(REPLY_MS);
  let reply: ModelReply | NoReply;
  try {
    reply = await purse.ask(request, AbortSignal.any([clock, signal]));
  } catch (error) {
    if (!clock.aborted && !signal.aborted) throw error;
    reply = { cause: clock.aborted ? "The proposer took too long." : LOST, isSetup: true };
  }
  crashPoint("proposal.before_store");
  const paid = usd === null ? null : (purse.cost.usd ?? usd) + (purse.cost.possibleUsd ?? 0);
  const redactor = new Redactor();
  await teachCurrent(redactor, { settings, database: journal.database, projectId });
  const data =
    "cause" in reply
      ? refused({ ground: "no_reply", reason: redactor.redact(reply.cause) })
      : { reply: redactor.redact(textOfReply(reply)) };
  await prisma.proposal.updateMany({ where: { id, status: ASKING }, data: { ...data, usd: paid } });
  crashPoint("proposal.after_store");
  // The project's cap, which another request would only meet again.
  if ("cause" in reply && !reply.isSetup) await finish(loop, "failed", reply.cause);
}

/** Refuses a stored reply, or saves its draft and its revision of a skill. */
export async function ruleOn(loop: Loop, { id, reply }: Proposal): Promise<void> {
  const { journal, organisationId, projectId, row, terms } = loop;
  const { prisma } = journal.database;
  const where = { id, status: ASKING };
  const found: Admitted | Refusal =
    reply === null ? { ground: "no_reply", reason: LOST } : guard(reply, await boundsOf(loop));
  const saved = "ground" in found ? found : await saveDraft(loop, found);
  if ("ground" in saved) return void (await prisma.proposal.updateMany({ where, data: refused(saved) }));
  crashPoint("proposal.after_draft");
  const { version, body, skill } = saved;
  await prisma.$transaction(async (tx) => {
    const data = { status: "evaluating", version, body: JSON.stringify(body) };
    const { count } = await tx.proposal.updateMany({ where, data });
    if (count === 0 || !skill) return;
    const revision = { name: skill.name, text: storable(skill.text, MAX_PROPOSER_SKILL_CHARACTERS) };
    const source = { savedBy: terms.proposer, proposalId: id };
    await reviseSkill(tx, { organisationId, projectId, suite: row.suite, ...revision, ...source });
  });
}

async function saveDraft(loop: Loop, admitted: Admitted): Promise<(Admitted & { version: number }) | Refusal> {
  const { settings, journal, projectId, row, terms } = loop;
  const { body, edits, skill } = admitted;
  const editing = { settings, database: journal.database, projectId };
  const full = skill && whyNoRoom(await skillsOf(journal.database.prisma, row), skill);
  if (full) return { ground: "too_large", reason: full, body };
  const change = { parent: row.baseline, edits };
  const checked = await checkHarness(editing, change);
  if (!checked.ok) return { ground: "invalid", reason: checked.problems.map(problemLine).join(" "), body };
  const about = { message: storable(body.title), by: terms.proposer, draft: true };
  const { version, changed } = await saveHarness(editing, { ...change, ...about });
  return changed ? { ...admitted, version } : { ground: "invalid", reason: "It changes nothing.", body };
}

function refused({ ground, reason, body }: Refusal): Prisma.ProposalUpdateManyMutationInput {
  return { status: "refused", ground, reason: storable(reason), body: JSON.stringify(body), decidedAt: new Date() };
}

/** Null when the price is unknown, and undefined when what is left cannot pay for a reply. */
function mostUsd({ tariff }: Model, request: ModelRequest, leftUsd: number): number | null | undefined {
  if (!tariff) return 0;
  if (tariff.price) return reservationWithin(quoteFor(tariff, tariff.price, request, undefined), leftUsd)?.usd;
  if (leftUsd === Infinity) return null;
  throw new BelayError("setup", `${tariff.model} no longer has a known price, so the cap on spend cannot hold.`);
}

async function requestOf(loop: Loop): Promise<ModelRequest> {
  const { journal, row, terms, round } = loop;
  const { files, examples, heldOut } = await boundsOf(loop);
  return proposerRequest({
    forced: forcedForm(loop),
    turn: row.proposals.length + 1,
    windowTokens: terms.proposerTokens,
    skills: await skillsOf(journal.database.prisma, row),
    trials: await baselineTrials(journal, row),
    weaknesses: weaknessesIn(round),
    history: historyLines(await earlierProposals(journal.database, row), heldOut),
    files,
    examples,
    heldOut,
  });
}

/** A local server then decodes by the schema. Hosted models follow it unforced, and some refuse to be forced. */
function forcedForm({ row: { proposals }, terms }: Loop): ModelRequest["forced"] {
  if (!terms.proposer.startsWith("compatible/")) return undefined;
  // Some servers take no schema, and some models have no tools. So the forms take turns until a reply can be read.
  const read = proposals.findIndex(({ body }) => body !== null);
  return (read < 0 ? proposals.length : read) % 2 === 0 ? "json" : "call";
}

async function boundsOf({ journal, projectId, row, terms, round }: Loop): Promise<Bounds> {
  const { database } = journal;
  const heldIn = terms.cases.held_in.map(({ name }) => name);
  // Also those that this loop leaves out.
  const others = await database.prisma.evalCase.findMany({
    where: { projectId, suite: { name: row.suite }, split: "held_out", retiredAt: null },
    select: { name: true },
  });
  const heldOut = [...terms.cases.held_out, ...others].map(({ name }) => name);
  return {
    files: await harnessFiles({ database, projectId }, row.baseline),
    heldIn,
    heldOut: new HeldOutNames(heldOut, heldIn),
    examples: await examplesOf(journal, weaknessesIn(round)),
    tried: notToRepeat(await earlierProposals(database, row), row),
  };
}
