import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { format, resolveConfig } from "prettier";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { packageRoot } from "@/server/machine/package-root";
import { contractJsonSchema } from "./json-schema";
import { parseContract } from "./parse";
import { FULL_CONTRACT } from "./testing/contracts";
import { fieldTable, kindTable, toolTable } from "./testing/field-table";
import { DECLARED_KINDS } from "./written-check";

const manualPath = join(packageRoot(), "docs/contract.md");
const manual = readFileSync(manualPath, "utf8");
const examples = [...manual.matchAll(/```yaml\n(.*?)```/gs)].map((match) => match[1]!);
const checksPath = join(packageRoot(), "docs/checks.md");
const checksManual = readFileSync(checksPath, "utf8");
const checkExamples = [...checksManual.matchAll(/```yaml\n(.*?)```/gs)].map(
  (match) => `objective: x\nacceptance:\n${match[1]}`,
);

async function expectFile(filepath: string, text: string) {
  await expect(await format(text, { ...(await resolveConfig(filepath)), filepath })).toMatchFileSnapshot(filepath);
}

test("the published JSON Schema is current", async () => {
  const published = join(packageRoot(), "docs/contract.schema.json");
  await expectFile(published, JSON.stringify(contractJsonSchema(), null, 2));
});

test("the manual's table of fields is current", async () => {
  const [before, , after] = manual.split(/<!-- \/?fields -->/);
  await expectFile(manualPath, `${before}<!-- fields -->\n\n${fieldTable()}\n\n<!-- /fields -->${after}`);
});

test("the manual's page on tools is current, and its examples are valid", async () => {
  const path = join(packageRoot(), "docs/tools.md");
  const page = readFileSync(path, "utf8");
  const [before, , after] = page.split(/<!-- \/?fields -->/);
  await expectFile(path, `${before}<!-- fields -->\n\n${toolTable()}\n\n<!-- /fields -->${after}`);
  const parsed = [...page.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => parseContract(`objective: x\n${text}`));
  expect(parsed).toMatchObject([{ ok: true }, { ok: true }]);
});

test("the manual's table of each declared check is current", async () => {
  const tables = /(<!-- (\w+) -->).*?(<!-- \/\2 -->)/gs;
  await expectFile(
    checksPath,
    checksManual.replace(tables, (_, open, kind, close) => `${open}\n\n${kindTable(kind)}\n\n${close}`),
  );
});

test("the manual's examples are valid and draw no warning", () => {
  expect(examples).toHaveLength(3);
  expect(checkExamples).toHaveLength(DECLARED_KINDS.length);
  for (const example of [...examples, ...checkExamples])
    expect(parseContract(example)).toMatchObject({ ok: true, warnings: [] });
});

test("an editor that follows the JSON Schema accepts valid contracts and flags faults", () => {
  const editor = new Ajv({ strict: false }).compile(contractJsonSchema());
  for (const text of [...examples, ...checkExamples, FULL_CONTRACT]) {
    editor(parse(text, { merge: true }));
    expect(editor.errors).toBeNull();
  }
  for (const faulty of [
    {},
    { objective: "x", budget: { turn: 3 } },
    { objective: "x", acceptance: [{ run: "x", stage: "y" }] },
    { objective: "x", acceptance: [{ run: "x", reruns: "1" }] },
    { objective: "x", acceptance: [{ run: "x", file: "y" }] },
    { objective: "x", acceptance: [{ name: "x" }] },
  ]) {
    expect(editor(faulty)).toBe(false);
  }
});
