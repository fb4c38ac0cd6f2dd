import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { ROOT } from "../support/site";
import { commandsIn, examples, examplesOf } from "./examples";
import { NOT_RUN, SCENES } from "./scenes";
import { MODEL, openStage } from "./stage";

const shellExamples = examples.filter(({ lang }) => lang === "sh");
const isRun = (command) => !NOT_RUN.some(([pattern]) => pattern.test(command));
const pages = [...new Set(shellExamples.filter((each) => commandsIn(each).some(isRun)).map(({ page }) => page))];
const sceneOf = (page) => page.replace(/^docs\/|\.md$/g, "");
const ADDRESS = /\w+:\/\/\S+/;

/** A list of stand-ins gives one to each use, for commands that the page offers as alternatives. */
function withStandIns(command, standIns) {
  const words = Object.keys(standIns).toSorted((one, other) => other.length - one.length);
  const whole = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") + (/\w$/.test(word) ? "\\b" : ""));
  const pattern = new RegExp(`(?<![A-Z_])(${whole.join("|")})`, "g");
  const [address] = ADDRESS.exec(command.replace(pattern, "")) ?? [];
  if (address) throw new Error(`${address} is no server of this test. Give it a stand-in in scenes.ts.`);
  return command.replace(pattern, (word) => (Array.isArray(standIns[word]) ? standIns[word].shift() : standIns[word]));
}

describe("the manual's commands", () => {
  test.for(pages)("work as %s gives them", { timeout: 600_000 }, async (page, { skip }) => {
    skip(!FULL && page !== "README.md", "only in the full suite");
    const commands = examplesOf(page, "sh").flatMap(commandsIn).filter(isRun);
    const scene = SCENES[sceneOf(page)];
    const stage = await openStage(await scene?.env?.());
    const { fails = [], after = "", ...own } = (await scene?.(stage)) ?? {};
    const standIns = {
      "anthropic/MODEL": MODEL,
      "openai/MODEL": "openai/gpt-5",
      MODEL,
      "npm start": `serving npm --silent --prefix '${ROOT}' start -- --port 0`,
      "belay up": "until_ready belay up --port 0",
      "http://127.0.0.1:4400": stage.url,
      ...own,
    };
    if (/\bRUN\b|run_…/.test(commands.join("\n"))) standIns.RUN ??= (await stage.run()).runId;
    standIns["run_…"] ??= standIns.RUN;

    const script = commands.map((each) => withStandIns(each, standIns));
    const { output, failures } = await stage.shell([...script, after].join("\n"));
    expect(failures, `${output}\nFailed: ${failures.join("\n")}`).toEqual(
      fails.map((start) => expect.stringMatching(start)),
    );
  });

  test("name only scripts and tests that exist", () => {
    const { scripts } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
    const all = shellExamples.flatMap(commandsIn).join("\n");
    for (const [, script] of all.matchAll(/\bnpm (?:run )?(?!install|ci\b|pack|version)([\w:-]+)/g))
      expect(scripts).toHaveProperty([script]);
    for (const [, paths] of all.matchAll(/vitest run((?: [^-\s]\S*)+)/g))
      for (const path of paths.trim().split(" ")) expect(existsSync(join(ROOT, path)), path).toBe(true);
  });

  test("have no scene or exception that no page needs", () => {
    const all = shellExamples.flatMap(commandsIn);
    expect(pages.map(sceneOf)).toEqual(expect.arrayContaining(Object.keys(SCENES)));
    expect(NOT_RUN.filter(([pattern]) => !all.some((command) => pattern.test(command)))).toEqual([]);
  });
});
