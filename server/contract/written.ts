import { z } from "zod";
import { DEFAULTS } from "./defaults";
import { writtenDeliverSchema } from "./deliver";
import { ANY_SCALAR, choice, count, flag, list, optional, path, QUANTITY, text, variables } from "./fields";
import { writtenLimitsSchema } from "./limits";
import { readCommandPattern, readHost, readModel, readScopeItem, readToolMention } from "./names";
import { MAX_COUNT, readMinutes, readUsd, readWholeNumber } from "./quantities";
import { scalar } from "./scalar";
import { BUILT_IN_TOOLS } from "./tools";
import { readWorkKind } from "./work-kind";
import { writtenAgentSchema } from "./written-agent";
import { writtenCandidateSchema } from "./written-candidates";
import { writtenCheckSchema } from "./written-check";
import { writtenParametersSchema } from "./written-parameters";
import { writtenRuleSchema } from "./written-rule";
import { writtenToolSchema } from "./written-tool";

const service = z.strictObject({
  name: text.describe("The service's name."),
  run: text.describe("The command that starts it."),
  ready: optional(text, "A command that succeeds once the service is ready."),
});

const workspace = z.strictObject({
  source: optional(text, "A folder, relative to this file, or a git URL. Default: an empty workspace."),
  ref: optional(text, "The branch, tag or commit to start from. Default: the source's HEAD."),
  setup: optional(list(text), "A script, or a list of its lines, that installs what the work needs."),
  network: optional(list(scalar(readHost)), "Hosts that commands may reach: `host`, `host:port` or `*.domain`."),
  env: optional(
    variables("the agent can read env, so it holds no secrets. Remove it."),
    "Plain variables for every command. Never secrets.",
  ),
  services: optional(list(service), "Servers to start on the sandbox's own loopback."),
  limits: optional(writtenLimitsSchema, "Limits for each sandbox, below the operator's ceilings."),
});

const approval = z.strictObject({
  command: optional(list(scalar(readCommandPattern)), "Commands that wait for a person, such as `git push`."),
  path: optional(list(path), "Paths or globs whose changes a person must approve."),
  plan: optional(flag, "A person must approve the agent's [plan](plans.md#approval) before anything changes."),
  once: optional(flag, "Ask about these paths once, on the final diff, and not for each write."),
  tool: optional(
    list(scalar(readToolMention)),
    "Tools whose every call waits for a person: names, globs with `*`, or MCP servers.",
  ),
});

const budget = z.strictObject({
  attempts: optional(count, `How often the work may be verified. Default: ${DEFAULTS.attempts}.`),
  turns: optional(count, `How many replies the model may give. Default: ${DEFAULTS.turns}.`),
  minutes: optional(scalar(readMinutes, QUANTITY), `Working time; fractions allowed. Default: ${DEFAULTS.minutes}.`),
  usd: optional(scalar(readUsd, QUANTITY), "What the model may cost, in US dollars. Default: no limit."),
  stalled_attempts: optional(
    count,
    "How many attempts in a row may fail to [beat the best one](recovery.md#progress). Default: no limit.",
  ),
  deleted_files: optional(
    scalar((value) => readWholeNumber(value, MAX_COUNT), { type: "integer", minimum: 0 }),
    "How many files the agent may delete.",
  ),
});

/** A contract as people write it. Every scalar reaches this schema as its source text. */
export const writtenSchema = z.strictObject({
  name: optional(text, "A short name for lists of runs."),
  objective: text.describe("What to achieve."),
  kind: optional(
    scalar(readWorkKind, ANY_SCALAR),
    "The kind of work, such as `docs`, which has an [autonomy dial](autonomy.md) of its own. Default: `general`.",
  ),
  parameters: optional(
    writtenParametersSchema,
    "Typed [values](parameters.md) that each run is started with, by name. They are data, and change no other field.",
  ),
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
    "What proves the work: checks that Belay runs, and sentences for a judge or a person.",
  ),
  approval_required: optional(list(z.union([text, approval])), "What needs a person: rules and sentences."),
  budget: optional(budget, "When the run stops."),
  agent: optional(writtenAgentSchema, "Who does the work."),
  best_of: optional(
    list(writtenCandidateSchema),
    "In place of `agent`: 2 to 8 [candidates](best-of.md) that each do the work, of which the best is kept. Each is a model's name, or has the keys of `agent`.",
  ),
  judge: optional(
    z.union([flag, z.strictObject({ model: scalar(readModel).describe("The judge's model, if not the agent's.") })]),
    "Have a model rule on the sentences in `acceptance` and `constraints`. Default: a person does.",
  ),
  deliver: optional(
    writtenDeliverSchema,
    "Where the result [goes](delivery.md) once it is verified: `pull_request`, `branch` or `patch`, or a mapping.",
  ),
  built_in_tools: optional(list(choice(BUILT_IN_TOOLS)), "The built-in tools that the agent gets. Default: all."),
  tools: optional(
    list(z.union([text, writtenToolSchema])),
    "More [tools](tools.md): names that are registered on the project, and HTTP tools or MCP servers of this contract's own.",
  ),
  policy: optional(list(writtenRuleSchema), "Rules that allow, hold or refuse tool calls."),
});
export type WrittenContract = z.output<typeof writtenSchema>;

/** Top-level keys that mean nothing to Belay: a place for anchors, and the editor's schema. */
export const EXTENSION_KEY = /^(x-|\$schema$)/i;
