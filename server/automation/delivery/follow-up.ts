import { oneLine } from "@/server/base/visible";
import { forkRun, type ForkRequest } from "@/server/engine/fork";
import { leaseFinished } from "@/server/engine/lease-finished";
import type { Comment } from "@/server/forge/forge";
import { crashPoint } from "@/server/machine/crash-points";
import { counted } from "@/server/receipt/figures";
import { listed } from "@/server/receipt/not-verified";
import type { Intent, Work } from "@/server/run/delivery-events";
import { commentLine, MAX_COMMENTS, MAX_COMMENTS_CHARACTERS } from "@/server/run/follow-up";
import { hasAgent } from "@/server/run/outside";
import type { Actor, ChangeRequest, ReviewComment } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import { openVault } from "@/server/secrets/vault";
import { ADDRESSED, takesComments } from "./addressed";
import { Blocked, type Job } from "./job";
import type { Subject } from "./subject";
import { SIDES, treeOf } from "./trees";

const MAX_FOLLOW_UPS = 10;
const COMMENTS_SOURCE = "comments on the pull request";

type FollowUp = Extract<Intent, { effect: "follow_up" }>;

export interface Clash {
  detail: string;
  /** The result on top of the target. */
  work: Work;
  /** The files that hold conflict markers. */
  paths?: string[];
  /** The run whose checks failed. */
  verifier?: RunState;
}

/** Hands a result that does not fit the target to the agent or to a person, as the contract says. */
export async function handBack(
  job: Job,
  { run }: Subject,
  { detail, work, paths, verifier }: Clash,
): Promise<undefined> {
  const { ask, followUps, forgiven } = job.delivery;
  if (ask.kind !== "result" || ask.terms.onConflict === "person") throw new Blocked(detail);
  if (job.delivery.request) return job.move({ kind: "sent_back", detail });
  const tries = followUps.slice(forgiven).filter(({ because }) => because === "conflict").length;
  if (!hasAgent(run)) throw new Blocked(`${detail} ${run.runId} has no agent to take that up.`);
  if (tries >= Math.max(1, ask.terms.rounds))
    throw new Blocked(`${detail} The agent has had it ${counted(tries, "time")}.`);

  const moved = "The branch that this work is for has moved on, and the workspace now holds the work on top of it.";
  const text = paths
    ? `${moved} Both sides changed ${listed(paths)}. Where lines clash, the file shows both, between "<<<<<<< ${SIDES.ours}" and ">>>>>>> ${SIDES.theirs}". Keep what each side meant, and take the markers out.`
    : `${moved} ${detail} Make the two work together, without undoing what the branch has gained.`;
  const instead = { ...onTopOf(work), ...(verifier && { verifications: verifier.verifications }) };
  const request = { by: actorNamed(job, "Belay's delivery"), comments: [{ text }] };
  return startFollowUp(job, run, { effect: "follow_up", because: "conflict", detail }, request, instead);
}

/** True when it has taken up new review comments by people who may write to the repository. */
export async function answerComments(job: Job, { run, rebased }: Subject, number: number): Promise<boolean> {
  const { followUps, forgiven, request } = job.delivery;
  if (!takesComments(job.delivery, run)) return false;
  if (request && (await job.stageStatus()) !== "pending") return false;
  const found = await newComments(job, number);
  if (found.length === 0) return false;
  const authors = listed([...new Set(found.map(({ author }) => oneLine(author, 100)))]);
  const detail = `${authors} left ${counted(found.length, "comment")} on the pull request.`;
  if (followUps.slice(forgiven).filter(({ because }) => because !== "review").length >= MAX_FOLLOW_UPS) {
    throw new Blocked(`${detail} It has had ${MAX_FOLLOW_UPS} follow-ups, which is the most that start unasked.`);
  }
  const { redact } = await openVault(job.settings, job.journal.database, run);
  const comments = found.map((comment) => reviewCommentOf(comment, redact, MAX_COMMENTS_CHARACTERS / found.length));
  const ids = found.map(({ id }) => id);
  if (request) {
    await job.move({ kind: "sent_back", detail: `${detail} ${comments.map(commentLine).join(" ")}`, comments: ids });
    return true;
  }
  const untrustedTools = [...new Set([...run.untrustedTools, COMMENTS_SOURCE])];
  const asked = { by: actorNamed(job, `${authors}, on the forge`), comments, untrusted: COMMENTS_SOURCE };
  const intent = { effect: "follow_up", because: "comments", detail, comments: ids } as const;
  await startFollowUp(job, run, intent, asked, { ...(rebased && onTopOf(rebased.work)), untrustedTools });
  return true;
}

/** The follow-up that a worker started just before it died. */
export async function lookUpFollowUp(job: Job, intent: FollowUp): Promise<boolean> {
  const { organisationId, projectId } = job.row;
  const where = { organisationId, projectId, idempotencyKey: keyOf(job), forkOf: { not: null } };
  const found = await job.journal.database.prisma.run.findFirst({ where, select: { id: true, forkOf: true } });
  if (found?.forkOf) await recordFollowUp(job, intent, found.forkOf, found.id);
  return found !== null;
}

async function newComments(job: Job, number: number): Promise<Comment[]> {
  const { forge } = await job.forge();
  const asking = (await forge.reviewComments(number)).filter(
    ({ id, kind, body }) => !job.delivery.comments.includes(id) && (kind === "review" || ADDRESSED.test(body)),
  );
  const writers = new Set<string>();
  for (const author of new Set(asking.map((comment) => comment.author))) {
    if (author !== "" && (await forge.canWrite(author))) writers.add(author);
  }
  return asking.filter(({ author }) => writers.has(author)).slice(0, MAX_COMMENTS);
}

function reviewCommentOf(
  { author, body, path, line }: Comment,
  redact: (text: string) => string,
  room: number,
): ReviewComment {
  const text = Array.from(redact(body.replace(ADDRESSED, "")))
    .slice(0, room)
    .join("");
  return { text, by: oneLine(author, 100), ...(path && { path: oneLine(redact(path), 1000), line }) };
}

async function startFollowUp(
  job: Job,
  { runId, author }: RunState,
  intent: FollowUp,
  asked: Omit<ChangeRequest, "runId">,
  instead: ForkRequest["instead"],
): Promise<undefined> {
  const { settings, journal } = job;
  await job.intend(intent);
  const row = await journal.database.prisma.run.findUniqueOrThrow({ where: { id: runId } });
  // The contract asked for it, so it runs with the rights of the contract's author and no others.
  const request = { author, review: { runId, ...asked }, instead, idempotencyKey: keyOf(job) };
  const followUp = await forkRun(settings, journal, row, request);
  crashPoint("delivery.after_follow_up");
  return recordFollowUp(job, intent, runId, followUp);
}

async function recordFollowUp(
  job: Job,
  { effect: _effect, ...facts }: FollowUp,
  of: string,
  runId: string,
): Promise<undefined> {
  // Taking the lease gives a run that had no review the one that names its follow-up.
  await (await leaseFinished(job.journal, of)).release(null);
  return job.move({ kind: "followed_up", runId, ...facts });
}

/** What was seen red is a tree of the old base. */
function onTopOf(work: Work): ForkRequest["instead"] {
  return { ...work, tree: treeOf(work), reds: [] };
}

function keyOf({ delivery }: Job): string {
  return `${delivery.id}-follow-up-${delivery.followUps.length}`;
}

function actorNamed({ row }: Job, name: string): Actor {
  return { kind: "token", id: row.id, name };
}
