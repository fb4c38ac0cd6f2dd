import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { ForgeError } from "@/server/forge/errors";
import { openForge } from "@/server/forge/open";
import type { Journal } from "@/server/journal/journal";
import { ensureHomeFolder } from "@/server/machine/home";
import type { Settings } from "@/server/machine/settings";
import { shortCommit } from "@/server/receipt/deliveries";
import { resultRunOf, type Delivery } from "@/server/run/delivery";
import { removeFolder } from "@/server/workspace/folders";
import { lowerDial } from "../autonomy/change";
import { HISTORY_DEPTH, Remote, type PastCommit } from "./remote";
import { deliveryIn, interject } from "./rows";
import type { Watch } from "./watches";

/** As git, GitHub and GitLab word a revert. */
const REVERTS = /\breverts (?:commit ([\da-f]{7,64})\b|merge request !(\d+)|([\w./-]+)#(\d+))/gi;

/** Reads a target that has moved for commits that revert a delivered one. A failure waits for the next look. */
export async function lookForReverts(
  settings: Settings,
  journal: Journal,
  watch: Watch,
  cutOff: AbortSignal,
): Promise<void> {
  const { database } = journal;
  const { connectionId, target, projectId } = watch;
  const folder = await mkdtemp(join(ensureHomeFolder(settings, "scratch"), "target-"));
  try {
    const { forge, connection } = await openForge({ settings, database, projectId }, connectionId, cutOff);
    const remote = new Remote(settings, forge, folder);
    const head = (await remote.heads(target)).get(target);
    if (head === undefined || head === watch.head) return;
    const history = await remote.history(target, head);
    const where = { connectionId, target, state: "merged" };
    for (const row of await database.prisma.delivery.findMany({
      where,
      orderBy: { number: "desc" },
      take: HISTORY_DEPTH,
    })) {
      const delivery = deliveryIn(row);
      const revert = delivery && history.findLast(({ message }) => reverts(message, delivery, connection.repository));
      if (revert) await recordRevert(journal, delivery, revert);
    }
    await database.prisma.watchedTarget.updateMany({
      where: { connectionId, target, head: watch.head },
      data: { head },
    });
  } catch (error) {
    if (error instanceof BelayError && error.kind === "not_found") {
      await database.prisma.watchedTarget.deleteMany({ where: { connectionId } });
    } else if (!(error instanceof ForgeError && error.retry)) throw error;
  } finally {
    await removeFolder(folder);
  }
}

export function reverts(message: string, { end, pushed, pull }: Delivery, repository: string): boolean {
  const commits = [end?.kind === "merged" ? end.commit : undefined, pushed?.commit];
  return [...message.matchAll(REVERTS)].some(([, commit, request, named, number]) => {
    if (commit) return commits.some((each) => each?.startsWith(commit.toLowerCase()));
    return (
      Number(request ?? number) === pull?.number && (named ?? repository).toLowerCase() === repository.toLowerCase()
    );
  });
}

/** The dial first: a crash between the two leaves the delivery merged, so the next look finds the revert again. */
async function recordRevert(journal: Journal, delivery: Delivery, { commit, author }: PastCommit): Promise<void> {
  const by = oneLine(author, 100) || "Someone";
  const runId = resultRunOf(delivery);
  const reason = `Reverted in ${shortCommit(commit)}.`;
  if (runId) await journal.database.prisma.$transaction((tx) => lowerDial(tx, { runId, by, reason }));
  await interject(journal, delivery.id, (now) => (now?.reverted ? undefined : { kind: "reverted", commit, by }));
}
