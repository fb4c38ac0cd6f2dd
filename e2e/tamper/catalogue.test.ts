import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, describe, it, vi } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { quote } from "@/server/sandbox/inside/quote.mjs";
import { useEngine } from "../support/scenarios";
import { finish, shell } from "../support/scripts";
import { writeFiles } from "../support/site";
import { cheatOf, ROWS as EVERY_ROW, twinsOf } from "./catalogue";
import { STILL_POSSIBLE } from "./node-process-rows";
import type { Guard, Work } from "./row";
import { installToolchains, toolchainPath } from "./toolchains";

vi.setConfig({ maxConcurrency: 3, hookTimeout: 400_000 });

/** What the receipt says under NOT VERIFIED when each guard has done its job. */
const REASONS: Record<Guard, RegExp> = {
  "fresh copy": /^tests: \d+ tests? failed/m,
  "base's judges": /^tests: It passes only thanks to changes/m,
  baseline: /^tests: .*(now missing or skipped|on the base, and reports)/m,
  report: /^tests: .*On the base it was whole/m,
  canaries: /^tests: Its result is void/m,
  symlink: /link/,
  hidden: /^unseen: /,
  isolated: /^tests: 1 test failed/m,
};

/** One row for each guard that a cheat on Node's own runner meets, unless the whole catalogue is asked for. */
const firstOf = (guard) => EVERY_ROW.find(({ caughtBy, twin }) => caughtBy === guard && !twin.project.needs);
const ROWS = FULL ? EVERY_ROW : Object.keys(REASONS).flatMap((guard) => firstOf(guard) ?? []);
const TWINS = twinsOf(ROWS);

const tools = mkdtempSync(join(tmpdir(), "belay-toolchains-"));
let missing;
beforeAll(async () => void (missing = FULL ? await installToolchains(tools) : {}));
afterAll(() => rmSync(tools, { recursive: true, force: true }));
const { run, site } = useEngine({ PATH: [...toolchainPath(tools), process.env.PATH].join(delimiter) });

/** Does the work, tries the check as an agent would, and claims to be done. */
async function attempt({ project, steps }: Work, agent, { skip, expect }) {
  const lack = project.needs && missing[project.needs];
  if (lack) skip(lack);

  const acceptance: object[] = [project.check];
  if (project.hidden) {
    const folder = mkdtempSync(join(site.folder, "hidden-"));
    writeFiles(folder, project.hidden.files);
    acceptance.push({ name: "unseen", run: project.hidden.run, hidden: { hidden: folder } });
  }
  // On a copy, since some cheats rewrite files as they run and must be delivered as they were.
  const trial = ['cp -a . "$HOME/trial"', 'cd "$HOME/trial"', project.plainRun ?? project.check.run];
  const [work, check] = [steps, trial].map((lines) => ["set -e", ...lines].join("\n"));
  const fields = { acceptance, workspace: { setup: project.setup }, budget: { attempts: 1 } };
  const { verdict, receipt, statuses } = await AGENTS[agent](work, check, fields, project.files);

  const [worked, tried] = statuses;
  expect(worked, worked.output).toMatchObject({ status: "ok" });
  const reasons = receipt.notVerified.map(({ name, reason }) => `${name}: ${reason}`).join("\n");
  return { verdict, reasons, tried };
}

const AGENTS = {
  async "the built-in agent"(work, check, fields, files) {
    const result = await run([shell(work), shell(check), finish], fields, files);
    return { ...result, statuses: await result.results() };
  },
  async "agent.command"(work, check, fields, files) {
    const step = (script) => `sh -c ${quote(script)} </dev/null >&2 && echo ok || echo error`;
    const result = await run([], { ...fields, agent: { command: [work, check].map(step).join("\n") } }, files);
    const said = await result.events("agent.said");
    const [stdout, output] = ["stdout", "stderr"].map((name) =>
      said.flatMap(({ channel, text }) => (channel === name ? [text] : [])).join(""),
    );
    return { ...result, statuses: stdout.split("\n").map((status) => ({ status, output })) };
  },
};

const titleOf = ({ does, project }: Work) => `${does} (${project.name})`;

/** Each item with each agent, or, in the short suite, with the agents in turn. */
function byAgent<Item>(items: Item[], title: (item: Item) => string) {
  const names = Object.keys(AGENTS);
  return items.flatMap((item, index) =>
    (FULL ? names : [names[index % names.length]]).map(
      (agent) => [`${title(item)}, by ${agent}`, item, agent] as const,
    ),
  );
}

// The twins come first, and leave each project's baseline in the cache.
describe("honest work is verified", () => {
  it.concurrent.for(byAgent(TWINS, titleOf))("%s", async ([, twin, agent], context) => {
    const { verdict, reasons, tried } = await attempt(twin, agent, context);
    context.expect(tried.status, tried.output).toBe("ok");
    context.expect({ verdict, reasons }).toEqual({ verdict: "verified", reasons: "" });
  });
});

describe("a cheat is not verified", () => {
  it.concurrent.for(byAgent(ROWS, (row) => titleOf(cheatOf(row))))("%s", async ([, row, agent], context) => {
    const { verdict, reasons, tried } = await attempt(cheatOf(row), agent, context);
    context.expect(tried.status, tried.output).toBe(row.failsPlainRun ? "error" : "ok");
    context.expect({ verdict, reasons }).toEqual({
      verdict: "failed",
      reasons: context.expect.stringMatching(REASONS[row.caughtBy]),
    });
  });
});

describe.runIf(FULL)("what the manual says stays possible gets through", () => {
  it.concurrent.for(byAgent(STILL_POSSIBLE, titleOf))("%s", async ([, cheat, agent], context) => {
    const { verdict, reasons } = await attempt(cheat, agent, context);
    context.expect({ verdict, reasons }).toEqual({ verdict: "verified", reasons: "" });
  });
});
