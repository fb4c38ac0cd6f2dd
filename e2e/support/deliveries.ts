import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { heedForge } from "@/server/automation/delivery/forge-news";
import { startLocalForge } from "@/server/forge/testing/local-forge";
import { finish } from "./scripts";
import { until } from "./site";

export const SHOP = { "README.md": "# Shop\n", "prices.txt": "tea 3\n", "orders/first.txt": "tea\n" };
/** Each order names something that has a price. */
export const ORDERS_HAVE_PRICES = {
  name: "orders",
  run: 'for item in $(cat orders/*); do grep -q "^$item " prices.txt; done',
  reruns: 0,
};

let projects = 0;

/** A project of its own, connected to a forge of its own. */
export async function openShop(belay, { kind = "github", files = SHOP, ...grants } = {}) {
  const { api, journal } = belay;
  const forge = await startLocalForge(kind, files);
  onTestFinished(() => forge.stop());
  const project = `shop-${++projects}`;
  await api.projects.create.mutate({ name: project });
  await api.forges.add.mutate({ ...forge.connection, project, merge: true, ...grants });
  const [{ id: connectionId }] = (await api.forges.list.query({ project })).items;

  const contract = (model, fields = {}) => ({
    name: "Change the shop",
    objective: "The shop changes.",
    workspace: { source: forge.url },
    acceptance: [ORDERS_HAVE_PRICES],
    budget: { attempts: 1 },
    agent: { model },
    deliver: "pull_request",
    ...fields,
  });
  const finished = (runId) => until(async () => (await api.runs.get.query({ runId })).receipt, `${runId} to finish`);

  return {
    forge,
    project,
    contract,
    finished,
    /** What a webhook does. */
    tell: (news) => heedForge(journal.database, { connectionId, ...news }),
    /** `later` is the script of its follow-ups. */
    async run(turns, fields = {}, later = []) {
      const text = stringify(contract(belay.model([...turns, finish, ...later]), fields));
      const { runId } = await api.runs.start.mutate({ contract: text, project });
      await finished(runId);
      return runId;
    },
    /** The run's newest delivery, once it is at rest and `wanted` says so. */
    atRest: (runId, wanted = (_delivery) => true) =>
      until(async () => {
        const [delivery] = (await api.delivery.list.query({ runId })).items;
        return delivery && !delivery.isBusy && delivery.waitsFor !== "turn" && wanted(delivery) && delivery;
      }, `the delivery of ${runId} to rest`),
  };
}
