import { z } from "zod";
import { boundText } from "@/server/base/bounded-text";
import { oneLine } from "@/server/base/visible";
import { enclosed } from "@/server/context/untrusted";
import { listed } from "@/server/receipt/not-verified";
import type { RunEvent } from "@/server/run/events";
import { testFirstChecks, type Red } from "@/server/run/test-first";
import { seeRed } from "@/server/verify/test-first";
import { saveCheckpoint } from "../checkpoint";
import { defineTool, type Tool } from "../tool";

const OUTPUT_BYTES = 8000;

export const confirmRedTool: Tool = defineTool({
  name: "confirm_red",
  description:
    "Have Belay run the test-first checks on a fresh copy of your changes, to see a test fail. Call it when you have written the test and changed nothing else.",
  risk: "reversible",
  target: "checks",
  input: z.strictObject({ check: z.string().optional().describe("Default: every test-first check.") }),
  isOffered: ({ contract, parent }) => parent?.role !== "subagent" && testFirstChecks(contract).length > 0,
  async run({ check: name }, { recorder, workspace, lab: openLab }) {
    const all = testFirstChecks(recorder.run.contract);
    const checks = all.filter((check) => name === undefined || check.name === name);
    if (checks.length === 0) {
      const names = listed(all.map((check) => check.name));
      return { ok: false, error: `"${oneLine(name ?? "", 80)}" is no test-first check. Use one of: ${names}.` };
    }
    const lab = await openLab();
    const saved = await saveCheckpoint({ recorder, workspace, store: lab.store }, undefined);
    if (!saved.ok) return saved;
    const seen = await seeRed(lab, checks);
    if (!seen.ok) return { ok: false, error: seen.error, events: seen.reds.map(checked) };

    const events = seen.tries.map(({ red }) => checked(red));
    const text = seen.tries
      .map(
        ({ red, whyNot, output }) => `${wordsOn(red, whyNot)}\n${enclosed("output", boundText(output, OUTPUT_BYTES))}`,
      )
      .join("\n\n");
    return seen.tries.every(({ red }) => red.isRed)
      ? { ok: true, output: text, events }
      : { ok: false, error: text, events };
  },
});

const checked = (red: Red): RunEvent => ({ type: "red.checked", red });

function wordsOn({ check, isRed, tests, changedBefore }: Red, whyNot: string | undefined): string {
  if (!isRed)
    return `The check "${check}" is not red. ${whyNot} Correct the test and call confirm_red again, before you change another file.`;
  const what =
    tests.length > 0
      ? `: ${listed(tests)}.`
      : ", but it names no failing test, as when a file does not load. That counts, as weaker evidence.";
  const late =
    changedBefore.length > 0
      ? ` You had changed these files before: ${listed(changedBefore)}. A result that changes one of them was not made test first.`
      : "";
  return `The check "${check}" is red${what} Now make the fix. These tests must pass as they are written now.${late}`;
}
