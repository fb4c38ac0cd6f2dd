import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { startLocalForge } from "@/server/forge/testing/local-forge";
import { freePort } from "@/server/machine/testing/processes";
import { SHOP } from "../../support/factory";
import { webhookReceiver } from "../../support/receivers";
import { CALCULATOR, HAS_SOURCE } from "../../support/scripts";
import { MODEL } from "../stage";
import { closing, yamlOf } from "./props";

const FACTORY = stringify({
  workflow: "factory",
  parameters: { title: "text" },
  workspace: { source: "." },
  stages: { fix: { contract: { objective: "Fix it.", acceptance: [HAS_SOURCE], agent: { model: MODEL } } } },
});

async function forgeOf(stage, files?) {
  const forge = await closing(startLocalForge("github", files));
  stage.files({ "token.txt": forge.connection.token });
  return forge;
}

const rewrite = ({ folder, files }, path, from, to) =>
  files({ [path]: readFileSync(join(folder, path), "utf8").replaceAll(from, to) });

export const DELIVERING = {
  autonomy: async ({ api, run, contract, files, prepare }) => {
    const terms = { level: "accept", share: 100, contracts: "any", paths: ["src/**"] };
    await api.autonomy.set.mutate({ kind: "code", ...terms, tolerate: ["scripted", "start_notes"] });
    const of = async (kind) => (await run(undefined, { kind })).runId;
    const RUN = await Promise.all([of("general"), of("code"), of("code")]);
    contract("docs.yaml", { name: "fix-docs" });
    const { url } = await webhookReceiver();
    files({ "tool.yaml": stringify({ name: "post_comment", description: "Posts.", http: { url } }) });
    await prepare(`belay contracts save docs.yaml; belay tools add tool.yaml
      belay autonomy set support --level accept --contract fix-docs --path '**'`);
    return { RUN };
  },
  board: async ({ files, prepare }) => {
    files({ "factory.yaml": FACTORY });
    await prepare("belay project create Billing; belay workflow save factory.yaml");
  },
  delivery: async (stage) => {
    const forge = await forgeOf(stage, CALCULATOR);
    await stage.api.forges.add.mutate(forge.connection);
    const done = async () => (await stage.run(undefined, { workspace: { source: forge.url } })).runId;
    return { RUN: await Promise.all([done(), done(), done()]), ID: "$(newest deliveries)" };
  },
  editorial: async (stage) => {
    const port = await freePort();
    rewrite(stage, "examples/editorial/workflow.yaml", ":4600", `:${port}`);
    // With no terminal to ask in, it waits for a person.
    return { "node examples": `PORT=${port} node examples`, ":4600": `:${port}`, fails: ["3 bin/belay run"] };
  },
  factory: async (stage) => {
    const forge = await forgeOf(stage, SHOP);
    rewrite(stage, "examples/factory/workflow.yaml", "https://git.example/acme/shop", forge.url);
    return { "https://git.example/acme/shop --kind gitea": `${forge.url} --kind github < token.txt` };
  },
  forges: async (stage) => ({
    "https://github.com/acme/shop": `${(await forgeOf(stage)).url} --kind github < token.txt`,
  }),
  triggers: ({ files, contract }) => {
    contract("report.yaml", { name: "report", parameters: { period: "text" } });
    files({ "weekly.yaml": yamlOf("triggers") });
  },
  "workflow-pages": async ({ files, prepare }) => {
    files({ "factory.yaml": FACTORY, "before.yaml": FACTORY.replace("Fix it.", "Mend it.") });
    await prepare("belay workflow save before.yaml");
  },
};
