import { call, shell } from "../../../support/scripts";
import { keyed, padded, page, quick, refused, row, served, slow, x } from "../../row";
import { harness, skill } from "./common";

const TOOL = { description: "a", run: "a" };
const tool = (fields) => harness({ "tools/a/tool.yaml": JSON.stringify({ ...TOOL, ...fields }) });
const hook = (fields) => harness({ "middleware/a/hook.yaml": JSON.stringify({ before: "a", ...fields }) });
const WITH_SKILL = { "skills/a/SKILL.md": skill("a") };

export const HARNESS_VERSIONS_ROWS = page("harness-versions", "Harness versions", [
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
]);
