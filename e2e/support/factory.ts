import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ROOT } from "./site";

const FOLDER = join(ROOT, "examples", "factory");
const read = (...path) => readFileSync(join(FOLDER, ...path), "utf8");

export const SHOP = Object.fromEntries(
  readdirSync(join(FOLDER, "shop"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(join(FOLDER, "shop"), join(entry.parentPath, entry.name)))
    .map((path) => [path, read("shop", path)]),
);
export const ISSUE = { title: "Totals are a cent short", body: "An order of one item at 19.99 is billed as 19.98." };

/** The steps of docs/factory.md, in a project of its own. Only the source and the monitor's wait differ from the example. */
export async function setUpFactory(api, forge, project, model = "replay/replay.yaml") {
  await api.projects.create.mutate({ name: project });
  await api.forges.add.mutate({ project, ...forge.connection, merge: true });
  await api.forges.webhook.mutate({ project, register: true });
  const workflow = read("workflow.yaml")
    .replace("https://git.example/acme/shop", forge.url)
    .replace("replay/replay.yaml", model)
    .replace("wait: 1m", "wait: 1s");
  await api.workflows.save.mutate({ project, workflow, directory: FOLDER });
  await api.triggers.save.mutate({ project, trigger: read("trigger.yaml") });
  const terms = { contracts: ["factory"], paths: ["src/**", "test/**"], tolerate: ["scripted", "checks_extended"] };
  await api.autonomy.set.mutate({ project, kind: "bug-fix", level: "accept", share: 100, ...terms });

  const firings = async () => (await api.firings.list.query({ project })).items;
  /** The workflow's run once it has finished, or else undefined. Throws when it did not start, or the dial would not accept it. */
  async function ended() {
    const [firing] = await firings();
    if (firing && !["waiting", "started"].includes(firing.status)) throw new Error(JSON.stringify(firing));
    const view = firing?.runId && (await api.runs.get.query({ runId: firing.runId }));
    const verify = view?.stages?.find(({ name }) => name === "verify")?.runId;
    const decision = verify && (await api.autonomy.decision.query({ runId: verify }).catch(() => undefined));
    if (decision?.state === "ineligible")
      throw new Error(`The dial left it to a person: ${decision.reasons.join(" ")}`);
    return view?.status === "finished" && view;
  }
  async function label() {
    const number = await forge.openIssue(ISSUE, "visitor");
    await forge.label(number, "belay");
    return { kind: "issue", number };
  }
  /** Each look reads a whole workflow, so it looks less often than `until`. The test's time limit ends it. */
  async function finished() {
    for (; ; await sleep(500)) {
      const view = await ended();
      if (view) return view;
    }
  }
  return { firings, label, finished };
}
