import type { Place } from "@/server/run/delivery-events";
import { lookUpFollowUp } from "./follow-up";
import type { Job } from "./job";
import { recordPushedMerge } from "./pull-request";
import type { Remote } from "./remote";

/** Asks whether the intended effect has taken place, and records it if so. Only when it has not may it be sent again. */
export async function lookUpIntent(job: Job, { branch, target }: Place, remote: Remote): Promise<boolean> {
  const { intent, pull, pushed } = job.delivery;
  const { forge } = await job.forge();
  switch (intent?.effect) {
    case "push": {
      const { effect: _effect, ...proposal } = intent;
      if ((await remote.heads(branch)).get(branch) !== proposal.commit) return false;
      await job.move({ kind: "pushed", ...proposal });
      return true;
    }
    case "open": {
      const found = await forge.findPullRequest({ head: branch, base: target });
      if (found) await job.move({ kind: "opened", number: found.number, url: found.url });
      return found !== undefined;
    }
    case "merge": {
      // The pull request tells of a merge that the forge made or noticed. One that was pushed may show only in git.
      if (!pull || !pushed || (await forge.readPullRequest(pull.number)).state === "merged") return false;
      const head = (await remote.heads(target)).get(target);
      if (head === undefined || head === pushed.parent) return false;
      const isThere =
        head === pushed.commit || (await remote.history(target, head)).some(({ commit }) => commit === pushed.commit);
      if (isThere) await recordPushedMerge(job, pull.number, pushed.commit);
      return isThere;
    }
    case "follow_up":
      return lookUpFollowUp(job, intent);
    default:
      return false;
  }
}
