import { withinTimeLimit } from "@/server/policy/conditions/evaluate";
import { Lexer } from "yaml";
import { cannotFail } from "@/server/contract/cannot-fail";
import { checkParameters } from "@/server/contract/parameters";
import { parseContract } from "@/server/contract/parse";
import { validateHarness } from "@/server/harness/validate";
import { survey } from "@/server/policy/invocations";
import { domainsOf } from "@/server/policy/conditions/addresses";
import { isListedQuery } from "@/server/policy/conditions/sql";
import { parsePolicy } from "@/server/policy/parse-policy";
import { parseDocument } from "@/server/project/document";
import { parseSkill, problemOfBundle } from "@/server/project/skill";
import { splitFrontMatter } from "@/server/project/text";
import { parseWorkflow } from "@/server/workflow/parse";
import { call, shell } from "../../support/scripts";
import { later } from "../clock";
import { argument, unless } from "../probes";
import {
  condition,
  counting,
  inside,
  keyed,
  many,
  padded,
  page,
  quick,
  refused,
  row,
  served,
  slow,
  within,
  x,
} from "../row";

// What people write: contracts, workflows, policies, skills, documents and harnesses.

const contract = (fields) => parseContract(JSON.stringify({ objective: "x", ...fields }));
const rule = (fields) => parsePolicy(JSON.stringify({ rules: [{ tool: "a", then: "deny", ...fields }] }));
const STAGE = { contract: { objective: "x" } };
const workflow = (stages) => parseWorkflow(JSON.stringify({ workflow: "w", stages }));
const isSure = (script) => survey(script).doubt === undefined;
const ASKS = "The call asks a person";

const harness = (files) =>
  validateHarness(
    [],
    Object.entries(files).map(([path, text]) => ({ path, bytes: Buffer.from(text) })),
  );
const TOOL = { description: "a", run: "a" };
const tool = (fields) => harness({ "tools/a/tool.yaml": JSON.stringify({ ...TOOL, ...fields }) });
const hook = (fields) => harness({ "middleware/a/hook.yaml": JSON.stringify({ before: "a", ...fields }) });
const skill = (name, description = "a") => `---\nname: ${name}\ndescription: ${description}\n---\n`;
const WITH_SKILL = { "skills/a/SKILL.md": skill("a") };

const inProject = (name, add) =>
  served(
    counting(async (n, world) => {
      await world.shared(name, () => world.post("projects.create", { name }));
      await add(n, world, name);
    }),
  );

const delegated = (make) =>
  argument(async () => (await import("@/server/gateway/tools/delegate")).delegateTool(), make);

export const FILES = [
  ...page("contract", "Contracts", [
    refused(
      "A contract, workflow, policy or other YAML file",
      "contract/decode#MAX_CONTRACT_BYTES",
      "bytes",
      quick((n) => parseContract(padded("objective: x\n#", n))),
    ),
    refused(
      "Its YAML tokens",
      "contract/yaml-syntax#MAX_TOKENS",
      "",
      slow((n) => parseContract(`objective: x\n${"\n".repeat(n - [...new Lexer().lex("objective: x\n")].length)}`)),
    ),
    refused(
      "Its size with aliases written out",
      "contract/yaml-tree#MAX_EXPANDED_SIZE",
      "bytes",
      quick((n) => parseContract(`x-a: &a ${x(170_000)}\nobjective: x\nx-b: [*a, *a]\nx-c: ${x(n - 510_030)}`)),
    ),
    refused(
      "Its nesting, with brackets",
      "contract/yaml-syntax#MAX_DEPTH",
      "levels",
      quick((n) => parseContract(`objective: x\nx-a: ${"[".repeat(n - 1)}a${"]".repeat(n - 1)}`)),
    ),
    refused(
      "Its nesting, with indents",
      "contract/yaml-syntax#MAX_DEPTH",
      "levels",
      quick((n) => parseContract(`objective: x\nx-a:\n${"- ".repeat(n - 1)}a`)),
    ),
    row(
      "Its problems that are shown at once",
      "contract/findings#MAX_PROBLEMS",
      "",
      "The rest are counted",
      quick(
        (n) =>
          !contract({ scope: many(n, (each) => `/${each}`) })
            .problems.at(-1)
            .message.includes("not shown"),
      ),
    ),
    refused(
      "A path, command rule or host",
      "contract/names#MAX_PATTERN_LENGTH",
      "characters",
      quick((n) => contract({ scope: x(n) })),
    ),
    refused(
      "A `timeout`",
      "contract/quantities#MAX_TIMEOUT_HOURS * HOUR",
      "ms",
      quick((n) => contract({ acceptance: { run: "a", timeout: `${n}ms` } })),
    ),
    refused(
      "`budget.minutes`",
      "contract/quantities#MAX_MINUTES",
      "",
      quick((minutes) => contract({ budget: { minutes } })),
    ),
    refused(
      "`attempts`, `turns` and other counts",
      "contract/quantities#MAX_COUNT",
      "",
      quick((turns) => contract({ budget: { turns } })),
    ),
    refused(
      "`reruns`",
      "contract/written-check#MAX_RERUNS",
      "",
      quick((reruns) => contract({ acceptance: { run: "a", reruns } })),
    ),
    refused(
      "Candidates of `best_of`",
      "contract/candidates#MAX_CANDIDATES",
      "",
      quick((n) => contract({ best_of: [{ model: "compatible/a", copies: n }], acceptance: { run: "a" } })),
    ),
    refused(
      "The condition of an `http` or `sql` check",
      "contract/kinds/read-back#MAX_CONDITION_LENGTH",
      "characters",
      quick((n) => contract({ acceptance: { http: { url: "https://a.example", until: condition(n, "text") } } })),
    ),
    row(
      "A check that is examined for hiding its failures",
      "contract/cannot-fail#MAX_SCRIPT_LENGTH",
      "characters",
      "It is taken to be able to fail",
      quick((n) => cannotFail({ run: padded("a || true #", n) })),
    ),
    row(
      "The syntax tree of such a check",
      "contract/cannot-fail#MAX_SYNTAX_DEPTH",
      "levels",
      "It is taken to be able to fail",
      within(
        0.5,
        quick((n) => cannotFail({ run: `${"{ ".repeat(n / 3)}a${"; }".repeat(n / 3)} || true` })),
      ),
    ),
    refused(
      "A size in `workspace.limits`, from 1 MiB",
      "contract/limits#LARGEST_SIZE / 2 ** 40",
      "TiB",
      quick((n) => contract({ workspace: { limits: { disk: `${n}TB` } } })),
    ),
  ]),
  ...page("parameters", "Parameters", [
    refused(
      "Parameters of a contract",
      "contract/parameters#MAX_PARAMETERS",
      "",
      quick((n) => contract({ parameters: keyed(n, (each) => [`p${each}`, "text"]) })),
    ),
    refused(
      "A parameter's name, of letters, digits, `_` and `-`",
      64,
      "characters",
      quick((n) => contract({ parameters: { [x(n)]: "text" } })),
    ),
    refused(
      "A parameter's text",
      "contract/parameters#MAX_TEXT_CHARACTERS",
      "characters",
      quick((n) => checkParameters({ a: { type: "text" } }, { a: x(n) })),
    ),
    refused(
      "A parameter's list",
      "contract/parameters#MAX_LIST_ITEMS",
      "items",
      quick((n) => checkParameters({ a: { type: "list" } }, { a: many(n) })),
    ),
    refused(
      "All values of a run's parameters, as JSON",
      "contract/parameters#MAX_VALUES_BYTES",
      "bytes",
      quick((n) => {
        const given = keyed(5, (each) => [`p${each}`, x(50_000)]);
        given.p0 += x(n - JSON.stringify(given).length);
        return checkParameters(
          keyed(5, (each) => [`p${each}`, { type: "text" }]),
          given,
        );
      }),
    ),
  ]),
  ...page("workflows", "Workflows", [
    refused(
      "Stages of a workflow",
      "workflow/definition#MAX_STAGES",
      "",
      slow((n) => workflow(keyed(n, (each) => [`s${each}`, STAGE]))),
    ),
    refused(
      "A loop's `max`",
      "workflow/definition#MAX_LOOPS",
      "",
      quick((max) => workflow({ a: { ...STAGE, loop: { to: "a", max } } })),
    ),
    refused(
      "`max_items` of a `for_each`",
      "workflow/definition#MAX_ITEMS",
      "",
      quick((n) => workflow({ a: { ...STAGE, for_each: "['a']", max_items: n } })),
    ),
    refused(
      "A stage's `wait`, and `confirm.within`",
      "contract/quantities#MAX_MINUTES * MINUTE",
      "ms",
      quick((n) => workflow({ a: { ...STAGE, wait: `${n}ms` } })),
    ),
    refused(
      "A stage's expression",
      "policy/conditions/check#MAX_CONDITION_LENGTH",
      "characters",
      quick((n) => workflow({ a: { ...STAGE, when: condition(n) } })),
    ),
    ...[
      [
        "Artifacts that a stage hands on",
        "MAX_ARTIFACTS",
        "files",
        (n) => `for n in $(seq ${n}); do echo a > out/$n; done`,
      ],
      ["Their size together", "MAX_ARTIFACT_MIB * 2 ** 20", "bytes", (n) => `head -c ${n} /dev/zero > out/a`],
    ].map(([what, figure, unit, make]) =>
      row(
        what,
        `engine/workflow/hand-on#${figure}`,
        unit,
        "The stage fails",
        served(async (n, { post, get, model }) => {
          const agent = { model: model([shell(`mkdir out; echo a > done; ${make(n)}`), { text: "Done." }]) };
          const stages = {
            a: { contract: { objective: "x", agent, acceptance: { file: "done" } }, artifacts: "out/**" },
          };
          const { runId } = await post("runs.start", { contract: JSON.stringify({ workflow: "w", stages }) });
          const { until } = await import("../../support/site");
          return (await until(async () => (await get("runs.get", { runId })).verdict)) === "verified";
        }),
      ),
    ),
    row(
      "The reason that a stage gives",
      "workflow/end#MAX_REASON_BYTES",
      "bytes",
      "Cut",
      slow(async (n) => {
        const { failRound } = await import("@/server/workflow/end");
        const { createdWorkflow } = await import("@/server/workflow/testing/simulate");
        const run = createdWorkflow(JSON.stringify({ workflow: "w", stages: { a: STAGE } }));
        return JSON.stringify(failRound(run, { stage: "a", round: 1 }, x(n))).includes(x(n));
      }),
    ),
  ]),
  ...page("policy", "Policy", [
    refused(
      "Rules of a policy",
      "contract/rule-findings#MAX_RULES",
      "",
      slow((n) => parsePolicy(JSON.stringify({ rules: many(n, (each) => ({ tool: `t${each}`, then: "deny" })) }))),
    ),
    refused(
      "Running a policy's examples",
      "contract/rule-findings#EXAMPLES_TIME_LIMIT_MS",
      "ms",
      quick((n) => later(n, () => rule({ examples: [{ tool: "a", expect: "deny" }] }))),
    ),
    refused(
      "A rule's name",
      "contract/written-rule#MAX_NAME_LENGTH",
      "characters",
      quick((n) => rule({ name: x(n) })),
    ),
    refused(
      "A rule's reason",
      "contract/written-rule#MAX_REASON_LENGTH",
      "characters",
      quick((n) => rule({ reason: x(n) })),
    ),
    refused(
      "A rule's condition",
      "policy/conditions/check#MAX_CONDITION_LENGTH",
      "characters",
      quick((n) => rule({ when: condition(n) })),
    ),
    refused(
      "`expires`",
      "contract/quantities#MAX_EXPIRY_DAYS * 24 * HOUR",
      "ms",
      quick((n) => rule({ then: "ask", expires: `${n}ms` })),
    ),
    row(
      "One evaluation in a rule, a stage or a trigger. `matches` uses JavaScript's regular expressions.",
      "policy/conditions/evaluate#TIME_LIMIT_MS",
      "ms",
      "It fails",
      within(
        0.5,
        slow((n) =>
          unless(/timed out/, () =>
            withinTimeLimit(() => {
              for (const end = Date.now() + n; Date.now() < end;);
            }),
          ),
        ),
      ),
    ),
    row(
      "Text for `domains`",
      "policy/conditions/addresses#MAX_LENGTH",
      "characters",
      "The condition fails",
      quick((n) => {
        try {
          return domainsOf(padded("", n, "@a.example"));
        } catch (error) {
          return { ok: false, why: error.message };
        }
      }),
    ),
    row(
      "Text for the SQL functions",
      "policy/conditions/sql#MAX_LENGTH",
      "characters",
      "They give false",
      quick((n) => isListedQuery(padded("select '", n, "'"), ["select ?"])),
    ),
    row(
      "A script that is read for command rules",
      "policy/invocations#MAX_SCRIPT_LENGTH",
      "characters",
      ASKS,
      quick((n) => isSure(padded("a #", n))),
    ),
    row(
      "Commands in that script",
      "policy/invocations#MAX_INVOCATIONS",
      "",
      ASKS,
      slow((n) => isSure("a;".repeat(n))),
    ),
    row(
      "Wrappers, shells or substitutions around a command",
      "policy/invocations#MAX_WRAPPER_DEPTH",
      "",
      ASKS,
      quick((n) => isSure(`${"env ".repeat(n)}a`)),
    ),
    refused(
      "Runs of a policy's replay (`--runs`; 100 by default)",
      1000,
      "",
      served((runs, { get }) => get("policies.suggestions", { runs })),
    ),
    row(
      "Events of a replay",
      "learning/past-calls#MAX_EVENTS",
      "",
      "Older runs are left out",
      inside(async (n, { post, run, pool }) => {
        const project = `events ${n}`;
        await post("projects.create", { name: project });
        await run([], {}, { project });
        const { runId } = await run([], {}, { project });
        // The older run's first event is then the nth.
        await pool.query("UPDATE runs SET head_seq = $1 WHERE id = $2", [n - 1, runId]);
        return (await post("policies.replay", { project, text: "rules: { tool: a, then: deny }" })).totals.runs === 2;
      }),
    ),
    row(
      "Ruling in a replay",
      "learning/replay#REPLAY_TIME_LIMIT_MS",
      "ms",
      "It stops there",
      inside(async (n, { run, settings, journal }) => {
        const [{ readPast }, { replay }] = await Promise.all([
          import("@/server/learning/past-calls"),
          import("@/server/learning/replay"),
        ]);
        await run([]);
        const past = await readPast({ journal, settings }, {}, 1);
        return (await later(n, () => replay(past, (each) => each.run))).totals.calls > 0;
      }),
    ),
    row(
      "Changes that a replay lists",
      "learning/replay#MAX_CHANGES_LISTED",
      "",
      "The rest are counted",
      served(async (n, { post, run }) => {
        const project = `replay ${n}`;
        await post("projects.create", { name: project });
        await run([{ calls: many(n, (each) => ({ tool: "read_file", args: { path: `f${each}` } })) }], {}, { project });
        return (
          (await post("policies.replay", { project, text: "rules: { tool: read_file, then: deny }" })).changes
            .length === n
        );
      }),
    ),
    row(
      "Paths of one command that a replay sees",
      "gateway/checkpoint#CHANGES_IN_EVENT",
      "",
      "The rest are not ruled on",
      served(async (n, { run }) => {
        const { events } = await run([shell(`touch $(seq ${n})`)]);
        return events.find(({ type }) => type === "workspace.changed").changes.length === n;
      }),
    ),
    row(
      "Suggestions",
      "learning/suggestions#MAX_SUGGESTIONS",
      "",
      "The rest are left out",
      served(async (n, { post, get, run }) => {
        const project = `suggestions ${n}`;
        await post("projects.create", { name: project });
        const calls = many(5 * n, (each) => ({
          tool: "write_file",
          args: { path: `d${each % n}/f${each}`, content: "a" },
        }));
        await run(
          [{ calls }],
          { approves: true, policy: many(n, (each) => ({ path: `d${each}/**`, then: "ask" })) },
          { project },
        );
        const { length } = (await get("policies.suggestions", { project })).items;
        return { ok: length === n, length };
      }),
    ),
  ]),
  ...page("knowledge", "Knowledge", [
    refused(
      "A document",
      "project/document#MAX_DOCUMENT_BYTES",
      "bytes",
      quick((n) => parseDocument(x(n), { name: "a" })),
    ),
    refused(
      "Documents of a project",
      "project/document#MAX_DOCUMENTS",
      "",
      inProject("documents", (n, { post }, project) => post("documents.save", { project, name: `d${n}`, text: "a" })),
    ),
    row(
      "Front matter",
      "project/text#MAX_FRONT_MATTER_CHARACTERS",
      "characters",
      "It counts as text",
      quick((n) => splitFrontMatter(padded("---\na: ", n, "\n---")).fields !== undefined),
    ),
    refused(
      "A skill with its files",
      "project/skill#MAX_SKILL_BYTES",
      "bytes",
      quick((n) => !problemOfBundle(x(n), [])),
    ),
    refused(
      "Files of a skill",
      "project/skill#MAX_SKILL_FILES",
      "",
      quick(
        (n) =>
          !problemOfBundle(
            "",
            many(n, (each) => ({ path: `f${each}`, base64: "" })),
          ),
      ),
    ),
    row(
      "A skill's description",
      "project/skill#MAX_DESCRIPTION_CHARACTERS",
      "characters",
      "Cut, with a warning",
      quick((n) => parseSkill(skill("a", x(n))).flaws.length === 0),
    ),
    refused(
      "Skills of a project",
      "project/skill#MAX_SKILLS",
      "",
      inProject("skills", (n, { post }, project) => post("skills.save", { project, text: skill(`s${n}`) })),
    ),
    row(
      "A document's title or other label",
      "project/document#MAX_LABEL_CHARACTERS",
      "characters",
      "Cut",
      quick((n) => parseDocument(`---\ntitle: ${x(n)}\n---\na`, { name: "a" }).document.title === x(n)),
    ),
    refused(
      "A path in a skill",
      "project/skill#MAX_PATH_BYTES",
      "bytes",
      quick((n) => !problemOfBundle("", [{ path: x(n), base64: "" }])),
    ),
    row(
      "A skill's text, when an agent opens it",
      "knowledge/skills/use#BODY_BYTES",
      "bytes",
      "Cut in the middle, and the agent is told where its file is",
      served(async (n, { run }) => {
        const files = { ".claude/skills/a/SKILL.md": skill("a") + x(n) };
        return (await run([call("use_skill", { name: "a" })], { files })).last.output.includes(x(n));
      }),
    ),
  ]),
  ...page("subagents", "Subagents", [
    refused(
      "`at_once`: read-only subagents that work side by side",
      "run/subagents#MAX_SUBAGENTS_AT_ONCE",
      "",
      quick((n) => harness({ "subagents.yaml": `at_once: ${n}` })),
    ),
    refused(
      "`per_run`: subagents of one run",
      "run/subagents#MAX_SUBAGENTS",
      "",
      quick((n) => harness({ "subagents.yaml": `per_run: ${n}` })),
    ),
    refused(
      "A subagent's task",
      "gateway/tools/delegate#MAX_CHARACTERS",
      "characters",
      delegated((n) => ({ task: x(n) })),
    ),
    refused(
      "Tools that are named for it",
      "gateway/tools/delegate#MAX_TOOLS",
      "",
      delegated((n) => ({ tools: many(n) })),
    ),
    refused(
      "Its `share` of the remaining budget",
      "gateway/tools/delegate#MAX_SHARE * 100",
      "percent",
      delegated((n) => ({ share: n / 100 })),
    ),
  ]),
  ...page("harness-versions", "Harness versions", [
    refused(
      "Files of a harness",
      "harness/files#MAX_HARNESS_FILES",
      "",
      slow((n) => harness({ ...WITH_SKILL, ...keyed(n - 1, (each) => [`skills/a/f${each}`, "a"]) })),
    ),
    refused(
      "A harness",
      "harness/files#MAX_HARNESS_BYTES",
      "bytes",
      slow((n) => harness({ ...WITH_SKILL, "skills/a/f": " ".repeat(n - skill("a").length) })),
    ),
    refused(
      "Its prompts, descriptions, settings and memory, as JSON",
      "harness/validate#MAX_DEFINITION_BYTES",
      "bytes",
      slow((n) => {
        const tools = keyed(31, (each) => [`tools/t${each}/tool.yaml`, JSON.stringify({ ...TOOL, run: x(8000) })]);
        const withPrompt = (length) => harness({ ...tools, "system-prompt.md": x(length) });
        return withPrompt(1 + n - JSON.stringify(withPrompt(1).definition).length);
      }),
    ),
    refused(
      "A path in a harness",
      "harness/paths#MAX_PATH_BYTES",
      "bytes",
      quick((n) => harness({ [padded("memory/", n, ".md")]: "a" })),
    ),
    refused(
      "A version's message",
      "api/routers/harness-versions#MAX_MESSAGE_CHARACTERS",
      "characters",
      served((n, { post }) =>
        post("harness.save", {
          basedOn: "built-in",
          message: x(n),
          draft: true,
          files: [{ path: "memory/a.md", text: "a" }],
        }),
      ),
    ),
    refused(
      "The system prompt",
      "harness/validate#MAX_PROMPT_CHARACTERS",
      "characters",
      quick((n) => harness({ "system-prompt.md": x(n) })),
    ),
    refused(
      "All of `memory/`",
      "harness/validate#MAX_MEMORY_CHARACTERS",
      "characters",
      quick((n) => harness({ "memory/a.md": x(n - 1), "memory/b.md": "x" })),
    ),
    refused(
      "A harness's description of a tool",
      "harness/settings#MAX_DESCRIPTION_CHARACTERS",
      "characters",
      quick((n) => tool({ description: x(n) })),
    ),
    refused(
      "`run`, `before` and `after`",
      "harness/settings#MAX_COMMAND_CHARACTERS",
      "characters",
      quick((n) => hook({ before: x(n) })),
    ),
    refused(
      "The subagents' `instructions`",
      "harness/settings#MAX_INSTRUCTION_CHARACTERS",
      "characters",
      quick((n) => harness({ "subagents.yaml": `instructions: ${x(n)}` })),
    ),
    refused(
      "A script tool's `timeout`",
      "harness/settings#TOOL_SECONDS.most * 1000",
      "ms",
      quick((n) => tool({ timeout: `${n}ms` })),
    ),
    refused(
      "A hook's `timeout`",
      "harness/settings#HOOK_SECONDS.most * 1000",
      "ms",
      quick((n) => hook({ timeout: `${n}ms` })),
    ),
    refused(
      "Tools of a harness",
      "harness/validate#MOST.tools",
      "",
      slow((n) => harness(keyed(n, (each) => [`tools/t${each}/tool.yaml`, JSON.stringify(TOOL)]))),
    ),
    refused(
      "Hooks of a harness",
      "harness/validate#MOST.middleware",
      "",
      quick((n) => harness(keyed(n, (each) => [`middleware/h${each}/hook.yaml`, "before: a"]))),
    ),
    refused(
      "Skills of a harness",
      "harness/validate#MOST.skills",
      "",
      slow((n) => harness(keyed(n, (each) => [`skills/s${each}/SKILL.md`, skill(`s${each}`)]))),
    ),
    ...[
      [
        "What a hook prints",
        "hook-sandbox#MAX_REPLY_BYTES",
        "The hook fails",
        (n) => `printf '{}%${n - 2}s' ''`,
        ({ hooks }) => !JSON.stringify(hooks).includes("fail"),
      ],
      [
        "A hook's refusal or advice",
        "hooks#WORDS_BYTES",
        "Cut",
        (n) => `printf '{"advice":"%s"}' ${x(n)}`,
        ({ notes }, n) => notes.join().includes(x(n)),
      ],
      [
        "The output that a hook gives",
        "hooks#SHOWN_BYTES",
        "Cut",
        (n) => `printf '{"output":"%s"}' $(head -c ${n} /dev/zero | tr '\\0' x)`,
        ({ shown }, n) => shown === x(n),
      ],
    ].map(([what, figure, beyond, after, isWhole]) =>
      row(
        what,
        `gateway/harness/${figure}`,
        "bytes",
        beyond,
        served(async (n, { post, run }) => {
          const files = [
            { path: "middleware/a/hook.yaml", text: JSON.stringify({ tools: "run_command", after: after(n) }) },
          ];
          const saved = await post("harness.save", { basedOn: "built-in", message: "A hook.", draft: true, files });
          const { last } = await run([shell("true")], {}, { harness: saved.version });
          return { ok: isWhole(last, n), hooks: last.hooks };
        }),
      ),
    ),
    refused(
      "A script tool's `output_bytes`",
      "harness/settings#OUTPUT_BYTES.most",
      "",
      quick((n) => tool({ output_bytes: n })),
    ),
    refused(
      "One argument of a script tool",
      "gateway/harness/script-tools#MAX_VARIABLE_BYTES",
      "bytes",
      served(async (n, { post, run }) => {
        const text = JSON.stringify({
          description: "a",
          run: "true",
          input: { type: "object", properties: { a: { type: "string" } } },
        });
        const saved = await post("harness.save", {
          basedOn: "built-in",
          message: "A tool.",
          draft: true,
          files: [{ path: "tools/take/tool.yaml", text }],
        });
        const { last } = await run([call("take", { a: x(n) })], { approves: true }, { harness: saved.version });
        return { ok: last.status === "ok", output: last.output };
      }),
    ),
  ]),
];
