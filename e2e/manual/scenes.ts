/** What each page takes as given. A scene returns stand-ins for the page's placeholders, and in `fails` the commands that do not exit with 0. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { startLocalForge } from "@/server/forge/testing/local-forge";
import { freePort } from "@/server/machine/testing/processes";
import { startLoopbackS3 } from "@/server/s3/testing/loopback";
import { startBilling } from "../support/billing";
import { startCrm } from "../support/crm";
import { SHOP } from "../support/factory";
import { mailReceiver, webhookReceiver } from "../support/receivers";
import { CALCULATOR, call, finish, fix, HAS_SOURCE, shell, TESTS, together, write, wrongFix } from "../support/scripts";
import { commitAll, git, until } from "../support/site";
import { examplesOf } from "./examples";
import { MODEL } from "./stage";

/** Commands that these tests leave out, and why. */
export const NOT_RUN = [
  [/\b(npm|npx) |BELAY_TEST_/, "It builds, installs or tests Belay itself."],
  [
    /\bdocker |POSTGRES_PASSWORD|^export (DATABASE|REDIS)_URL/,
    "It needs a container engine, or only prepares for npm start.",
  ],
  [/^belay agents install/, "npm run test:agents installs the agents."],
  [/^belay chatgpt login/, "It needs a person's account."],
];

const yamlOf = (page, index = 0) => examplesOf(`docs/${page}.md`, "yaml")[index].text;
const NEWEST_RUN = "$(newest runs)";
const WITH_A_MODEL = { "--agent claude-code": `--model ${MODEL}` };
const offers = (request, tool) => JSON.stringify(request.body.tools ?? []).includes(`"${tool}"`);

async function closing(starting) {
  const server = await starting;
  onTestFinished(() => (server.stop ?? server.close)());
  return server;
}

async function forgeOf(stage, files?) {
  const forge = await closing(startLocalForge("github", files));
  stage.files({ "token.txt": forge.connection.token });
  return forge;
}

/** For settings that the server needs at its start. */
const withEnv = (env, scene) => Object.assign(scene, { env });
const mailSettings = async () => (await mailReceiver()).env;

export const SCENES = {
  README: () => ({ "…": "dummy-key", "my-repository": ".", RUN: NEWEST_RUN, ...WITH_A_MODEL }),
  "examples/README": () => ({ RUN: NEWEST_RUN }),
  access: ({ prepare }) => prepare("belay project create api").then(() => ({})),
  api: ({ folder }) => ({
    "objective: …": `{objective: Add., workspace: {source: ${folder}}, agent: {model: ${MODEL}}}`,
    "run_…": NEWEST_RUN,
    '"runId": "…"': `"runId": "'${NEWEST_RUN}'"`,
    "curl ": "curl --fail-with-body ",
  }),
  attest: async ({ contract, prepare }) => {
    contract("belay.yaml");
    await prepare("git branch my-branch");
  },
  autonomy: async ({ api, run, contract, prepare }) => {
    await api.autonomy.set.mutate({
      kind: "code",
      level: "accept",
      share: 100,
      contracts: "any",
      paths: ["src/**"],
      tolerate: ["scripted", "start_notes", "uncertain_cost"],
    });
    const accepted = async () => (await run(undefined, { kind: "code" })).runId;
    const RUN = [(await run()).runId, await accepted(), await accepted()];
    contract("docs.yaml", { name: "fix-docs" });
    await prepare(
      "belay contracts save docs.yaml; belay autonomy set support --level accept --contract fix-docs --path '**'",
    );
    return { RUN };
  },
  board: async ({ prepare }) =>
    void (await prepare("belay project create Billing; belay workflow save examples/factory/workflow.yaml")),
  context: async ({ run }) => {
    const notes = Array.from({ length: 12 }, (_none, step) =>
      call("remember", { kind: "progress", text: `Step ${step}.` }),
    );
    return { RUN: (await run([...notes, fix, finish])).runId };
  },
  control: async ({ run, contract }) => {
    contract("narrower.yaml");
    const { runId } = await run([wrongFix, finish, fix, finish], {
      acceptance: [TESTS],
      budget: { attempts: 1, usd: 1 },
    });
    return { "run_…": runId, "--at 41": `--at $(belay checkpoints ${runId} --json | jq '.[0].seq')` };
  },
  delivery: async (stage) => {
    const forge = await forgeOf(stage, CALCULATOR);
    await stage.api.forges.add.mutate(forge.connection);
    const done = async () => (await stage.run(undefined, { workspace: { source: forge.url } })).runId;
    return { RUN: [await done(), await done(), await done()], ID: "$(newest deliveries)" };
  },
  drafting: (stage) => {
    const contract = stringify({ name: "totals", objective: "add adds.", acceptance: [TESTS] });
    stage.answer = (request) => (offers(request, "propose") ? call("propose", { contract }) : undefined);
    return { "[NAME]": "fix-rounding", NAME: "fix-rounding", "[VERSION]": "1", "[FROM] [TO]": "1 1" };
  },
  editorial: async ({ folder, files }) => {
    const [path, port] = ["examples/editorial/workflow.yaml", await freePort()];
    files({ [path]: readFileSync(join(folder, path), "utf8").replaceAll(":4600", `:${port}`) });
    // With no terminal to ask in, it waits for a person.
    return { "node examples": `PORT=${port} node examples`, ":4600": `:${port}`, fails: ["3 bin/belay run"] };
  },
  effects: async ({ api, run, settled }) => {
    const billing = await closing(startBilling());
    const unknown = async () => {
      const turns = [call("send_invoice", { answer: "silence" }), finish];
      const { runId, pendingApprovals } = await run(turns, { tools: [billing.sendInvoice({ timeout: "1s" })] });
      await api.approvals.decide.mutate({ id: pendingApprovals[0].id, decision: "approve" });
      return until(async () => (await settled(runId)).unknownEffects?.[0]?.id, "an unknown effect");
    };
    return { "eff_…": [await unknown(), await unknown()] };
  },
  evals: async ({ folder, files, contract, prepare }) => {
    const parameters = { currency: "text" };
    contract("nightly/rounding.yaml", { name: "rounding", workspace: { source: ".." }, parameters });
    contract("nightly/paging/contract.yaml", { name: "paging", workspace: { source: "../.." } });
    files({
      "nightly/suite.yaml": yamlOf("evals"),
      "harbor-tasks/touch/task.toml": 'version = "1.0"\n',
      "harbor-tasks/touch/instruction.md": "Make /app/out.txt.\n",
      "harbor-tasks/touch/environment/Dockerfile": "FROM ubuntu:24.04\nWORKDIR /app\n",
      "harbor-tasks/touch/solution/solve.sh": "touch /app/out.txt\n",
      "harbor-tasks/touch/tests/test.sh":
        "if [ -f /app/out.txt ]; then echo 1; else echo 0; fi > /logs/verifier/reward.txt\n",
      "clones/example__sums/sums.py": "def add(a, b):\n    return a - b\n",
      "clones/example__sums/test_sums.py": "from sums import add\n",
    });
    const clone = join(folder, "clones/example__sums");
    commitAll(clone);
    const patchOf = (path, text) => {
      files({ [`clones/example__sums/${path}`]: text });
      return `${git(clone, "diff", path)}\n`;
    };
    const instance = {
      instance_id: "pylint-dev__astroid-1268",
      repo: "example/sums",
      base_commit: git(clone, "rev-parse", "HEAD"),
      problem_statement: "add subtracts.",
      patch: patchOf("sums.py", "def add(a, b):\n    return a + b\n"),
      test_patch: patchOf("test_sums.py", "from sums import add\ndef test_add():\n    assert add(2, 3) == 5\n"),
      FAIL_TO_PASS: ["test_sums.py::test_add"],
      PASS_TO_PASS: [],
    };
    files({ "instances.jsonl": JSON.stringify(instance) });
    await prepare(
      "for n in 1 2 3 4; do mkdir h$n; echo $n > h$n/system-prompt.md; belay harnesses import h$n --draft; done",
    );
    const oneCase = "starter --case $(ls examples/evals/starter | head -1)";
    return {
      "…": "dummy-key",
      "eval starter": `eval ${oneCase}`,
      "prove starter": `prove ${oneCase}`,
      "--agent claude-code": "--agent true",
      "instances.jsonl": "instances.jsonl --repositories clones --setup '.venv/bin/pip install --quiet pytest'",
      EVAL: "$(newest evals)",
      // The scripted model knows no starter task.
      fails: ["1 bin/belay eval starter"],
    };
  },
  factory: async (stage) => {
    const forge = await forgeOf(stage, SHOP);
    const path = "examples/factory/workflow.yaml";
    stage.files({
      [path]: readFileSync(join(stage.folder, path), "utf8").replace("https://git.example/acme/shop", forge.url),
    });
    return { "https://git.example/acme/shop --kind gitea": `${forge.url} --kind github < token.txt` };
  },
  "for-leads": ({ files }) => files({ "policy.yaml": yamlOf("for-leads") }),
  "for-reviewers": async ({ run }) => {
    const { pendingApprovals } = await run([shell("git tag v1"), finish], {
      approval_required: [{ command: "git tag" }],
    });
    return { ID: pendingApprovals[0].id };
  },
  forges: async (stage) => ({
    "https://github.com/acme/shop": `${(await forgeOf(stage)).url} --kind github < token.txt`,
  }),
  harness: async ({ prepare }) =>
    void (await prepare("belay project create billing; belay run fix.yaml --project billing")),
  inbox: async ({ run, prepare, url }) => {
    const [link] = /http\S+/.exec(await prepare("belay invitation create reviewer@example.test --role reviewer"));
    const body = JSON.stringify({
      token: new URL(link).searchParams.get("token"),
      name: "Reviewer",
      password: "correct horse battery",
    });
    await fetch(`${url}/api/auth/join`, {
      method: "POST",
      headers: { origin: url, "content-type": "application/json" },
      body,
    });
    const { pendingApprovals } = await run([shell("git push"), finish], {
      approval_required: [{ command: "git push" }],
    });
    return { apr_3k9w0c5v7t2m1x: pendingApprovals[0].id };
  },
  init: ({ url, token }) => ({
    ...WITH_A_MODEL,
    $BELAY_URL: url,
    $BELAY_TOKEN: token,
    "curl ": "curl --fail-with-body ",
  }),
  knowledge: async ({ files, prepare }) => {
    files({ "rounding.md": "# Rounding\n\nHalf up.\n", "money.md": "# Money\n\nIn cents.\n" });
    await prepare("belay docs save money.md");
  },
  map: async ({ files, contract, prepare }) => {
    files({ "src/cart.ts": "export class Cart {}\n" });
    contract("contract.yaml");
    await prepare(
      "git add src; git -c user.name=Test -c user.email=test@belay.invalid commit -m Cart; git tag v2; git clone . ../shop",
    );
  },
  mcp: async ({ files, prepare }) => {
    const crm = await closing(startCrm({ find: { description: "Finds a customer." } }));
    files({ "crm.yaml": stringify({ name: "crm", mcp: { url: crm.url } }) });
    await prepare("belay tools add crm.yaml");
  },
  memory: async ({ api, run }) => {
    await run([call("remember", { kind: "fact", text: "Builds need make." }), finish], {
      acceptance: ["It reads well."],
    });
    const waiting = () => api.memory.list.query({ status: "waiting" }).then(({ items }) => items[0]?.id);
    return { ID: await until(waiting, "a memory that waits") };
  },
  models: ({ provider }) => ({ "http://localhost:11434": provider.url }),
  monitoring: async () => ({
    "http://collector:4318": (await webhookReceiver()).url,
    "belay worker": "until_ready belay worker",
  }),
  network: ({ provider }) => ({ "http://127.0.0.1:8888": provider.url, "https://api.search.brave.com": provider.url }),
  operations: ({ site }) => ({
    "/srv/repositories,/srv/contracts": `${site.folder} BELAY_HOME=${site.folder}/other`,
    "belay up": "until_ready belay up --port 0",
  }),
  parameters: ({ files }) => {
    files({
      "fix.yaml": `${yamlOf("parameters")}workspace: { source: . }\nagent: { model: ${MODEL} }\n`,
      "bug.txt": "2 + 3 is -1.",
    });
  },
  playbook: async (stage) => {
    const edits = call("propose_edits", { add: ["Read the tests first.", "Skip the tests."] });
    stage.answer = (request) => (offers(request, "propose_edits") ? edits : undefined);
    await stage.api.playbook.setReflector.mutate({ model: MODEL });
    const { runId } = await stage.run();
    await until(async () => (await stage.api.playbook.get.query({})).edits.length > 0, "a reflection");
    return { RUN: runId };
  },
  policy: ({ files }) => files({ "policy.yaml": yamlOf("policy", 1) }),
  proxy: () => ({ fails: ["1 belay chatgpt status"] }),
  receipts: async ({ run }) => ({ RUN: (await run([write("src/add.js", "//\n".repeat(12)), finish])).runId }),
  recovery: async ({ run }) => {
    const { runId } = await run([wrongFix, finish, fix, finish], { acceptance: [TESTS] });
    return { RUN: runId, "--at 41": `--at $(belay checkpoints ${runId} --json | jq '.[0].seq')` };
  },
  review: async ({ run }) => ({
    RUN: (await run([write("src/add.js", "//\n".repeat(12)), finish])).runId,
    LINK: "$(newest share list $(belay runs --json | jq -r '.[-1].id'))",
  }),
  rulings: async ({ run }) => ({
    RUN: (await run(undefined, { acceptance: ["It is clear.", "It keeps the API."] })).runId,
  }),
  "run-page": async ({ run }) => {
    const { runId } = await run([wrongFix, fix, finish]);
    const seq = (index) => `$(belay checkpoints ${runId} --json | jq '.[${index}].seq')`;
    return { RUN: runId, " 41": ` ${seq(0)}`, " 57": ` ${seq(-1)}` };
  },
  secrets: ({ files, contract }) => {
    files({ "token.txt": "sesame-1234567\n" });
    contract("invoice.yaml");
    return { "…": "sesame-1234567" };
  },
  signing: async ({ run, prepare }) => {
    const { runId } = await run();
    await prepare(`belay accept ${runId}; git merge --ff-only belay/${runId}`);
    return { RUN: runId };
  },
  storage: async ({ site }) => {
    const { env } = await closing(startLoopbackS3());
    return {
      "https://s3.eu-west-1.amazonaws.com": env.BELAY_S3_ENDPOINT,
      "belay-blobs": env.BELAY_S3_BUCKET,
      "…": env.BELAY_S3_ACCESS_KEY_ID,
      "/mnt/backups": site.folder,
      "/srv": site.folder,
    };
  },
  tools: ({ files }) =>
    files({
      "billing.yaml": stringify({
        name: "send_invoice",
        description: "Bills.",
        http: { url: "https://billing.example/invoices" },
      }),
    }),
  triggers: ({ files, contract, folder }) => {
    contract("report.yaml", { name: "report", workspace: { source: folder }, parameters: { period: "text" } });
    files({ "weekly.yaml": yamlOf("triggers") });
  },
  webhooks: withEnv(mailSettings, async ({ files, prepare }) => {
    const { url } = await webhookReceiver();
    files({ "slack-url.txt": `${url}/slack\n` });
    await prepare("belay project create billing");
    return {
      "https://ci.example": url,
      "whk_…": `$(belay webhook list --json | jq -r '.[] | select(.kind == "webhook") | .id')`,
    };
  }),
  "workflow-pages": async ({ files, prepare }) => {
    const stages = { fix: { contract: { objective: "Fix it.", acceptance: [HAS_SOURCE], agent: { model: MODEL } } } };
    const workflow = stringify({
      workflow: "factory",
      parameters: { title: "text" },
      workspace: { source: "." },
      stages,
    });
    files({ "factory.yaml": workflow, "before.yaml": workflow.replace("Fix it.", "Mend it.") });
    await prepare("belay workflow save before.yaml");
  },
};
