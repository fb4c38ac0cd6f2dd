import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { connectAlone } from "@/cli/alone";
import { startLocalForge } from "@/server/forge/testing/local-forge";
import { readSettings } from "@/server/machine/settings";
import { selectSandbox } from "@/server/sandbox/select";
import { workSolo } from "@/workers/solo";
import { SHOP } from "./deliveries";
import { newSite, until } from "./site";

/** An installation with no worker. Commands that can be killed take turns with this process, which starts quicker. */
export async function openStill() {
  const site = newSite({ BELAY_ALLOW_HOSTS: "127.0.0.1" });
  await site.withReadyDatabase();
  const { api, settings, journal } = await connectAlone(readSettings(site.env));
  const engine = { settings, journal, sandbox: await selectSandbox(settings) };
  let projects = 0;

  async function workUntil(runId, condition) {
    const stop = new AbortController();
    const working = workSolo(engine, runId, stop.signal);
    return until(condition).finally(() => (stop.abort(), working));
  }

  return {
    site,
    api,
    journal,
    workUntil,
    close: () => journal.close().then(() => site.remove()),
    /** Starts `written(forge)`, a contract or a workflow, in a project that has a forge of its own. */
    async start(written) {
      const forge = await startLocalForge("github", SHOP);
      onTestFinished(() => forge.stop());
      const project = `shop-${++projects}`;
      await api.projects.create.mutate({ name: project });
      await api.forges.add.mutate({ ...forge.connection, project, merge: true });
      const { runId } = await api.runs.start.mutate({ contract: stringify(written(forge)), project });
      const newest = async () => (await api.delivery.list.query({ runId })).items[0];
      const rested = (wanted = (_delivery) => true) =>
        workUntil(runId, async () => {
          const delivery = await newest();
          return delivery && !delivery.isBusy && wanted(delivery) && delivery;
        });
      return { forge, project, runId, newest, rested };
    },
    /** The exit code is null when it was killed. */
    killed: async (point, ...args) => (await site.start(args, { BELAY_CRASH_AT: `delivery.${point}` }).ended).code,
  };
}
