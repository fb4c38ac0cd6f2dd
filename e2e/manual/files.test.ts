import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse, stringify } from "yaml";
import { parseSuiteFile } from "@/cli/evals/suite-file";
import { parseTrigger } from "@/server/automation/triggers/parse";
import { parseContract } from "@/server/contract/parse";
import { browserTool } from "@/server/gateway/tools/browser";
import { bulletsOf, parsePlaybook } from "@/server/harness/playbook";
import { validateHarness } from "@/server/harness/validate";
import { readChecks } from "@/server/learning/ladder/read-checks";
import { fromCondaForge } from "@/server/machine/testing/conda-forge";
import { FULL } from "@/server/machine/testing/full";
import { parseReplay } from "@/server/models/replay-file";
import { parsePolicy } from "@/server/policy/parse-policy";
import { parseSkill } from "@/server/project/skill";
import { parseWorkflow } from "@/server/workflow/parse";
import { examples, examplesOf } from "./examples";

/** Commands and programs have tests of their own. The rest is what Belay prints, or a drawing. */
const NOT_FILES = ["sh", "js", "ts", "text", "jsonc"];

const isValid = (parsed) => expect(parsed.ok ? [] : parsed.problems).toEqual([]);
const asContract = (fields) => isValid(parseContract(stringify({ objective: "x", ...fields })));
const asTool = (fields) =>
  asContract({ tools: [{ name: "t", description: "x", http: { url: "https://t.example" }, ...fields }] });
const READY = "Server is ready";
const HARNESS_PATH = /^# ((?:tools|middleware)\/\S+)/;

/** The first reader that fits an example's shape takes it. A part of a file is put in the least that completes it. */
const YAML_READERS = [
  [
    (_data, text) => HARNESS_PATH.test(text),
    (text) => isValid(validateHarness([], [{ path: HARNESS_PATH.exec(text)[1], bytes: Buffer.from(text) }])),
  ],
  [(data) => data[0]?.calls, (text) => expect(parseReplay(text, "turns.yaml")).not.toEqual([])],
  [Array.isArray, (_text, acceptance) => asContract({ acceptance })],
  [(data) => data.stages, (_text, data) => isValid(parseWorkflow(stringify({ workflow: "w", ...data })))],
  [(data) => data.on, (text) => isValid(parseTrigger(text))],
  [(data) => data.rules, (text) => isValid(parsePolicy(text))],
  [(data) => data.cases, (text) => expect(parseSuiteFile(text, "suite.yaml")).toHaveProperty("cases")],
  [(data) => data.contracts, (text) => expect(readChecks(text).checks).not.toEqual([])],
  [(data) => data.confirm, (_text, data) => asTool(data)],
  [(data) => data.headers, (_text, data) => asTool({ http: { url: "https://t.example", ...data } })],
  [(data) => data.scrape_configs, (_text, data) => FULL && prometheusTakes(data)],
  [() => true, (text, data) => isValid(parseContract(data.objective ? text : `objective: x\n${text}`))],
];

const READERS = {
  yaml({ text }) {
    const data = parse(text, { merge: true });
    return YAML_READERS.find(([fits]) => fits(data, text))[1](text, data);
  },
  markdown({ text }) {
    if (text.startsWith("---")) expect(parseSkill(text)).toMatchObject({ ok: true });
    else expect(bulletsOf(parsePlaybook(text))).not.toEqual([]);
  },
  json({ page, text }) {
    if (page !== "docs/browser.md") return expect(JSON.parse(text)).toBeTypeOf("object");
    for (const line of text.trim().split("\n")) browserTool.input.parse(JSON.parse(line));
  },
  promql({ text }) {
    const rules = text
      .trim()
      .split("\n")
      .map((expr) => ({ alert: "Belay", expr }));
    return FULL && prometheusTakes({}, rules);
  },
};

test.for(examples.filter(({ lang }) => !NOT_FILES.includes(lang)))("reads the file at $place", async (example) => {
  expect(Object.keys(READERS), "Give the fence a language that a test knows.").toContain(example.lang);
  await READERS[example.lang](example);
});

test("the manual has examples of files", () => {
  expect(examplesOf("README.md", "yaml")).not.toEqual([]);
});

/** Prometheus gets ready only with a configuration and rules that it can read. */
async function prometheusTakes({ scrape_configs: jobs = [] }, rules = []) {
  const folder = mkdtempSync(join(tmpdir(), "belay-manual-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const job of jobs) for (const group of job.static_configs) group.targets = [];
  writeFileSync(join(folder, "prometheus.yml"), stringify({ scrape_configs: jobs, rule_files: ["rules.yml"] }));
  writeFileSync(join(folder, "rules.yml"), stringify({ groups: [{ name: "belay", rules }] }));
  const program = join(await fromCondaForge("prometheus"), "prometheus");
  const server = spawn(program, ["--web.listen-address=127.0.0.1:0"], { cwd: folder });
  let log = "";
  server.stderr.on("data", (chunk) => (log += chunk).includes(READY) && server.kill("SIGKILL"));
  await once(server, "close");
  expect(log).toContain(READY);
}
