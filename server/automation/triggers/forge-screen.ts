import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Trigger } from "@/server/database/generated/client";
import { withScratch } from "@/server/engine/scratch";
import { ForgeError } from "@/server/forge/errors";
import type { Forge } from "@/server/forge/forge";
import { openForge } from "@/server/forge/open";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import { GitError, gitLine } from "@/server/workspace/git/command";
import { openObjects } from "@/server/workspace/git/objects";
import { rootsFor } from "@/server/workspace/roots";
import { withRemoteGit } from "@/server/workspace/transport/transport";
import { ADDRESSED, isFollowedUp } from "../delivery/addressed";
import type { ForgeCause } from "./definition";
import { isAmong, isWatched } from "./forge-match";
import { saverOf } from "./rights";

interface Told {
  sender: string;
  commit?: string;
  branch?: string | null;
  command?: string;
  issue?: number;
  is_pull_request?: boolean;
}

export type Screened = { skipped: string } | { event: unknown; subject?: string };

/** Asks the forge what its event does not say: whether the sender may write, and which branch a commit is on. */
export async function screenForgeEvent(
  settings: Settings,
  journal: Journal,
  trigger: Trigger,
  on: ForgeCause,
  told: unknown,
): Promise<Screened> {
  const { database } = journal;
  const event = told as Told;
  const { projectId, connectionId } = trigger;
  if (connectionId === null) throw new BelayError("conflict", "The trigger has no forge connection. Save it again.");
  const { forge } = await openForge({ settings, database, projectId }, connectionId);
  const isBuild = on.event === "build_failed";
  // A build's sender is its runner. What vouches for it is a branch of the repository, which only writers can push.
  const mayFire =
    isAmong("anyone", on.from) ||
    (isAmong(event.sender, on.from) && !isAmong(event.sender, ["writers"])) ||
    (isAmong("writers", on.from) && (isBuild || (await forge.canWrite(event.sender))));
  if (!mayFire) return { skipped: `${oneLine(event.sender, 100)} is not among those who may fire it.` };
  const { command = "", issue = 0, is_pull_request: isPull } = event;
  if (isPull && ADDRESSED.test(command) && (await isFollowedUp(journal, connectionId, issue))) {
    return { skipped: "Belay is delivering that pull request, where the command asks for a follow-up." };
  }
  if (!isBuild) return { event };

  const named = event.branch ? [event.branch] : await branchesAt(settings, trigger, forge, event.commit ?? "");
  const [branch] = named.filter((each) => isWatched(on, each));
  if (branch === undefined) return { skipped: "Its commit is not the head of a branch that the trigger watches." };
  if ((await database.prisma.delivery.count({ where: { connectionId, branch } })) > 0) {
    return { skipped: `${oneLine(branch)} is a branch of Belay's own.` };
  }
  return { event: { ...event, branch }, subject: `branch ${branch}` };
}

async function branchesAt(settings: Settings, trigger: Trigger, forge: Forge, commit: string): Promise<string[]> {
  const { url, login } = forge.remote();
  const access = { way: settings, roots: await rootsFor(settings, saverOf(trigger)), login };
  try {
    const listing = await withScratch(settings, ({ folder }) =>
      withRemoteGit({ url, gitDir: openObjects(folder, "sha1").gitDir, access }, (context) =>
        gitLine(context, ["ls-remote", "--heads", "--", url]),
      ),
    );
    const heads = [...listing.matchAll(/^([0-9a-f]+)\trefs\/heads\/(.+)$/gm)];
    return heads.flatMap(([, id, name = ""]) => (id === commit ? [name] : []));
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new ForgeError(`The forge's branches cannot be listed (${error.reason}).`, { retry: true });
  }
}
