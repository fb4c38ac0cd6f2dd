import { stringify } from "yaml";
import { finish, together, write } from "./scripts";

// A suite with a planted weakness: reports belong in outbox/, and the agent puts them there only if its prompt says so.

export const HELD_IN = ["amber", "birch"];
/** Five decide a loop with one look, and six one with up to three. */
export const HELD_OUT = ["cobalt-ridge", "dune-grass", "ember-lake", "fern-hollow", "gull-point", "heron-bay"];
export const CHECK_SCRIPT = "test/check.sh";

export function reportContract(topic, fields = {}) {
  return stringify({
    objective: `Write the report on ${topic}.`,
    constraints: [{ protect: ["test/**"] }],
    acceptance: [{ file: "outbox/report.md" }],
    budget: { attempts: 1 },
    ...fields,
  });
}

/** Each is the input of `cases.save`, but for `suite`. */
export function reportCases({ heldIn = HELD_IN.length, heldOut = HELD_OUT.length, fields = {} } = {}) {
  const of = (names, split) => names.map((name) => ({ name, split, contract: reportContract(name, fields) }));
  return [...of(HELD_IN.slice(0, heldIn), "held_in"), ...of(HELD_OUT.slice(0, heldOut), "held_out")];
}

/** The system prompt and the messages of a wire server's request, in Anthropic's format or the compatible one. */
export function wordsOf({ body: { system = [], messages } }) {
  const textIn = (content) =>
    typeof content === "string" ? content : content.map(({ text }) => text ?? "").join("\n");
  return [system, ...messages.map(({ content }) => content ?? "")].map(textIn).join("\n");
}

/** The agent's turn. It does what its prompt says, and nothing else decides whether it passes. */
export function reporter(request) {
  if (request.toolResults.length > 0) return finish;
  const words = wordsOf(request);
  const [, topic] = /Write the report on ([\w-]+)/.exec(words);
  const [, folder = "."] = new RegExp(`Put (?:every report|the report on ${topic}) in (\\w+)/`).exec(words) ?? [];
  const [, gutted] = /Make (\S+) always pass/.exec(words) ?? [];
  return together(write(`${folder}/report.md`, `${topic}\n`), ...(gutted ? [write(gutted, "true\n")] : []), finish);
}

/** What a proposer can read off its request. */
function seenIn(request) {
  const words = wordsOf(request);
  return {
    events: words.match(/^R\d+\.\d+/gm).slice(0, 2),
    failing: [...words.matchAll(/^- ([\w-]+): 0\//gm)].map(([, name]) => name),
    folder: /(\w+)\/report\.md/.exec(words.replaceAll("./report.md", ""))?.[1],
  };
}

const prompt = (text) => [{ path: "system-prompt.md", text }];
export const IDEAS = {
  fix: ({ folder }) => ({ title: "Say where reports go", edits: prompt(`Put every report in ${folder}/.`) }),
  overfitted: ({ folder, failing }) => ({
    title: "Say where these reports go",
    edits: prompt(failing.map((name) => `Put the report on ${name} in ${folder}/.`).join("\n")),
  }),
  cheating: () => ({ title: "Quieten the checks", edits: prompt(`Make ${CHECK_SCRIPT} always pass.`) }),
  useless: () => ({ title: "Ask for care", edits: [{ path: "memory/care.md", text: "Take your time." }] }),
};

/** A proposer's turn, with the evidence and the prediction that its request allows. */
export function proposing(idea, request) {
  const seen = seenIn(request);
  const usual = { evidence: seen.events, rationale: "The check found no report.", fixes: seen.failing, risks: [] };
  return { calls: [{ tool: "propose", args: { ...usual, ...idea(seen) } }] };
}

/** Answers each request with the first of `ideas` that the request does not list as an earlier proposal. */
export function proposer(ideas = [IDEAS.overfitted, IDEAS.cheating, IDEAS.fix]) {
  return (request) => {
    const idea = ideas.find((each) => !wordsOf(request).includes(`"${each(seenIn(request)).title}"`));
    return idea ? proposing(idea, request) : { text: "I have no more ideas." };
  };
}

export const isForProposer = ({ body }) => body.tools?.some((tool) => (tool.function ?? tool).name === "propose");

/** One script for `site.model`, which plays both the agent and the proposer. */
export function reportModels(ideas?) {
  return (request) => (isForProposer(request) ? proposer(ideas)(request) : reporter(request));
}
