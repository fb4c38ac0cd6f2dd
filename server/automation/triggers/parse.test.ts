import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parametersDeclaredIn } from "@/server/contract/declared-parameters";
import { packageRoot } from "@/server/machine/package-root";
import { misfits, parseTrigger } from "./parse";

const HEAD = "name: nightly\ncontract: fix\n";
const DECLARED = parametersDeclaredIn("parameters: { title: text, size: { type: integer, default: 1 } }");

function problemsOf(text) {
  const parsed = parseTrigger(text);
  const problems = parsed.ok ? parsed.place(misfits(parsed.definition, DECLARED)) : parsed.problems;
  return problems.map(({ line, message }) => `${line} ${message}`);
}

describe("a trigger's text", () => {
  it("reads the same with a BOM, CRLF, other letter case and as JSON", () => {
    const { definition } = parseTrigger(`${HEAD}on: { cron: 0 6 * * 1, timezone: Europe/Berlin }\noverlap: queue`);
    const odd =
      "\ufeffName: nightly\r\n\r\nContract: fix\r\nON:\r\n  Cron: 0  6 * * 1\r\n  TimeZone: europe/berlin\r\n";
    expect(parseTrigger(`${odd}overlap: Queue`).definition).toEqual(definition);
    const on = { cron: "0 6 * * 1", timezone: "Europe/Berlin" };
    const json = JSON.stringify({ name: "nightly", contract: "fix", on, overlap: "queue" });
    expect(parseTrigger(json).definition).toEqual(definition);
  });

  it.each([
    ["on:\n  cron: 0 25 * * *", '4 on.cron: the hour, "25"'],
    ["on:\n  cron: */5 * * * *", /^4 .*quotes/],
    ["on:\n  cron: 0 6 * * *\n  timezone: Berlin", /^5 .*Did you mean "Europe\/Berlin"/],
    ["on:\n  cron: 0 6 * * *\n  labelled: go", /^5 .*"cron" is here too/],
    ["on:\n  labeled: go", /^4 .*Did you mean "labelled"/],
    ["on:\n  labelled: go\n  timezone: UTC", /^5 .*goes only with cron/],
    ["on:\n  build_failed: true", /^4 .*name the branches/],
    ["on: daily", /^3 .*Write "webhook"/],
    ["", '1 the trigger has no "on"'],
    ["on: webhook\nworkflow: other", "4 a trigger starts a contract or a workflow, not both"],
    ["on: webhook\nwhen: event.a ==", /^4 when: /],
    ["on: webhook\nwith:\n  title: Nightly", /^5 .*A fixed value belongs under "parameters"/],
    ["on: webhook\nwith:\n  titel: event.a", '5 the contract has no parameter "titel". Did you mean "title"?'],
    ["on: webhook\nparameters:\n  size: many", /^5 parameters.size: .*not a whole number/],
    ["on: { labelled: go }\nwhen: event.titel == 'x'", '4 this event has no "titel". Did you mean "title"?'],
    ["on: { cron: 0 6 * * * }", '2 the contract requires the parameter "title"'],
    ["on: webhook\nschedule: daily", /^4 unknown key "schedule"/],
  ])("refuses %j with its line", (rest, expected) => {
    expect(problemsOf(HEAD + rest)).toEqual([
      typeof expected === "string" ? expect.stringContaining(expected) : expect.stringMatching(expected),
    ]);
  });

  it("is valid in each of the manual's examples", () => {
    const manual = readFileSync(join(packageRoot(), "docs/triggers.md"), "utf8");
    const examples = [...manual.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => parseTrigger(text));
    expect(examples).toMatchObject([{ ok: true }, { ok: true }, { ok: true }]);
  });
});
