import { join } from "node:path";
import { stringify } from "yaml";
import { call, finish, shell, write } from "../support/scripts";
import { until, writeFiles } from "../support/site";
import { visitorAt } from "../support/visitor";
import { OWNER, SECRET } from "./releases";

const FILES = { "total.txt": "4\n", "CHANGELOG.md": "# Changes\n" };
const fix = write("total.txt", "5\n");

/** Does a little of everything in a running Belay. A token does it, so that nothing names this machine's account. */
export async function fillHome(site, server) {
  const token = await tokenOfFirstOwner(server);
  const api = visitorAt(server.url, token);
  const source = site.repository(FILES);
  const contract = (name, turns, fields = {}) => ({
    name,
    objective: "The total is 5.",
    workspace: { source },
    acceptance: [{ name: "total", run: "grep -x 5 total.txt" }],
    budget: { attempts: 1 },
    agent: { model: site.replay(turns) },
    ...fields,
  });
  const run = async (fields, status = "finished") => {
    const { runId } = await api.call("runs.start", { contract: stringify(fields) });
    await until(async () => (await api.call("runs.get", { runId })).status === status, `a run to be ${status}`);
    return runId;
  };
  await configure(api);

  const decision = call("remember", { kind: "decision", text: "Totals are whole numbers.", reason: "They count." });
  const awkward = shell(String.raw`printf 'a\0b \377 caf\303\251'`);
  const verified = await run(contract("verified", [awkward, decision, fix, finish]));
  await api.call("reviews.comment", { runId: verified, text: "Right.", path: "total.txt", line: 1 });
  await api.call("runs.accept", { runId: verified });
  const failed = await run(contract("failed", [write("total.txt", "6\n"), finish]));

  const saved = contract("saved", [fix, finish]);
  const workflow = { workflow: "one-stage", stages: { fix: { contract: saved } } };
  await api.call("contracts.save", { contract: stringify(saved) });
  await api.call("workflows.save", { workflow: stringify(workflow) });
  await api.call("triggers.save", { trigger: stringify({ name: "hook", contract: "saved", on: "webhook" }) });
  const staged = await run(workflow);

  writeFiles(site.folder, { "suite/saved.yaml": stringify(saved) });
  const remote = { BELAY_URL: server.url, BELAY_TOKEN: token };
  const evaluated = await site.start(["eval", join(site.folder, "suite"), "--trials", "1"], remote).ended;
  if (evaluated.code !== 0) throw new Error(`The eval did not pass:\n${evaluated.stderr}`);

  // Its fix is in a checkpoint. Once approved it prints the secret, which only a Belay that can decrypt it redacts.
  const printsSecret = shell(`printf %s%s ${SECRET.value.slice(0, 4)} ${SECRET.value.slice(4)}`);
  const turns = [fix, write("CHANGELOG.md", "# Changes\n\nThe total is 5.\n"), printsSecret, finish];
  const waiting = await run(contract("waiting", turns, { approval_required: [{ path: "CHANGELOG.md" }] }), "waiting");

  return { token, finished: { verified, failed, staged }, waiting, answers: await answersOf(api, verified) };
}

async function tokenOfFirstOwner({ url, printed }) {
  const [, link] = await printed(/welcome\?token=(\S+)\n/);
  const owner = visitorAt(url);
  await owner.post("/api/auth/first-owner", { ...OWNER, token: link });
  await owner.post("/api/auth/sign-in/email", { email: OWNER.email, password: OWNER.password });
  const { token } = await owner.call("tokens.create", { name: "stored home", role: "lead" });
  await owner.post("/api/auth/sign-out", {});
  return token;
}

async function configure(api) {
  const policy = { rules: [{ command: "git push", then: "deny", reason: "Belay delivers." }] };
  const prompt = { path: "system-prompt.md", text: "{{built_in}}\n\nBe brief.\n" };
  await api.call("secrets.set", { ...SECRET, hosts: ["billing.example"] });
  await api.call("policies.save", { text: stringify(policy), basedOn: 0 });
  await api.call("memory.add", { kind: "fact", text: "The total lives in total.txt.", pinned: true });
  await api.call("documents.save", { name: "totals", text: "# Totals\n\nOne number, on one line.\n" });
  await api.call("harness.save", { basedOn: 0, files: [prompt], message: "Ask for brevity" });
}

/** Queries whose answers do not depend on the time, or on the server's address. */
async function answersOf(api, runId) {
  const [{ id }] = (await api.call("evals.list")).items;
  const queries = [
    ["keys.current"],
    ["secrets.list"],
    ["policies.get"],
    ["memory.list"],
    ["documents.get", { name: "totals" }],
    ["harness.get", { version: 1 }],
    ["contracts.get", { name: "saved" }],
    ["workflows.get", { name: "one-stage" }],
    ["cases.list", { suite: "suite" }],
    ["evals.get", { id }],
    ["reviews.comments", { runId }],
    ["approvals.list"],
    ["runs.list"],
  ];
  const answers = [];
  for (const [procedure, input] of queries)
    answers.push({ procedure, input, result: await api.call(procedure, input) });
  return answers;
}
