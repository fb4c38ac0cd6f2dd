import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { oneLine } from "@/server/base/visible";
import type { Prisma, StoredComment } from "@/server/database/generated/client";
import type { Journal } from "@/server/journal/journal";
import type { Actor } from "@/server/run/records";
import { handedOn, requireRoomFor, type Side } from "@/server/run/stored-comments";
import { leaseFinished } from "./lease-finished";
import { requireUnreviewed } from "./review";

type Transaction = Prisma.TransactionClient;

export interface NewComment {
  text: string;
  path?: string | undefined;
  line?: number | undefined;
  side: Side;
}

/** A person is the same one through each of their tokens. */
export function personOf({ id, owner }: Actor): string {
  return owner ?? id;
}

/**
 * Changes the comments of a result that awaits its review. The run's lease keeps a review out meanwhile, so no comment
 * is stored that a request for changes has just missed.
 */
export async function changeComments<Result>(
  journal: Journal,
  runId: string,
  change: (tx: Transaction, tree: string) => Promise<Result>,
): Promise<Result> {
  const lease = await leaseFinished(journal, runId);
  try {
    requireUnreviewed(lease.run);
    const { tree } = lease.run;
    return await journal.database.prisma.$transaction((tx) => change(tx, tree));
  } finally {
    await lease.release(null);
  }
}

export async function addComment(
  tx: Transaction,
  on: { runId: string; tree: string },
  by: Actor,
  comment: NewComment,
): Promise<StoredComment> {
  const data = { id: newId("cmt"), ...on, ...comment, authorId: personOf(by), authorName: by.name };
  const added = await tx.storedComment.create({ data });
  await requireRoom(tx, on);
  return added;
}

export async function editComment(
  tx: Transaction,
  on: { runId: string; tree: string },
  by: Actor,
  { id, text }: { id: string; text: string },
): Promise<StoredComment> {
  await requireOwn(tx, on.runId, id, by);
  const edited = await tx.storedComment.update({ where: { id }, data: { text, editedAt: new Date() } });
  await requireRoom(tx, on);
  return edited;
}

/** Without `by`, anyone's. */
export async function deleteComment(tx: Transaction, runId: string, id: string, by: Actor | undefined): Promise<void> {
  await requireOwn(tx, runId, id, by);
  await tx.storedComment.delete({ where: { id } });
}

async function requireOwn(tx: Transaction, runId: string, id: string, by: Actor | undefined): Promise<void> {
  const comment = await tx.storedComment.findFirst({ where: { id, runId } });
  if (!comment) {
    throw new BelayError(
      "not_found",
      `${runId} has no comment "${oneLine(id)}". "belay comment list ${runId}" lists them.`,
    );
  }
  if (by && comment.authorId !== personOf(by)) {
    throw new BelayError("forbidden", `That comment is by ${oneLine(comment.authorName)}. Add one of your own.`);
  }
}

async function requireRoom(tx: Transaction, { runId, tree }: { runId: string; tree: string }): Promise<void> {
  requireRoomFor((await tx.storedComment.findMany({ where: { runId } })).map((each) => handedOn(each, tree)));
}
