import { describe, expect, it } from "vitest";
import { COMPONENT_NAMES, componentsIn } from "./components";
import { diffOf } from "./diff";
import { digestOf, manifestOf, problemLine, withoutComponents } from "./files";
import { asLaid } from "./laid";
import { readReference } from "./reference";
import { validateHarness } from "./validate";

const WHOLE = {
  "system-prompt.md": "{{built_in}}\n\nUse tabs.\n",
  "tool-descriptions/run_command.md": "Run it.\n",
  "tools/lint/tool.yaml": "description: Lint.\nrun: ./lint\ntimeout: 5m\n",
  "middleware/guard/hook.yaml": "tools: run_command\nbefore: exit 0\n",
  "skills/release/SKILL.md": "---\nname: release\ndescription: Release.\n---\nTag it.\n",
  "subagents.yaml": "at_once: 2\nread_only: yes\n",
  "memory/api.md": "- Cents are integers.\n",
};
const filesOf = (texts) =>
  Object.entries(texts).map(([path, text]) => ({ path, bytes: Buffer.from(text), executable: false }));
const problemsIn = (texts, edits?) => validateHarness(filesOf(texts), edits).problems?.map(problemLine).join("\n");

describe("a harness's files", () => {
  it.each([
    ["a BOM and CRLF", (path, text) => [path, `\ufeff${text.replaceAll("\n", "\r\n")}`]],
    ["UTF-16", (path, text) => [path, Buffer.from(`\ufeff${text}`, "utf16le")]],
    ["other letter case and .yml", (path, text) => [path.replace(".yaml", ".yml").toUpperCase(), text]],
    ["blank lines and a loose mark", (path, text) => [path, `\n${text.replace("built_in", " Built-In ")}\n\n`]],
  ])("read the same with %s", (_, save) => {
    const { definition } = validateHarness(filesOf(WHOLE));
    expect(definition).toMatchObject({ tools: [{ timeoutMs: 300_000 }], subagents: { atOnce: 2, readOnly: true } });
    const saved = Object.fromEntries(Object.entries(WHOLE).map(([path, text]) => save(path, text)));
    expect(validateHarness(filesOf(saved))).toMatchObject({ ok: true, definition });
  });

  it.each(COMPONENT_NAMES)("are a harness without %s", (component) => {
    const { files } = validateHarness(withoutComponents(filesOf(WHOLE), [component]));
    expect(componentsIn(files.map(({ path }) => path))).toEqual(COMPONENT_NAMES.filter((each) => each !== component));
  });

  const tool = (more) => ({ "tools/t/tool.yaml": `description: T.\nrun: t\n${more}` });
  it.each([
    [{ "policy.yaml": "" }, "policy.yaml: Policy is outside"],
    [{ "Verifier/run.sh": "" }, "Verifier/run.sh: The verifier is outside"],
    [{ "evals/held-out/a.yaml": "" }, "Eval cases are outside"],
    [{ "budget.yml": "" }, "Budgets are outside"],
    [{ "subagents.yaml": "enabled: true\nmodel: x/y" }, 'subagents.yaml:2:1 unknown key "model". The choice of model'],
    [{ "subagents.yaml": "share: 0.9" }, "Budgets are outside"],
    [tool("risk: read"), 'tool.yaml:3:1 unknown key "risk". Policy is outside'],
    [tool("network: [example.com]"), "Policy is outside"],
    [tool("timeuot: 1s"), 'Did you mean "timeout"?'],
    [tool("timeout: 2h"), "3:10 timeout: the most is 3600s"],
    [tool("input: { type: array }"), "arguments have names"],
    [tool("input: { requierd: [a] }"), "no JSON Schema keyword"],
    [tool("run: again"), "is repeated"],
    [{ "tools/t/tool.yaml": "" }, 'the file has no "description"'],
    [{ "tools/t/tool.yaml": "description: T.\nrun: echo ${secrets.KEY}" }, "names a secret"],
    [{ "tools/t/run.sh": "" }, "tools/t/: This has no tool.yaml"],
    [{ "tools/verify/tool.yaml": "" }, "one of Belay's own tools"],
    [{ "tools/a__b/tool.yaml": "" }, "A tool's name"],
    [{ "middleware/m/hook.yaml": "tools: x" }, '"before" or "after"'],
    [{ "middleware/m/hook.yaml": "- a" }, '"key: value" lines'],
    [{ "skills/a/SKILL.md": "---\nname: b\ndescription: B.\n---\n" }, "Give its folder the same name"],
    [{ "system_prompt.md": "x" }, "Did you mean system-prompt.md?"],
    [{ "system-prompt.md": " \n" }, "This is empty"],
    [{ "system-prompt.md": "x".repeat(32_001) }, "over 32000 characters"],
    [{ "system-prompt.md": "ab\0" }, "not text"],
    [{ "memory/key.md": `-----BEGIN ${"PRIVATE"} KEY-----\n${"A".repeat(64)}` }, "holds a private key"],
    [{ "memory/../policy.yaml": "" }, "no plain path"],
    [{ "/etc/x": "" }, "no plain path"],
    [{ ...tool(""), "tools/t/.env": "" }, "no dot files"],
    [{ "memory/a.md": "a", "memory/A.md": "a" }, "clashes with memory/A.md"],
    [{ ...tool(""), "tools/t/a": "", "tools/t/a/b": "" }, "tools/t/a/b: This clashes with tools/t/a."],
    [{ ...tool(""), "tools/t/big": "x".repeat(2 ** 21) }, "tools/t/big: A harness may take 2 MiB"],
  ])("are refused by path and reason, case %#", (texts, problem) => {
    expect(problemsIn(texts)).toContain(problem);
  });

  it("take edits, and refuse one that reaches outside", () => {
    const edits = [{ path: "subagents.yaml" }, { path: "memory/api.md", bytes: Buffer.from("New.") }];
    expect(validateHarness(filesOf(WHOLE), edits).definition).toMatchObject({
      subagents: undefined,
      memory: [{ name: "api", text: "New." }],
    });
    expect(problemsIn(WHOLE, [{ path: "policy.yaml" }, { path: "memory/b.md" }])).toMatch(/no such file[^]*Policy is/);
  });

  it("warn of a description whose tool may be misspelt", () => {
    const { warnings } = validateHarness(filesOf({ "tool-descriptions/run_comand.md": "x" }));
    expect(warnings[0].reason).toContain("Did you mean run_command?");
  });

  it("have a digest that follows bytes, paths and modes, and not their order", () => {
    const files = filesOf(WHOLE);
    const others = [{ executable: true }, { path: "x" }, { bytes: Buffer.from("x") }].map((change) =>
      files.with(0, { ...files[0], ...change }),
    );
    expect(new Set([files, files.toReversed(), ...others].map((each) => digestOf(manifestOf(each)))).size).toBe(4);
  });

  it("reach the sandbox with scripts that run, and other bytes as they are", () => {
    const [script, data] = filesOf({ "Tools/T/run": "\ufeff#!/bin/sh\r\nls\r\n", "tools/t/a.csv": "a\r\n" }).map(
      asLaid,
    );
    expect(script).toEqual({ path: "tools/t/run", bytes: Buffer.from("#!/bin/sh\nls\n"), executable: true });
    expect(String(data.bytes)).toBe("a\r\n");
  });

  it("show every kind of change in a diff", () => {
    const lines = (word) => Array.from({ length: 1500 }, (_, at) => `${word}${at}\n`).join("");
    const before = filesOf({ ends: "a\n", gone: "g\n", long: lines("a"), mode: "m", picture: "ab\0", same: "s" });
    const after = filesOf({ mode: "m", ends: "a\r\n", long: lines("b"), new: "n\n", picture: "ac\0", same: "s" });
    const { changes, patch } = diffOf(before, after.with(0, { ...after[0], executable: true }));
    expect(changes.map(({ path }) => path)).toEqual(["ends", "gone", "long", "mode", "new", "picture"]);
    for (const part of ["+a\r\n", "-g\n", "@@ -1,1500 +1,1500 @@", "new mode 100755", "+n\n", "Binary files"]) {
      expect(patch).toContain(part);
    }
  });
});

it("reads a version as people type it", () => {
  for (const typed of [3, "3", " V3 ", "#3", "version 3", "v3-0123abcd+built-in-0123456789ab"]) {
    expect(readReference(typed)).toMatchObject({ number: 3 });
  }
  expect(["Built-in", "current", "12345678", "", "-1", "1.5"].map(readReference)).toEqual([
    { kind: "exact", number: 0 },
    { kind: "current" },
    { kind: "exact", digest: "12345678" },
    undefined,
    undefined,
    undefined,
  ]);
});
