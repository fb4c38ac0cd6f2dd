import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { closedPort } from "@/server/machine/testing/processes";
import { pathWithBlockedBubblewrap } from "@/server/sandbox/testing/no-sandbox";
import { CALCULATOR, calculatorContract, finish, fix } from "./support/scripts";
import { newSite } from "./support/site";

const site = newSite();
beforeAll(site.withReadyDatabase);
afterAll(() => site.remove());

const source = site.repository(CALCULATOR);
const contract = (fields = {}) => site.contract(calculatorContract(source, fields));
const port = await closedPort();
const KEY = { ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: `http://127.0.0.1:${port}` };

async function expectOneLine(args, env, code, pattern) {
  const result = await site.start(args, env).ended;
  expect(result.stderr.trimEnd().split("\n")).toEqual([expect.stringMatching(pattern)]);
  expect(result.code).toBe(code);
  return result;
}

it.each([
  ["a missing contract", ["run", "absent.yaml", "--json"], {}, 2, /absent\.yaml: there is no such file/],
  ["a folder for a contract", ["check", "."], {}, 2, /is a folder/],
  [
    "a misspelt key",
    ["run", site.contract("objective: x\nacceptence: []\n")],
    {},
    2,
    /yaml:2:1 .*Did you mean "acceptance"/,
  ],
  ["an endless file", ["check", "/dev/zero"], {}, 2, /256/],
  ["an unknown provider", ["run", contract({ agent: { model: "antropic/x" } })], {}, 2, /anthropic/],
  ["a missing key", ["run", contract()], {}, 2, /ANTHROPIC_API_KEY/],
  ["a missing source", ["run", site.contract(calculatorContract("nowhere"))], KEY, 2, /nowhere/],
  ["an unknown ref", ["run", contract({ workspace: { ref: "main" } })], KEY, 2, /main/],
  ["an unknown run", ["resume", "run_none"], {}, 2, /no run "run_none"/],
  ["an unknown approval", ["approve", "apr_none"], {}, 2, /no approval/],
  ["a denial with no reason", ["deny", "apr_none"], {}, 2, /--reason/],
  ["a port that is no number", ["up", "--port", "http"], {}, 2, /whole number/],
  [
    "an unreachable database",
    ["runs"],
    { DATABASE_URL: `postgres://u:secret@127.0.0.1:${port}/db` },
    4,
    /^(?!.*secret).*DATABASE_URL/,
  ],
  [
    "an unreachable Redis",
    ["worker"],
    { REDIS_URL: `redis://:secret@127.0.0.1:${port}` },
    4,
    /^(?!.*secret).*REDIS_URL/,
  ],
  [
    "an unreachable server",
    ["runs"],
    { BELAY_URL: `http://127.0.0.1:${port}`, BELAY_TOKEN: "t" },
    4,
    /Cannot reach Belay/,
  ],
])("answers %s with one line", async (_name, args, env, code, pattern) => {
  expect((await expectOneLine(args, env, code, pattern)).stdout).toBe("");
});

it("has made no run for any of those", async () => {
  expect((await site.belay("runs", "--json")).json).toEqual([]);
});

it("answers a port in use with one line", async () => {
  const squatter = createServer().listen(0, "127.0.0.1");
  await once(squatter, "listening");
  await expectOneLine(["up", "--port", String(squatter.address().port)], {}, 4, /in use.*--port/);
  squatter.close();
});

it.runIf(FULL)("stops on a failing set-up before it asks the model", async () => {
  const model = await site.model([]);
  const file = contract({ workspace: { setup: "npmm ci" } });
  const { json } = await expectOneLine(
    ["run", file, "--json"],
    {},
    1,
    /workspace\.setup exited with code 127.*npmm.*Fix/,
  );
  expect(json).toMatchObject({ status: "finished", verdict: "stopped", stopReason: "setup_failed" });
  expect(model.requests).toEqual([]);
});

it.runIf(FULL)("names the cause in npm's own words when set-up lacks a lockfile", async () => {
  await expectOneLine(
    ["run", contract({ workspace: { setup: "npm ci" } }), "--json"],
    KEY,
    1,
    /can only install with an existing/,
  );
});

it.runIf(FULL)("stops on a model that the provider does not know", async () => {
  await site.model([
    { status: 404, body: { type: "error", error: { type: "not_found_error", message: "model: claude-typo" } } },
  ]);
  const { json } = await expectOneLine(
    ["run", contract({ agent: { model: "anthropic/claude-typo" } }), "--json"],
    {},
    1,
    /claude-typo/,
  );
  expect(json.stopReason).toBe("model_error");
});

it.runIf(FULL)(
  "refuses where no sandbox starts, unless the operator allows it, and then the receipt says so",
  async () => {
    await site.model([fix, finish]);
    const blocked = { PATH: pathWithBlockedBubblewrap(join(site.folder, "blocked")) };
    await expectOneLine(["run", contract()], blocked, 4, /BELAY_ALLOW_UNSANDBOXED/);
    expect(await site.start(["doctor"], blocked).ended).toMatchObject({
      code: 4,
      stdout: expect.stringMatching(/failed +sandbox/),
    });

    const { code, json } = await site.start(["run", contract(), "--json"], { ...blocked, BELAY_ALLOW_UNSANDBOXED: "1" })
      .ended;
    expect(code).toBe(0);
    expect(json.receipt).toMatchObject({
      sandbox: { isolated: false },
      risks: [{ text: expect.stringContaining("NO SANDBOX") }],
    });
  },
);

it("shows how each clause is held, and finds nothing wrong with a good machine", async () => {
  const { code, stdout } = await site.belay(
    "check",
    contract({ scope: ["src/**", "Keep it small."], acceptance: ["It reads well."] }),
  );
  expect(code).toBe(0);
  expect(stdout).toMatch(/enforced +src\/\*\*.*advisory +Keep it small.*judged +It reads well/s);
  expect((await site.belay("doctor")).code).toBe(0);
});
