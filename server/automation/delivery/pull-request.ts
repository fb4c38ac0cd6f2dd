import { sha256 } from "@/server/base/digest";
import { ForgeError } from "@/server/forge/errors";
import type { PullRequest } from "@/server/forge/forge";
import { crashPoint } from "@/server/machine/crash-points";
import { log } from "@/server/machine/log";
import { shortCommit } from "@/server/receipt/deliveries";
import type { MoveOf } from "@/server/run/delivery";
import type { Proposal } from "@/server/run/delivery-events";
import { knownPublicUrl } from "@/server/webhooks/public-url";
import type { Job } from "./job";
import type { Trip } from "./propose";
import { fitted } from "./words";

const STATUS_CONTEXT = "belay/verified";

interface Description {
  title: string;
  body: string;
  standing: string;
  url: string | undefined;
}

async function descriptionOf({ job, subject, place }: Trip, { commit, parent }: Proposal): Promise<Description> {
  const { title, body, standing } = subject.wording(place.repository);
  const { forge, connection } = await job.forge();
  const { forge: startedOn, issue } = subject.run.origin ?? {};
  const origin = await knownPublicUrl(job.settings, job.journal.database);
  const url = origin && `${origin}/runs/${subject.run.runId}/receipt`;
  const again = subject.rebased?.runIds.map((runId) => `\`${runId}\``).join(", ");
  const end = [
    `---\n\nThis speaks of the commit \`${shortCommit(commit)}\` and no other.`,
    ...(again ? [`The result was rebased onto \`${shortCommit(parent)}\`, and checked again there by ${again}.`] : []),
    ...(issue !== undefined && startedOn === connection.name ? [`It is for #${issue}.`] : []),
    ...(url ? [`[The receipt in Belay](${url})`] : []),
  ];
  return { title, standing, url, body: fitted(body, end.join(" "), forge.bodyLimit) };
}

/** Brings the commit's status and the pull request's text up to date. Both are safe to repeat, so they need no intent. */
export async function describe(trip: Trip, pushed: Proposal): Promise<void> {
  const { job, subject } = trip;
  const description = await descriptionOf(trip, pushed);
  const digest = sha256(JSON.stringify([pushed.commit, description]));
  if (digest === job.delivery.described) return;
  const { title, body, standing, url } = description;
  const { forge } = await job.forge();
  const { isVerified } = subject;
  await job.confirm();
  const state = isVerified ? "success" : "failure";
  await forge.setStatus(pushed.commit, { state, context: STATUS_CONTEXT, description: standing, url });
  if (job.delivery.pull) await forge.updatePullRequest(job.delivery.pull.number, { title, body });
  crashPoint("delivery.after_describe");
  await job.move({ kind: "described", digest, isVerified });
}

export async function open(trip: Trip, pushed: Proposal): Promise<undefined> {
  const { job, place } = trip;
  const { title, body } = await descriptionOf(trip, pushed);
  const { forge } = await job.forge();
  await job.intend({ effect: "open" });
  const { number, url } = await forge.openPullRequest({ head: place.branch, base: place.target, title, body });
  crashPoint("delivery.after_open");
  return job.move({ kind: "opened", number, url });
}

/** Ends the delivery, and with it the pull request if there is one. */
export async function close(job: Job, end: MoveOf<"closed" | "emptied">): Promise<undefined> {
  const { pull } = job.delivery;
  if (!pull) return job.move(end);
  const { forge } = await job.forge();
  await job.intend({ effect: "close" });
  await forge.updatePullRequest(pull.number, { state: "closed" });
  crashPoint("delivery.after_close");
  return job.move(end);
}

/** Records what has become of a pull request that is no longer open. */
export async function recordEnd(
  job: Job,
  { state, headCommit, mergeCommit, endedBy }: PullRequest,
): Promise<undefined> {
  const { pushed, intent } = job.delivery;
  const { connection } = await job.forge();
  const by = endedBy || "Someone";
  if (state !== "merged") return job.move({ kind: "closed", detail: `${by} closed the pull request on the forge.` });
  const isOwn = intent?.effect === "merge" && (!endedBy || endedBy === connection.login);
  const isAsProposed = headCommit === pushed?.commit;
  return job.move({ kind: "merged", commit: mergeCommit ?? headCommit, ...(!isOwn && { by }), isAsProposed });
}

/** Moves the target from the commit's parent to the commit, or leaves it as it is. */
export async function merge(trip: Trip, number: number, { commit, parent }: Proposal): Promise<undefined> {
  const { job, subject, place, remote } = trip;
  const { forge } = await job.forge();
  await job.intend({ effect: "merge" });
  const outcome = await forge.mergePullRequest(number, { head: commit });
  if (outcome.kind === "refused") throw new MergeRefused(outcome.reason, { retry: true });
  if (outcome.kind === "merged") {
    crashPoint("delivery.after_merge");
    return job.move({ kind: "merged", commit: outcome.commit, isAsProposed: true });
  }
  if (outcome.kind === "unguarded") {
    const { objects } = await job.snapshots(subject.work);
    if ((await remote.fetch(objects, place.branch, 2)) !== commit) return undefined;
    await job.confirm();
    const isMerged = await remote.push(objects, place.target, { from: parent, to: commit }).catch((error: unknown) => {
      const isRefusal = error instanceof ForgeError && !error.retry;
      throw isRefusal ? new ForgeError(`${error.message} ${outcome.fix}`, { retry: false }) : error;
    });
    if (isMerged) crashPoint("delivery.after_merge");
    return isMerged ? recordPushedMerge(job, number, commit) : undefined;
  }
  const heads = await remote.heads(place.target, place.branch);
  if (heads.get(place.target) !== parent || heads.get(place.branch) !== commit) return undefined;
  throw new ForgeError("The pull request does not show the last push yet.", { retry: true });
}

/** The forge's own rules hold the merge back, such as a missing approval. That may last, so others go first. */
export class MergeRefused extends ForgeError {}

export async function recordPushedMerge(job: Job, number: number, commit: string): Promise<undefined> {
  const { forge } = await job.forge();
  await job.confirm();
  await forge.markMerged(number, commit).catch((error: unknown) => {
    if (!(error instanceof ForgeError) || error.retry) throw error;
    log.warn(`Merged ${shortCommit(commit)}, but could not end pull request ${number}: ${error.message}`);
  });
  return job.move({ kind: "merged", commit, isAsProposed: true });
}
