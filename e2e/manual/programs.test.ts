import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { buildSync } from "esbuild";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { FULL } from "@/server/machine/testing/full";
import { webhookReceiver } from "../support/receivers";
import { HAS_SOURCE } from "../support/scripts";
import { ROOT, until } from "../support/site";
import { examples, examplesOf } from "./examples";
import { MODEL, openStage } from "./stage";

const contractIn = ({ folder }, more = {}) =>
  stringify({
    objective: "add adds.",
    workspace: { source: folder },
    acceptance: [HAS_SOURCE],
    agent: { model: MODEL },
    ...more,
  });

/** Each gives its example the variables that it leaves to the reader, and checks what came of it. */
const PROGRAMS = {
  async "docs/api.md"(stage, run) {
    expect(await run({ token: stage.token, contract: contractIn(stage) })).toMatch(
      /^1 run\.created\n[^]* run\.finished\n/,
    );
  },
  async "docs/for-integrators.md"(stage, run) {
    expect(await run({ token: stage.token, contract: contractIn(stage) })).toBe("verified []\n");
  },
  async "docs/triggers.md"(stage, run) {
    const parameters = { title: "text", service: "text" };
    await stage.api.contracts.save.mutate({ contract: contractIn(stage, { name: "investigate", parameters }) });
    const { secret, url } = await stage.api.triggers.save.mutate({
      trigger: examplesOf("docs/triggers.md", "yaml")[1].text,
    });
    await run({ secret, url, payload: { severity: "high", alert: { summary: "Disk full" } } });
    await until(async () => (await stage.api.firings.list.query({})).items[0]?.runId, "the trigger's run");
  },
  async "docs/webhooks.md"(stage, run) {
    const receiver = await webhookReceiver();
    const [secret] = /whsec_\S+/.exec(await stage.prepare(`belay webhook add ${receiver.url} --events run.finished`));
    await stage.run();
    const request = await until(() => receiver.seen[0], "the webhook");
    await run({ secret, request, body: request.body });
    await expect(run({ secret, request, body: `${request.body} ` })).rejects.toThrow("signature");
  },
};

const programs = examples.filter(({ lang }) => ["js", "ts"].includes(lang));

test("each of the manual's programs has a test", () => {
  expect(programs.map(({ page }) => page)).toEqual(Object.keys(PROGRAMS));
});

describe.runIf(FULL)("the manual's programs", () => {
  test.for(programs)("run the one at $place", async ({ page, text }) => {
    const stage = await openStage();
    const outfile = join(stage.site.folder, "example.mjs");
    await PROGRAMS[page](stage, async (given) => {
      const contents = `Object.assign(globalThis, ${JSON.stringify(given)});\n${text.replace("http://127.0.0.1:4400", stage.url)}`;
      const alias = { "belay/client": join(ROOT, "server/api/client.ts") };
      const banner = { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' };
      buildSync({
        stdin: { contents, loader: "ts", resolveDir: ROOT },
        outfile,
        bundle: true,
        platform: "node",
        format: "esm",
        alias,
        banner,
      });
      return (await promisify(execFile)(process.execPath, [outfile])).stdout;
    });
  });
});
