import type { Connection } from "@/server/forge/connections";
import { answerComments, handBack } from "./follow-up";
import { Blocked, type Job, type Next } from "./job";
import { takeTurn, type Rest } from "./lease";
import { lookUpIntent } from "./look-up";
import { choosePlace, requireMerging, requireTarget } from "./place";
import { foreignPush, propose, standingWork, type Trip } from "./propose";
import { close, describe, merge, open, recordEnd } from "./pull-request";
import { Remote } from "./remote";
import { movesIn } from "./rows";
import { reasonToEnd, untilCleared } from "./standing";
import { subjectOf } from "./subject";
import { treeOf } from "./trees";
import { findingOf } from "./verify-again";

const POLL_MS = { least: 60_000, most: 15 * 60_000 };
/** The one before wakes it. This is for when that one's worker died just then. */
const TURN_MS = 10_000;

/** One step of a branch or a pull request on a forge. It begins with what the forge says, whatever Belay last knew. */
export async function stepOnForge(job: Job): Promise<Next> {
  const { place, pull } = job.delivery;
  if (!place) return stepBeforePlace(job);
  const { forge, connection } = await job.forge();
  const remote = new Remote(job.settings, forge, await job.folder("remote"));
  if (await lookUpIntent(job, place, remote)) return undefined;

  const subject = await subjectOf(job);
  const seen = pull && (await forge.readPullRequest(pull.number));
  const reason = await reasonToEnd(job, subject);
  const wasClosedHere = seen?.state === "closed" && job.delivery.intent?.effect === "close";
  if (wasClosedHere) return job.move(reason ?? alreadyIn(place.target));
  if (seen && seen.state !== "open") return recordEnd(job, seen);
  if (reason) return close(job, reason);

  const waiting = await untilCleared(job, subject, restOf(job));
  if (waiting !== "cleared") return waiting;
  requireTarget(connection, place.target);
  if (seen && seen.base !== place.target) {
    throw new Blocked(`Someone pointed the pull request at ${seen.base}. Point it back at ${place.target} and retry.`);
  }
  return stepWithResult({ job, subject, place, remote }, connection);
}

/** An open pull request is polled, less and less often, for a server that no webhook reaches. */
export function restOf(job: Job): Rest {
  if (!job.hasBegun || !job.delivery.pull) return { dueInMs: null };
  const quietMs = Date.now() - Date.parse(movesIn(job.row).at(-1)?.at ?? "");
  return { dueInMs: Math.min(Math.max(POLL_MS.least, quietMs / 20), POLL_MS.most) };
}

async function stepBeforePlace(job: Job): Promise<Next> {
  const subject = await subjectOf(job);
  const reason = await reasonToEnd(job, subject);
  if (reason) return job.move(reason);
  const waiting = await untilCleared(job, subject, restOf(job));
  return waiting === "cleared" ? choosePlace(job, subject.work.base) : waiting;
}

async function stepWithResult(trip: Trip, connection: Connection): Promise<Next> {
  const { job, subject, place, remote } = trip;
  const { ask, pushed, pull } = job.delivery;
  const { rebased } = subject;
  const heads = await remote.heads(place.target, place.branch);
  if (!heads.has(place.target))
    throw new Blocked(`${place.repository} has no branch ${place.target}. Create it and retry.`);
  if (heads.get(place.branch) !== pushed?.commit) throw foreignPush(place, heads.get(place.branch));

  const terms = ask.kind === "result" ? ask.terms : undefined;
  const merges = terms?.to === "pull_request" && (terms.merge ?? connection.merge);
  const isToMerge = merges && connection.merge && subject.isAccepted;
  if (rebased) {
    const finding = await findingOf(job, subject, rebased);
    if (finding.kind === "pending") return job.wait("verification", { ...restOf(job), keepsTurn: true });
    if (finding.kind === "broken") {
      return handBack(job, subject, { detail: finding.detail, work: rebased.work, verifier: finding.run });
    }
  }

  const standing = pushed?.tree === treeOf(standingWork(subject)) ? pushed : undefined;
  if (standing) {
    await describe(trip, standing);
    if (terms?.to === "branch") return job.move({ kind: "delivered", branch: place.branch, commit: standing.commit });
    if (!pull) return open(trip, standing);
    if (await answerComments(job, subject, pull.number)) return undefined;
    if (merges && subject.isAccepted) requireMerging(connection);
    if (!isToMerge) return job.wait(merges ? "acceptance" : "forge", restOf(job));
  }
  if (isToMerge && !(await takeTurn(job.journal, job.lease))) return job.wait("turn", { dueInMs: TURN_MS });
  if (pull && standing && standing.parent === heads.get(place.target)) return merge(trip, pull.number, standing);
  return (await propose(trip, isToMerge)) === "already" ? close(job, alreadyIn(place.target)) : undefined;
}

function alreadyIn(target: string): { kind: "emptied"; detail: string } {
  return { kind: "emptied", detail: `${target} already has this change, so there is nothing to deliver.` };
}
