import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { writeFiles } from "@/e2e/support/site";
import { readSuiteFolder } from "./suite-folder";

it.each([
  ["..", expect.stringContaining("holds other cases")],
  ["../src", undefined],
])("warns when a case's source, %s, holds the other cases", async (source, warning) => {
  const folder = mkdtempSync(join(tmpdir(), "belay-suite-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const contract = `objective: Fix it.\nworkspace: { source: ${source} }\n`;
  writeFiles(folder, { "src/a.js": "", "evals/one.yaml": contract, "evals/two.yaml": contract });
  expect(await readSuiteFolder(join(folder, "evals"))).toMatchObject({ cases: { length: 2 }, warning });
});
