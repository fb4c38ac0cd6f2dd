import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { afterEach, describe, expect, it, vi } from "vitest";
import { readText } from "@/cli/contract-file";
import { dollars } from "@/cli/dollars-option";
import { parseSuiteFile } from "@/cli/evals/suite-file";
import { readInstances } from "@/cli/evals/swe-bench";
import { readSecretValue } from "@/cli/secret-value";
import { readProse } from "@/cli/written-file";
import { storableText } from "@/server/api/inputs";
import { parseTrigger } from "@/server/automation/triggers/parse";
import { parseContract } from "@/server/contract/parse";
import { parseTools } from "@/server/contract/parse-tools";
import { problemLine } from "@/server/harness/files";
import { validateHarness } from "@/server/harness/validate";
import { folderWith } from "@/server/machine/testing/folders";
import { FULL } from "@/server/machine/testing/full";
import { parseReplayBytes } from "@/server/models/replay-file";
import { parsePolicy } from "@/server/policy/parse-policy";
import { parseDocument } from "@/server/project/document";
import { parseSkill } from "@/server/project/skill";
import { existingKey } from "@/server/secrets/key";
import { openEnvelope, signReceipt } from "@/server/signing/envelope";
import { keyText } from "@/server/signing/key-text";
import { loadPublicKeys, loadSigningKey, newSigningKeyPem } from "@/server/signing/keys";
import { reviewedRun } from "@/server/signing/testing/signed-run";
import { readReportFiles, readTap, recogniseOutput } from "@/server/verify/reports/read";
import { parseWorkflow } from "@/server/workflow/parse";
import {
  A_YAML_FILE,
  ANY_TEXT,
  ANY_YAML,
  ENCODINGS,
  OTHER_CASE,
  SAMPLES,
  tabIndents,
  withFrontMatter,
} from "./saved-forms";

afterEach(() => vi.restoreAllMocks());

function saved(bytes, path = "file") {
  const folder = folderWith({ [path]: "" });
  writeFileSync(join(folder, path), bytes);
  return { folder, file: join(folder, path) };
}

function piped(bytes) {
  vi.spyOn(process, "stdin", "get").mockReturnValue(Readable.from([bytes.subarray(0, 3), bytes.subarray(3)]));
  return "-";
}

/** What was read, or else the refusal as it is shown. */
function valueOf(parsed, pick) {
  if (parsed.ok) return pick(parsed);
  throw new Error(
    parsed.problem ??
      parsed.problems.map((each) => problemLine({ path: "", reason: each.message, ...each })).join("\n"),
  );
}

/** The API takes text, so a file in UTF-16 cannot come through that door. */
const textDoors = (read, parse) => ({
  file: async (bytes) => parse(await read(saved(bytes).file)),
  stdin: async (bytes) => parse(await read(piped(bytes))),
  api: async (bytes) => parse(storableText.parse(bytes.toString())),
});

const YAML_FORMS = { ...ANY_TEXT, ...ANY_YAML, ...A_YAML_FILE, ...OTHER_CASE, "tab indents": tabIndents };

const yaml = (kind, parse) => ({
  text: SAMPLES[kind],
  forms: YAML_FORMS,
  doors: textDoors((file) => readText(file, kind), parse),
  refused: { "tab indents": /:\d+:1 this line is indented with a tab/ },
});

const harness = (kind, path, text = SAMPLES[kind], forms = YAML_FORMS) => ({
  text,
  forms,
  doors: { upload: async (bytes) => valueOf(validateHarness([], [{ path, bytes }]), (each) => each.definition) },
  refused: /^ {2}/m.test(text) ? { "tab indents": /(:\d+:1 this line|line \d) is indented with a tab/ } : {},
});

const inFrontMatter = (kind) => ({
  ...ANY_TEXT,
  ...Object.fromEntries(
    Object.entries({ ...ANY_YAML, ...OTHER_CASE, "tab indents": tabIndents }).map(([name, change]) => [
      name,
      () => withFrontMatter(change(SAMPLES[kind])),
    ]),
  ),
});

const prose = (kind, parse) => ({
  text: withFrontMatter(SAMPLES[kind]),
  forms: inFrontMatter(kind),
  doors: textDoors((file) => readProse(file, 10_000), parse),
  refused: { "tab indents": /line 5 is indented with a tab/ },
});

const LINES = { ...ANY_TEXT, "blank lines within": ANY_YAML["blank lines within"], "tab indents": tabIndents };
const asReport = async (bytes) => readReportFiles([{ path: "report", bytes }]);

const privatePem = newSigningKeyPem();
const key = loadSigningKey(privatePem);
const pem = (text, load) => ({
  text,
  forms: { ...LINES, "line ends as spaces": (each) => each.replaceAll("\n", " ") },
  doors: { file: async (bytes) => load(await keyText(saved(bytes).file, "--key")) },
});

const KINDS = {
  contract: yaml("contract", (text) => valueOf(parseContract(text), (each) => each.contract)),
  workflow: yaml("workflow", (text) => valueOf(parseWorkflow(text), (each) => [each.workflow.budget, each.contracts])),
  policy: yaml("policy", (text) => valueOf(parsePolicy(text), (each) => each.policy)),
  "tools file": yaml("tools file", (text) => valueOf(parseTools(text), (each) => each.tools[0].declaration)),
  trigger: yaml("trigger", (text) => valueOf(parseTrigger(text), (each) => each.definition)),
  "suite file": yaml("suite file", (text) => parseSuiteFile(text, "suite.yaml")),
  "harness tool": harness("harness tool", "tools/lint/tool.yaml"),
  "harness hook": harness("harness hook", "middleware/guard/hook.yaml"),
  "harness subagents": harness("harness subagents", "subagents.yaml"),
  "harness prompt": harness("", "system-prompt.md", "Be brief.\n\nName the café.\n", ANY_TEXT),
  "harness skill": harness("", "skills/release/SKILL.md", withFrontMatter(SAMPLES.skill), inFrontMatter("skill")),
  replay: {
    text: SAMPLES.replay,
    forms: YAML_FORMS,
    doors: { upload: async (bytes) => parseReplayBytes(bytes, "turns.yaml") },
    refused: {
      "tab indents": /turns\.yaml:2:1 this line is indented with a tab/,
      "keys in capitals": /turns\.yaml:1:3 unknown key "TEXT"\. Did you mean "text"/,
      "keys with a capital": /turns\.yaml:1:3 unknown key "Text"\. Did you mean "text"/,
    },
  },
  skill: prose("skill", (text) => valueOf(parseSkill(text), (each) => [each.skill, each.flaws])),
  document: prose("document", (text) => valueOf(parseDocument(text, { name: "a" }), (each) => each.document)),
  TAP: { text: SAMPLES.tap, forms: LINES, doors: { file: asReport, stdout: async (bytes) => readTap(bytes) } },
  JUnit: { text: SAMPLES.junit, forms: LINES, doors: { file: asReport } },
  CTRF: { text: SAMPLES.ctrf, forms: LINES, doors: { file: asReport } },
  "runner's summary": {
    text: SAMPLES.summary,
    forms: ANY_TEXT,
    doors: { stdout: async (bytes) => recogniseOutput(bytes, "") },
  },
  "SWE-bench file": {
    text: SAMPLES.instances,
    forms: ANY_TEXT,
    doors: { file: async (bytes) => readInstances(await readProse(saved(bytes).file, 10_000), "file") },
  },
  "public key": pem(key.pem, (text) => loadPublicKeys(text)[0].id),
  "signing key": pem(privatePem, (text) => loadSigningKey(text).id),
  "encryption key": {
    text: `${"ab".repeat(32)}\n`,
    forms: { ...ANY_TEXT, capitals: (text) => text.toUpperCase() },
    doors: {
      file: async (bytes) => (await existingKey({ env: {}, home: saved(bytes, "keys/encryption.key").folder })).id,
    },
  },
  envelope: {
    text: `${JSON.stringify(signReceipt(reviewedRun().receipt, key), null, 2)}\n`,
    forms: LINES,
    doors: { file: async (bytes) => openEnvelope(bytes, [key]) },
    // A signature does not cover the last byte, so any other blank there counts as a change.
    refused: { CR: /It is damaged/ },
  },
  secret: {
    text: "café-au-lait\n",
    forms: ANY_TEXT,
    doors: { stdin: async (bytes) => readSecretValue(piped(bytes)) },
    refused: { "UTF-16LE": /not UTF-8 text/, "UTF-16BE": /not UTF-8 text/ },
  },
};

describe.each(Object.entries(KINDS))("a %s", (_, { text, forms, doors, refused = {} }) => {
  it.each(Object.entries(doors))(
    "reads the same however it is saved, or names the cause, by %s",
    async (door, read) => {
      const clean = await read(Buffer.from(text));
      expect(clean).toBeTruthy();
      expect(clean.fault).toBeUndefined();
      // The doors of one kind differ only in how bytes become text.
      const isRepeat = !FULL && door !== Object.keys(doors)[0];
      for (const [name, save] of Object.entries({ ...(!isRepeat && forms), ...ENCODINGS })) {
        const cause = door === "api" && name.startsWith("UTF-16") ? /was saved as UTF-16/ : refused[name];
        const result = await read(Buffer.from(save(text))).catch((error) => `Refused: ${error.message}`);
        expect.soft(result, name).toEqual(cause ? expect.stringMatching(cause) : clean);
      }
    },
  );
});

it.each(["workflow", "policy", "tools file", "trigger", "suite file", "harness tool"])(
  "calls a %s by its own name, not a contract",
  async (kind) => {
    const [read] = Object.values(KINDS[kind].doors);
    for (const text of ["[".repeat(300), "#".repeat(300_000), "a: b\n---\nc: d"]) {
      await expect(read(Buffer.from(text))).rejects.toThrow(
        /^(?!.*\b(the|one) contract\b).*\b(nested|larger|second)\b/,
      );
    }
  },
);

describe("amounts and durations", () => {
  const AMOUNTS = [
    ["$5", 5],
    ["5 USD", 5],
    ["0,50", 0.5],
    ["$ 0.50", 0.5],
    ["1,000", undefined],
    ["€5", undefined],
    ["5k", undefined],
  ];
  const SECONDS = [
    ["90", 90],
    ["90s", 90],
    ["5m", 300],
    ["1,5 min", 90],
    ["0h30m", 1800],
    ["2 Minutes", 120],
    ["1:30", undefined],
    ["1h30", undefined],
  ];
  const MINUTES = [
    ["45", 45],
    ["1h30m", 90],
    ["90s", 1.5],
    ["1,5h", 90],
    ["1:30", undefined],
  ];
  const FIELDS = [
    ["contract", "usd", AMOUNTS],
    ["contract", "minutes", MINUTES],
    ["contract", "timeout", SECONDS],
    ["workflow", "usd", AMOUNTS],
    ["workflow", "minutes", MINUTES],
    ["workflow", "timeout", SECONDS],
    ["policy", "expires", SECONDS],
    ["tools file", "timeout", SECONDS],
    ["harness tool", "timeout", SECONDS],
  ];

  it.each(FIELDS)("are read rightly or refused by name in a %s's %s", async (kind, field, typings) => {
    const [door] = Object.values(KINDS[kind].doors);
    const read = (value) => door(Buffer.from(SAMPLES[kind].replace(new RegExp(`(?<=${field}: ).*`), () => value)));
    expect(await read("7")).not.toEqual(await read("8"));
    for (const [typed, plain] of typings) {
      if (plain === undefined) await expect(read(typed)).rejects.toThrow(`${field}: "${typed}" is not`);
      else expect(await read(typed), typed).toEqual(await read(String(plain)));
    }
  });

  it.each([...AMOUNTS, ["5.", 5]])("on the command line, %s is %s", (typed, plain) => {
    if (plain === undefined) expect(() => dollars()(typed)).toThrow("Give US dollars");
    else expect(dollars()(typed)).toBe(plain);
  });
});

it("says so when a skill seems meant for people alone, and is not", () => {
  const flawsWith = (line) => parseSkill(withFrontMatter(`${SAMPLES.skill}${line}\n`)).flaws;
  expect(flawsWith("disable-model-invocation: true")).toEqual([]);
  expect(flawsWith("disable-model-invocation: no")).toEqual([]);
  for (const line of ["Disable-Model-Invocation: true", "disable-model-invocation: yes"])
    expect(flawsWith(line)).toEqual([expect.stringContaining("is offered to agents")]);
});
