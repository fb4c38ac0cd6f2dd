import { z } from "zod";
import { BUILT_IN_TOOLS } from "./contract";
import {
  readChoice,
  readCommandPattern,
  readHost,
  readModel,
  readPathPattern,
  readScopeItem,
  readVariableName,
} from "./names";
import { readCount, readFlag, readMinutes, readTimeoutMs, readUsd } from "./quantities";
import { scalar } from "./scalar";
import { STAGES } from "./stages";

export const DEFAULTS = { stage: "unit", timeoutMinutes: 10, reruns: 1, attempts: 3, turns: 200, minutes: 60 } as const;

const ANY_SCALAR = { type: ["string", "number", "boolean"] };
const QUANTITY = { type: ["number", "string"] };

const text = scalar((value) => value, ANY_SCALAR);
const path = scalar(readPathPattern, ANY_SCALAR);
const flag = scalar(readFlag, { type: "boolean" });
const count = scalar(readCount, { type: "integer", minimum: 1 });

function choice<Name extends string>(names: readonly Name[]): z.ZodType<Name, string> {
  return scalar((value) => readChoice(value, names), { enum: names });
}

/** A list, which may be written as its only item. */
function list<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.union([z.array(item), item]).transform((value) => [value].flat() as z.output<Item>[]);
}

function optional<Value extends z.ZodType>(value: Value, description: string): z.ZodOptional<Value> {
  return value.optional().describe(description);
}

const service = z.strictObject({
  name: text.describe("The service's name."),
  run: text.describe("The command that starts it."),
  ready: optional(text, "A command that succeeds once the service is ready."),
});

const variable = z
  .string()
  .meta(ANY_SCALAR)
  .refine((value) => !/\$\{[{\s]*secrets\b/i.test(value), "the agent can read env, so it holds no secrets. Remove it.");

const workspace = z.strictObject({
  source: optional(text, "A folder, relative to this file, or a git URL. Default: an empty workspace."),
  ref: optional(text, "The branch, tag or commit to start from. Default: the source's HEAD."),
  setup: optional(list(text), "A script, or a list of its lines, that installs what the work needs."),
  network: optional(list(scalar(readHost)), "Hosts that commands may reach: `host`, `host:port` or `*.domain`."),
  env: optional(z.record(scalar(readVariableName), variable), "Plain variables for every command. Never secrets."),
  services: optional(list(service), "Servers to start on the sandbox's own loopback."),
});

export const writtenCheckSchema = z.strictObject({
  name: optional(text, "The check's name on the receipt. Default: its command."),
  run: text.describe("A shell script. It fails when any line or any member of a pipe fails."),
  stage: optional(choice(STAGES), `Checks run in the order ${STAGES.join(", ")}. Default: ${DEFAULTS.stage}.`),
  report: optional(text, "`tap` reads standard output; a path or glob reads those JUnit, TAP or CTRF files."),
  timeout: optional(
    scalar(readTimeoutMs, QUANTITY),
    `Such as \`120s\`, \`5m\` or \`1h30m\`; a bare number is seconds. Default: ${DEFAULTS.timeoutMinutes}m.`,
  ),
  build: optional(
    flag,
    "Later checks see the files that this one leaves. Default: true if it has no report and its name or command has the word build or compile.",
  ),
  fails_before: optional(flag, "The check must fail without the change and pass with it."),
  known_failures: optional(list(text), "Tests that may keep failing if they also fail on the base."),
  hidden: optional(
    z.record(scalar(readPathPattern), text),
    "Files or folders that only this check sees, as `path: source`. The source is relative to this file.",
  ),
  reruns: optional(
    choice(["0", "1", "2", "3", "4", "5"]).transform(Number),
    `How often a failed check runs again, to tell a flake from a failure. Default: ${DEFAULTS.reruns}.`,
  ),
  canaries: optional(flag, "Plant tests that must pass and must fail, to catch a forged result. Default: true."),
  isolated: optional(
    z.union([
      flag,
      z.strictObject({
        start: optional(text, "A command that starts the program in its own sandbox."),
        ready: optional(text, "A command that succeeds there once the program is ready."),
        ports: optional(list(count), "The program's ports, which the check then finds on its own loopback."),
      }),
    ]),
    "Run the check on the base's files, and the program under test in a second sandbox.",
  ),
  artifacts: optional(list(path), "Paths or globs of files that the check leaves, to keep with the run."),
});
export type WrittenCheck = z.output<typeof writtenCheckSchema>;

const approval = z.strictObject({
  command: optional(list(scalar(readCommandPattern)), "Commands that wait for a person, such as `git push`."),
  path: optional(list(path), "Paths or globs whose changes a person must approve."),
  tool: optional(list(choice(BUILT_IN_TOOLS)), "Tools whose every call waits for a person."),
});

const budget = z.strictObject({
  attempts: optional(count, `How often the work may be verified. Default: ${DEFAULTS.attempts}.`),
  turns: optional(count, `How many replies the model may give. Default: ${DEFAULTS.turns}.`),
  minutes: optional(scalar(readMinutes, QUANTITY), `Working time; fractions allowed. Default: ${DEFAULTS.minutes}.`),
  usd: optional(scalar(readUsd, QUANTITY), "What the model may cost, in US dollars. Default: no limit."),
  stalled_attempts: optional(count, "How many attempts in a row may make no progress."),
  deleted_files: optional(count, "How many files the agent may delete."),
});

const agent = z.strictObject({
  model: optional(
    scalar(readModel),
    "`anthropic/NAME`, `openai/NAME`, `google/NAME`, `compatible/NAME` or `replay/FILE`. Default: the operator's `BELAY_MODEL`.",
  ),
  context_tokens: optional(count, "The most tokens of context to use."),
  acp: optional(text, "An agent that speaks the Agent Client Protocol, by name or command line."),
  command: optional(text, "A program to run as the agent. It gets the brief on standard input."),
  remote: optional(flag, "An outside agent does the work through Belay's MCP endpoint."),
});

const tool = z.strictObject({
  name: text.describe("The name that the agent calls."),
  description: optional(text, "What the tool does, for the agent."),
  risk: optional(choice(["read", "reversible", "external", "irreversible"]), "What a call can do."),
  input: optional(z.record(z.string(), z.unknown()), "The JSON Schema of the arguments."),
  http: optional(
    z.strictObject({
      method: optional(text, "The HTTP method."),
      url: text.describe("Where the request goes."),
      headers: optional(z.record(z.string(), text), "Request headers. They may name secrets."),
    }),
    "The request to send. The arguments are its JSON body.",
  ),
  idempotent: optional(flag, "The service honours the Idempotency-Key header."),
  confirm: optional(
    z.strictObject({ url: text.describe("What to read back."), until: text.describe("A CEL condition on the reply.") }),
    "How to confirm that the effect took place.",
  ),
});

const rule = z.strictObject({
  tool: optional(text, "The tool that the rule is about."),
  when: optional(text, "A CEL condition on the call."),
  // oxlint-disable-next-line no-thenable
  then: choice(["allow", "ask", "deny"]).describe("What happens to a call that matches."),
  reason: optional(text, "Why, for the agent and the reviewer."),
});

/** A contract as people write it. Every scalar reaches this schema as its source text. */
export const writtenSchema = z.strictObject({
  name: optional(text, "A short name for lists of runs."),
  objective: text.describe("What to achieve."),
  workspace: optional(workspace, "Where the work happens."),
  scope: optional(
    list(
      z.union([
        scalar(readScopeItem, ANY_SCALAR),
        z.strictObject({ path: list(path).describe("Paths or globs, which may have spaces in them.") }),
      ]),
    ),
    "What may change. An item with no spaces is a path or glob; a sentence guides the agent. Default: every path.",
  ),
  constraints: optional(
    list(z.union([text, z.strictObject({ protect: list(path).describe("Paths or globs that must not change.") })])),
    "Sentences that guide the agent, and paths to protect.",
  ),
  acceptance: optional(
    list(z.union([text, writtenCheckSchema])),
    "What proves the work: checks that Belay runs, and sentences for the reviewer.",
  ),
  approval_required: optional(list(z.union([text, approval])), "What needs a person: rules and sentences."),
  budget: optional(budget, "When the run stops."),
  agent: optional(agent, "Who does the work."),
  judge: optional(
    z.union([flag, z.strictObject({ model: scalar(readModel).describe("The judge's model, if not the agent's.") })]),
    "Have a model rule on the sentences in `acceptance` and `constraints`. Default: a person does.",
  ),
  tools: optional(list(tool), "HTTP tools that the agent may call."),
  policy: optional(list(rule), "Rules that allow, hold or refuse tool calls."),
});
export type WrittenContract = z.output<typeof writtenSchema>;

/** Top-level keys that mean nothing to Belay: a place for anchors, and the editor's schema. */
export const EXTENSION_KEY = /^(x-|\$schema$)/i;
