import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { connectAlone } from "@/cli/alone";
import { giteaRepository } from "@/server/forge/testing/gitea-repository";
import { ensureGitea, startGitea } from "@/server/forge/testing/real-gitea";
import { readSettings } from "@/server/machine/settings";
import { FULL } from "@/server/machine/testing/full";
import { setUpFactory, SHOP } from "./support/factory";
import { openGate } from "./support/gate";
import { newSite, ROOT, until } from "./support/site";

/** Triage, spec, two rounds of implement and review, verify and monitor. */
const STAGE_RUNS = 8;
/** A new worker first repeats the step that its predecessor died in, so it is the second one that kills it. */
const atEachStage = (point) => [point, ...Array.from({ length: STAGE_RUNS - 1 }, () => `${point}:2`)];

const CHAINS = {
  "before each stage starts": atEachStage("stage.after_intent"),
  "after each stage is created": atEachStage("stage.after_create"),
  "before each stage reports": atEachStage("stage.before_report"),
  "from the firing to the last comment": [
    "firing.before_record",
    "action.after_intent",
    "delivery.after_request",
    "delivery.after_push",
    "delivery.after_describe",
    "delivery.after_open",
    "delivery.after_merge",
    "delivery.before_answer",
    "delivery.after_post",
  ],
};

describe.runIf(FULL)("the factory on a real Gitea", () => {
  let site, belay, gate, gitea;

  beforeAll(async () => {
    site = newSite({ BELAY_ALLOW_HOSTS: "127.0.0.1", BELAY_ROOTS: ROOT });
    await site.withReadyDatabase();
    belay = await connectAlone(readSettings(site.env));
    gate = await openGate(belay, {});
    belay.settings.env.BELAY_PUBLIC_URL = gate.url;
    gitea = await startGitea(await ensureGitea());
  });
  afterAll(async () => {
    gate?.close();
    await Promise.all([gitea?.stop(), belay?.journal.close()]);
    await site.remove();
  });

  it.each(Object.entries(CHAINS))(
    "gives one pull request when its worker is killed %s",
    { timeout: 1_200_000 },
    async (name, points) => {
      const project = name.replaceAll(" ", "-");
      const forge = await giteaRepository(gitea, SHOP, project);
      const factory = await setUpFactory(belay.api, forge, project);
      const issue = await factory.label();

      for (const point of points) {
        let end;
        void site.start(["worker"], { BELAY_CRASH_AT: point }).ended.then((result) => (end = result));
        await until(() => end, `a worker to die at ${point}`);
        expect(end.code, end.stderr).toBeNull();
      }
      const worker = site.start(["worker"]);
      const run = await factory.finished().finally(worker.stop);

      expect(run.verdict).toBe("verified");
      expect(await forge.pulls()).toMatchObject([{ state: "merged", mergeCommit: await forge.head() }]);
      expect(await forge.ask("GET", "/commits")).toHaveLength(2);
      expect(await forge.comments(issue)).toHaveLength(1);
      expect(await belay.journal.database.prisma.run.count({ where: { parentId: run.runId } })).toBe(STAGE_RUNS);
    },
  );
});
