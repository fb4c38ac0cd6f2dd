import { once } from "node:events";
import { createServer } from "node:http";
import { stringify } from "yaml";
import {
  CALCULATOR,
  calculatorContract,
  call,
  finish,
  fix,
  HAS_SOURCE,
  shell,
  TESTS,
  wrongFix,
} from "../support/scripts";
import { until } from "../support/site";

/** Takes effects and webhooks. At /lost it hangs up, which leaves an effect unknown. */
export async function startService() {
  const server = createServer((request, response) =>
    request.url === "/lost" ? request.destroy() : response.end("{}"),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://${host}`, close: () => server.close().closeAllConnections() };
}

/** Something of each kind, so that results are held to their schemas with content in them. */
export async function seed(site, rest, service) {
  const source = site.repository(CALCULATOR);
  const contractOf = (turns, fields = {}) =>
    stringify(
      calculatorContract(source, { acceptance: [HAS_SOURCE], agent: { model: site.replay(turns) }, ...fields }),
    );
  const tool = (name, url = service.url) => ({
    name,
    description: "Send it.",
    risk: "external",
    input: { type: "object" },
    http: { method: "POST", url: `${url}/${name}` },
  });
  const texts = {
    sources: [source],
    urls: [service.url],
    contracts: [contractOf([fix, finish], { name: "small" }), "objective: Say hello."],
    policies: [stringify({ rules: [{ tool: "fetch_url", then: "deny" }] })],
    tools: [stringify(tool("registered", "https://billing.example"))],
    documents: ["# Style\n\nKeep it short.\n"],
    skills: ["---\nname: release\ndescription: How to release.\n---\nTag it.\n"],
  };
  await rest.call("webhooks.create", { url: service.url });
  await rest.call("secrets.set", { name: "BILLING", value: "a-long-enough-value", hosts: [service.host] });
  await rest.call("policies.save", { text: texts.policies[0], basedOn: 0 });
  await rest.call("tools.save", { text: texts.tools[0] });
  await rest.call("documents.save", { name: "style", text: texts.documents[0] });
  await rest.call("skills.save", { text: texts.skills[0] });
  await rest.call("memory.add", { kind: "fact", text: "Tests run with node." });

  const note = call("remember", { kind: "decision", text: "Add, do not subtract.", reason: "The test says so." });
  const tested = [TESTS, "It reads well."];
  const contracts = [
    contractOf([note, wrongFix, finish, fix, finish], { acceptance: tested }),
    contractOf([fix, finish]),
    contractOf([call("delegate", { task: "Look." }), finish, finish]),
    contractOf([shell("tee"), finish], { approval_required: [{ command: "tee" }] }),
    contractOf([call("ask_human", { question: "Which one?" }), finish]),
    contractOf([call("sent", {}), call("lost", {}), finish], { tools: [tool("sent"), tool("lost")] }),
  ];
  const runIds = [];
  for (const contract of contracts) runIds.push((await rest.call("runs.start", { contract })).runId);
  await until(async () => {
    const { pendingApprovals, unknownEffects } = await rest.call("runs.get", { runId: runIds.at(-1) });
    for (const { id } of pendingApprovals) await rest.send("approvals.decide", { id, decision: "approve" });
    return unknownEffects;
  }, "an unknown effect");
  await until(
    async () =>
      (await rest.call("runs.list")).items.every(({ status }) => status === "finished" || status === "waiting"),
    "the runs to settle",
  );
  await rest.call("runs.accept", { runId: runIds[1] });
  await rest.call("tokens.create", { name: "spare" });
  const comment = await rest.call("reviews.comment", { runId: runIds[0], text: "Why?" });
  await rest.call("invitations.create", { email: "reviewer@example.test", role: "reviewer" });
  // Of the tokens only the spare one is given, so that the run keeps its own.
  const tokens = (await rest.call("tokens.list")).items.filter(({ name }) => name === "spare").map(({ id }) => id);
  return { runIds, texts, ids: { tokens, reviews: [comment.id] } };
}
