import type { Forge, Thread } from "@/server/forge/forge";
import { crashPoint } from "@/server/machine/crash-points";
import type { Ask } from "@/server/run/delivery-events";
import type { Job, Next } from "./job";
import { reasonToEnd } from "./standing";
import { asPost, defused, fitted, markerOf } from "./words";

type Post = Extract<Ask, { kind: "issue" | "comment" }>;
type Posted = { number?: number; url: string };

/** One step of an issue or a comment. */
export async function stepOfPost(job: Job, post: Post): Promise<Next> {
  const { id, intent, blocked } = job.delivery;
  if (blocked !== undefined) return { dueInMs: null };
  const marker = markerOf(id);
  // After a restore, it may have been posted with no intent on record.
  const earlier = (intent || job.row.version > 1) && (await find((await job.forge(post.forge)).forge, post, marker));
  if (earlier) return job.move({ kind: "delivered", ...earlier });
  const reason = await reasonToEnd(job);
  if (reason) return job.move(reason);

  const { forge, connection } = await job.forge(post.forge);
  // Broken into lines first, since the cut falls between two.
  const lines = post.body.replace(/.{2000}(?=.)/gu, "$&\n");
  const body = fitted(asPost(lines, `${connection.url}/${connection.repository}`), marker, forge.bodyLimit);
  await job.intend({ effect: "post" });
  const posted = await send(forge, post, body);
  crashPoint("delivery.after_post");
  return job.move({ kind: "delivered", ...posted });
}

async function send(forge: Forge, post: Post, body: string): Promise<Posted> {
  if (post.kind === "comment") return { url: (await forge.comment(threadOf(post), body)).url };
  const { number, url } = await forge.openIssue({ title: defused(post.title), body, labels: post.labels });
  return { number, url };
}

async function find(forge: Forge, post: Post, marker: string): Promise<Posted | undefined> {
  if (post.kind === "issue") {
    const issue = await forge.findIssue(marker);
    return issue && { number: issue.number, url: issue.url };
  }
  const comment = (await forge.listComments(threadOf(post))).find(({ body }) => body.includes(marker));
  return comment && { url: comment.url };
}

function threadOf({ on, number }: Extract<Post, { kind: "comment" }>): Thread {
  return { kind: on, number };
}
