import { join } from "node:path";
import { IDEAS, reportCases, reportModels } from "../../support/improving";
import { call, finish, shell } from "../../support/scripts";
import { commitAll, git, until } from "../../support/site";
import { MODEL } from "../stage";
import { offers, yamlOf } from "./props";

const ONE_PROPOSAL = "--rounds 1 --proposals 1 --looks 1 --trials 1";
const strayRun = ({ run }) => run([shell("touch notes.txt"), finish], { scope: ["src/**"], budget: { attempts: 1 } });

/** The least suite with which the loop can accept a proposal, and a model whose first idea is the right one. */
async function improvable(stage) {
  stage.answer = reportModels([IDEAS.fix]);
  for (const each of reportCases({ heldIn: 1, heldOut: 5, fields: { agent: { model: MODEL } } }))
    await stage.api.cases.save.mutate({ suite: "nightly", ...each });
}

function tasksToImport({ folder, files }) {
  files({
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
}

export const LEARNING = {
  ablation: async ({ api, contract }) => {
    contract("nightly/rounding.yaml", { workspace: { source: ".." } });
    const files = ["system-prompt.md", "memory/notes.md"].map((path) => ({ path, text: "Use tabs." }));
    await api.harness.save.mutate({ basedOn: "current", message: "Tabs", files });
    return { ABLATION: "$(newest ablations)", "activate 7": "activate 3" };
  },
  canary: async (stage) => {
    await improvable(stage);
    await stage.prepare(`belay improve nightly --proposer ${MODEL} ${ONE_PROPOSAL}`);
    const files = [{ path: "memory/notes.md", text: "Use tabs." }];
    const { version } = await stage.api.harness.save.mutate({ basedOn: 0, message: "Tabs", files, draft: true });
    return { PROPOSAL: "$(newest proposals)", VERSION: String(version) };
  },
  diagnosis: async (stage) => ({ RUN: (await strayRun(stage)).runId }),
  evals: async (stage) => {
    const { api, files, contract } = stage;
    const parameters = { currency: "text" };
    contract("nightly/rounding.yaml", { name: "rounding", workspace: { source: ".." }, parameters });
    contract("nightly/paging/contract.yaml", { name: "paging", workspace: { source: "../.." } });
    files({ "nightly/suite.yaml": yamlOf("evals") });
    tasksToImport(stage);
    for (const text of ["1", "2", "3", "4"])
      await api.harness.save.mutate({ basedOn: 0, message: text, files: [{ path: "memory/a.md", text }], draft: true });
    const oneCase = "starter --case $(ls examples/evals/starter | sed -n 1p)";
    return {
      "…": "dummy-key",
      "eval starter": `eval ${oneCase}`,
      "prove starter": `prove ${oneCase}`,
      "--trials 5": "--trials 1",
      "--trials 3": "--trials 1",
      "--agent claude-code": "--agent true",
      "instances.jsonl": "instances.jsonl --repositories clones",
      // The other case would install pytest from a registry.
      "prove imported/": "prove imported/ --case touch",
      "EVAL EVAL": "$(belay evals --json | jq -r '.[1, 0].id')",
      // The scripted model knows no starter task.
      fails: ["1 bin/belay eval starter"],
    };
  },
  "for-leads": ({ files }) => files({ "policy.yaml": yamlOf("for-leads") }),
  harness: ({ prepare }) =>
    prepare("belay project create billing; belay run fix.yaml --project billing").then(() => {}),
  improving: async (stage) => {
    await improvable(stage);
    return {
      "openai/MODEL": `${MODEL} ${ONE_PROPOSAL}`,
      IMPROVEMENT: "$(newest improvements)",
      PROPOSAL: "$(newest proposals)",
    };
  },
  ladder: async (stage) => {
    await strayRun(stage);
    return { PATTERN: await until(async () => (await stage.api.patterns.list.query({})).items[0]?.key, "a pattern") };
  },
  metrics: ({ run }) => run().then(() => {}),
  playbook: async (stage) => {
    const edits = call("propose_edits", { add: ["Read the tests first.", "Skip the tests."] });
    stage.answer = (request) => (offers(request, "propose_edits") ? edits : undefined);
    await stage.api.playbook.setReflector.mutate({ model: MODEL });
    const { runId } = await stage.run();
    await until(async () => (await stage.api.playbook.get.query({})).edits.length > 0, "a reflection");
    return { RUN: runId };
  },
};
