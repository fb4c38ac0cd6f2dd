import { once } from "node:events";
import { statSync } from "node:fs";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { FULL } from "@/server/machine/testing/full";
import { encodeReply } from "@/server/models/testing/wire-replies";
import { startIssuer } from "./support/chatgpt-issuer";
import { filesWithAgent, filesWithSdks, PROXY_AGENT, toldBy } from "./support/proxy-agent";
import { useEngine } from "./support/scenarios";
import { calculatorContract, HAS_SOURCE } from "./support/scripts";
import { newSite, until } from "./support/site";

/** A dollar for a thousand tokens of output, and nothing for input, keeps the sums plain. */
const BELAY_PRICES = JSON.stringify({
  "anthropic/dear": { input: 0, output: 1000 },
  "anthropic/helper": { input: 0, output: 100 },
});
const USAGE = { inputTokens: 1000, outputTokens: 100, cacheReadTokens: 600 };
const TURN = { text: "Héllo", calls: [{ tool: "Bash", args: { command: "ls" } }], usage: USAGE };
const contractOf = (model, fields) => ({
  acceptance: [HAS_SOURCE],
  ...fields,
  agent: { command: PROXY_AGENT, model },
});

describe("with a provider that shows what it gets", () => {
  const belay = useEngine({ BELAY_PRICES });
  const server = createServer(async (request, response) => {
    const text = await readText(request);
    const seen = { url: request.url, headers: request.headers, text, body: text ? JSON.parse(text) : {} };
    requests.push(seen);
    answer(response, seen);
  });
  let requests, answer;

  function streamOf({ url }, turn = TURN) {
    const formats = { messages: "anthropic", responses: "openai", chat: "compatible", models: "google" };
    const { content, finish } = encodeReply(formats[url.split(/[/?]/)[2]], turn, { model: "any", serial: 1 });
    return { content: content.join(""), whole: [...content, ...finish].join("") };
  }
  const reply = (response, seen, turn?) =>
    response.writeHead(200, { "content-type": "text/event-stream" }).end(streamOf(seen, turn).whole);
  const start = (script, model?, fields?, project?) =>
    belay.start([], contractOf(model, fields), filesWithAgent(script), project);
  const run = (script, model?, fields?) => belay.run([], contractOf(model, fields), filesWithAgent(script));

  beforeAll(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    for (const name of ["ANTHROPIC", "OPENAI", "GEMINI", "BELAY_COMPATIBLE"]) {
      belay.settings.env[`${name}_BASE_URL`] = `http://127.0.0.1:${server.address().port}/v1`;
    }
  });
  beforeEach(() => {
    requests = [];
    answer = reply;
  });
  afterAll(() => {
    server.closeAllConnections();
    server.close();
  });

  test("passes each format untouched, with the operator's key, and meters it", async () => {
    answer = (response, seen) => {
      const headers = { "content-encoding": "gzip", "request-id": "r1", "set-cookie": "a=b" };
      response.writeHead(200, headers).end(gzipSync(streamOf(seen).whole));
    };
    const result = await run(`
      const headers = { "anthropic-beta": "one", "openai-organization": "other" };
      tell(await ask("messages", { model: "claude-sonnet-4-5" }, { headers, pack: (body) => " " + body }));
      tell(await ask("chat", { model: "gpt-4o" }, { headers }));
      tell(await ask("responses", { model: "gpt-5" }));
      tell(await ask("gemini", { model: "gemini-2.5-pro" }));`);

    const told = await toldBy(result);
    expect(told.map(({ body }) => body)).toEqual(requests.map((seen) => streamOf(seen).whole));
    expect(told[0].headers["request-id"]).toBe("r1");
    expect(told[0].headers["set-cookie"]).toBeUndefined();
    expect(requests).toMatchObject([
      { url: "/v1/messages?beta=true", headers: { "x-api-key": "dummy-anthropic-key", "anthropic-beta": "one" } },
      { url: "/v1/chat/completions", headers: { authorization: "Bearer dummy-openai-key" } },
      { url: "/v1/responses", headers: { authorization: "Bearer dummy-openai-key" } },
      {
        url: "/v1/models/gemini-2.5-pro:streamGenerateContent?alt=sse",
        headers: { "x-goog-api-key": "dummy-google-key" },
      },
    ]);
    expect(requests[0].text).toMatch(/^ \{"model"/);
    expect(JSON.stringify(requests)).not.toMatch(/belay_run_|openai-organization/);

    const parts = [{ text: "Héllo" }, { name: "Bash", args: { command: "ls" } }];
    expect(await result.events("proxy.replied")).toMatchObject(Array(4).fill({ reply: { parts, usage: USAGE } }));
    const { receipt } = result;
    expect(receipt).toMatchObject({ verdict: "verified", turns: 4, cost: { inputTokens: 4000, estimated: false } });
    expect(receipt.models[0]).toMatchObject({
      id: "anthropic/claude-sonnet-4-5",
      usd: expect.closeTo((400 * 3 + 600 * 0.3 + 100 * 15) / 1e6, 8),
    });
    expect((await belay.api.metrics.summary.query()).cost.usd).toBeCloseTo(receipt.cost.usd, 8);
  });

  test.runIf(FULL)("serves the vendors' own SDKs, which need only the sandbox's environment", async () => {
    answer = (response, seen) => reply(response, seen, { text: "Héllo", usage: USAGE });
    const result = await belay.run([], contractOf(), await filesWithSdks());
    expect(await toldBy(result)).toEqual(Array(4).fill("Héllo"));
    expect(JSON.stringify(requests)).not.toContain("belay_run_");
    const cost = { inputTokens: 4000, outputTokens: 400, estimated: false };
    expect(result.receipt).toMatchObject({ verdict: "verified", turns: 4, cost });
  });

  test.runIf(FULL)("refuses in a form that each vendor's SDK shows", async () => {
    const result = await belay.run([], contractOf("google/gemini-2.5-pro"), await filesWithSdks());
    const closed = { status: 400, message: expect.stringMatching(/Belay: .* API is closed to this run/) };
    expect(await toldBy(result)).toMatchObject([closed, closed, closed, expect.stringContaining("Héllo")]);
  });

  test("estimates and marks a reply that comes with no usage", async () => {
    answer = (response, seen) => reply(response, seen, { text: "x".repeat(400), usage: null });
    const { receipt } = await run(`await ask("chat", { model: "gpt-4o", stream_options: undefined });`);
    expect(requests[0].body.stream_options).toBeUndefined();
    expect(receipt.cost).toMatchObject({ outputTokens: 100, estimated: true });
    expect(receipt.cost.usd).toBeGreaterThan(0);
  });

  test("sends nothing that would get around the sandbox or the meter, and says so on the receipt", async () => {
    const result = await run(
      `
      tell(await ask("messages", {}, { path: (url) => url.replace("messages", "files") }));
      tell(await ask("messages", { tools: [{ type: "web_search_20250305", name: "web_search" }] }));
      tell(await ask("messages", { model: "unheard-of" }));
      tell(await ask("messages", { speed: "fast" }));
      tell(await ask("responses"));
      tell(await ask("messages", {}, { pack: () => "{" }));
      tell(await ask("messages", { model: "helper" }));`,
      "anthropic/dear",
      { budget: { usd: 5 } },
    );
    expect((await toldBy(result)).map(({ status }) => status)).toEqual([404, 400, 400, 400, 400, 400, 200]);
    expect(requests.map(({ body }) => body.model)).toEqual(["helper"]);
    expect(result.receipt.risks.map(({ text }) => text)).toEqual(
      [
        "asked other models: anthropic/helper",
        "POST /anthropic/v1/files is not forwarded",
        '"web_search_20250305" works at the provider',
        "The price of anthropic/unheard-of is unknown",
        "The price of anthropic/dear (fast) is unknown",
        "the openai API is closed",
        "not a JSON object",
      ].map((part) => expect.stringContaining(part)),
    );
  });

  test("passes on a provider's faults without its key, counts what they may cost, and stops at a 401", async () => {
    const answers = [
      (response, { headers }) => response.writeHead(429, { "retry-after": "7" }).end(`Slow, ${headers["x-api-key"]}`),
      (response) => response.writeHead(307, { location: "/v1/elsewhere" }).end(),
      (response, seen) => response.writeHead(200).write(streamOf(seen).content, () => response.socket.end()),
      (response, seen) => response.writeHead(200).write(streamOf(seen).content),
      (response) => response.writeHead(401).end("Who?"),
    ];
    let hasHungUp = false;
    answer = (response, seen) => {
      if (requests.length === 4) response.on("close", () => (hasHungUp = true));
      if (requests.length === 5) void until(() => hasHungUp).then(() => answers[4](response));
      else answers[requests.length - 1](response, seen);
    };
    const result = await run(
      `
      for (let times = 0; times < 3; times++) tell(await ask("messages"));
      const reader = (await send("messages")).body.getReader();
      await reader.read();
      await reader.cancel();
      await ask("messages");`,
      "anthropic/dear",
    );
    expect(await toldBy(result)).toMatchObject([
      { status: 429, headers: { "retry-after": "7" }, body: "Slow, ***" },
      { status: 400, body: expect.stringContaining("redirects") },
      { status: 200, body: "broke off" },
    ]);
    expect(requests).toHaveLength(5);
    expect(await result.events("proxy.replied")).toMatchObject([
      { broken: expect.stringContaining("broke off"), reply: { usage: { inputTokens: 1000, estimated: true } } },
      { broken: expect.stringContaining("did not wait") },
    ]);
    const { cost, stop } = result.receipt;
    expect(cost.usd + cost.possibleUsd).toBeCloseTo(2);
    expect(stop).toMatchObject({ reason: "model_error", detail: expect.stringContaining("Check ANTHROPIC_API_KEY") });
  });

  test("keeps requests in flight together within usd, and limits the last reply to what is left", async () => {
    const waiting = [];
    const full = (response, seen) =>
      reply(response, seen, { usage: { inputTokens: 1, outputTokens: seen.body.max_tokens }, text: "Hi" });
    answer = (...exchange) => {
      waiting.push(exchange);
      // The first two are answered only once both have come.
      if (requests.length >= 2) for (const each of waiting.splice(0)) full(...each);
    };
    const result = await run(`await Promise.all([1, 2, 3, 4, 5].map(() => ask("messages")));`, "anthropic/dear", {
      budget: { usd: 2.7505 },
    });
    expect(requests.map(({ body }) => body.max_tokens)).toEqual([1000, 1000, 750]);
    expect(result).toMatchObject({ stopReason: "usd", receipt: { cost: { usd: 2.75 } } });
  });

  test("counts each reply as a turn, and sends a compatible model to its own server at no known price", async () => {
    const result = await run(`await Promise.all([1, 2, 3].map(() => ask("chat")));`, "compatible/org/small", {
      budget: { turns: 2 },
    });
    const sent = { headers: { authorization: "Bearer dummy-compatible-key" }, body: { model: "org/small" } };
    expect(requests).toMatchObject([sent, sent]);
    expect(result).toMatchObject({ stopReason: "turns", receipt: { turns: 2, cost: { usd: null } } });
  });

  test("says before the run that a preset has no key, or a subscription's token", async () => {
    const { env } = belay.settings;
    const key = env.ANTHROPIC_API_KEY;
    const contract = stringify({ objective: "Fix it.", agent: { acp: "claude-code" } });
    try {
      for (const [value, cause] of [
        ["", "claude-code needs an API key. Set ANTHROPIC_API_KEY"],
        ["sk-ant-oat01-dummy", "ANTHROPIC_API_KEY holds a subscription's token"],
      ]) {
        env.ANTHROPIC_API_KEY = value;
        const message = new RegExp(`${cause}.*"agent.remote" or "belay attest"`);
        await expect(belay.api.runs.start.mutate({ contract })).rejects.toThrow(message);
        const { warnings } = await belay.api.contracts.check.mutate({ contract });
        expect(warnings).toContainEqual(expect.objectContaining({ message: expect.stringMatching(message) }));
      }
      if (!FULL) return;
      const { receipt } = await run(`await ask("messages", { model: "dear" });`);
      expect(receipt.stop).toMatchObject({ reason: "model_error", detail: expect.stringContaining("subscription") });
      expect(requests).toEqual([]);
    } finally {
      env.ANTHROPIC_API_KEY = key;
    }
  });

  describe("with a ChatGPT plan and no key", () => {
    let issuer;
    const chatgpt = (verb) => belay.site.belay("chatgpt", verb);
    async function login() {
      const command = belay.site.start(["chatgpt", "login"], { BELAY_CHATGPT_ISSUER: issuer.url });
      const [url] = await command.printed(/http:\S+(?=\n)/);
      const stray = await fetch(`${new URL(url).searchParams.get("redirect_uri")}?code=other&state=other`);
      expect([stray.status, (await fetch(url)).status]).toEqual([400, 200]);
      return command.ended;
    }
    beforeAll(async () => {
      issuer = await startIssuer();
      const key = belay.settings.env.OPENAI_API_KEY;
      belay.settings.env.OPENAI_API_KEY = "";
      return () => {
        belay.settings.env.OPENAI_API_KEY = key;
        issuer.close();
      };
    });

    test("holds its token as it would a key, renews it once, and lends it to nobody else", async () => {
      await expect(start("", "openai/gpt-5")).rejects.toThrow("belay chatgpt login");
      expect(await login()).toMatchObject({ code: 0, stdout: "Signed in as me@belay.invalid.\n" });
      expect(statSync(`${belay.site.home}/chatgpt/account.json`).mode & 0o777).toBe(0o600);

      const script = `tell([env, await Promise.all([ask("responses"), ask("responses")])]);`;
      const result = await run(script, "openai/gpt-5");
      // The first token came expired.
      expect(requests.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill("Bearer dummy-plan-token-2"));
      expect(JSON.stringify(await result.events())).not.toMatch(/dummy-(plan|refresh)/);
      expect(result.receipt).toMatchObject({ verdict: "verified", models: [{ replies: 2, onPlan: true }] });

      const contract = stringify({ objective: "Fix it.", agent: { command: "true", model: "openai/gpt-5" } });
      const other = belay.as({ kind: "person", id: "other", name: "Other" });
      await expect(other.runs.start.mutate({ contract })).rejects.toThrow("needs an API key");
    });

    test.runIf(FULL)("stops at usd with no limit put in the request, and at the plan's own limit", async () => {
      await login();
      expect(await run(`await ask("responses");`, "openai/gpt-5", { budget: { usd: 0.5 } })).toMatchObject({
        stopReason: "usd",
      });
      expect(requests).toEqual([]);
      answer = (response) =>
        response.writeHead(429).end('{"error":{"code":"subscription_sharing_usage_limit_exceeded"}}');
      const { receipt } = await run(`await ask("responses");`, "openai/gpt-5");
      expect(receipt.stop.detail).toContain("its share of the ChatGPT plan");
    });

    test.runIf(FULL)(
      "revokes at a logout, refuses a sign-in that proves too little, and notices one that ended",
      async () => {
        await login();
        expect((await chatgpt("logout")).stdout).toBe("Signed out.\n");
        expect(issuer.live).toBeUndefined();
        for (const [flaw, cause] of [
          [{ claims: { nonce: "old" } }, "another sign-in"],
          [{ claims: { aud: "another" } }, "ID token is not valid"],
          [{ claims: { sub: "two" } }, "--other-account"],
          [{ grant: { scope: "openid" } }, "did not let Belay use its plan"],
        ]) {
          Object.assign(issuer, { claims: {}, grant: {} }, flaw);
          expect((await login()).stderr).toContain(cause);
        }
        expect((await chatgpt("status")).code).toBe(1);
        expect(issuer.asked.at(-1)).toMatchObject({
          client_id: "issued-client",
          ext_agent_host_id: issuer.asked[0].ext_agent_host_id,
        });

        Object.assign(issuer, { grant: {}, expiresIn: 0 });
        await login();
        issuer.live = undefined;
        const { receipt } = await run(`await ask("responses");`, "openai/gpt-5");
        expect(receipt.stop).toMatchObject({ reason: "model_error", detail: expect.stringContaining("chatgpt login") });
        await expect(start("", "openai/gpt-5")).rejects.toThrow("needs an API key");
      },
    );
  });

  test.runIf(FULL)("holds a request at the project's cap, and sends it when the cap is raised", async () => {
    await belay.api.projects.create.mutate({ name: "capped" });
    await belay.api.projects.setLimits.mutate({ project: "capped", dailyUsd: 0.1 });
    const scenario = await start(`tell(await ask("messages"));`, "anthropic/dear", {}, "capped");
    await until(async () => (await scenario.events("spend.capped")).length > 0);
    expect(requests).toEqual([]);
    await belay.api.projects.setLimits.mutate({ project: "capped", dailyUsd: 5 });
    await until(async () => (await scenario.events("run.finished")).length > 0);
    expect(await toldBy(scenario)).toMatchObject([{ status: 200 }]);
    expect(await scenario.settled()).toMatchObject({ verdict: "verified", receipt: { turns: 1 } });
  });

  test.runIf(FULL)("ends the agent at a cap that stays, and starts no other until it is raised", async () => {
    await belay.api.projects.create.mutate({ name: "spent" });
    await belay.api.projects.setLimits.mutate({ project: "spent", dailyUsd: 0.1 });
    const { runId, events } = await start(`tell(await ask("messages"));`, "anthropic/dear", {}, "spent");
    await until(async () => (await events("spend.capped")).length > 0);
    const resting = { id: runId, status: "waiting", leaseHolder: null, dueAt: { gt: new Date(Date.now() + 50_000) } };
    await until(() => belay.journal.database.prisma.run.findFirst({ where: resting }));
    expect(await events("agent.started")).toHaveLength(1);
    await belay.api.projects.setLimits.mutate({ project: "spent", dailyUsd: 5 });
    await until(async () => (await events("run.finished")).length > 0);
    expect(await events("run.finished")).toMatchObject([{ verdict: "verified" }]);
  });

  test.runIf(FULL)("keeps the model that a fork named in the forks after it", async () => {
    let { runId } = await run("", "anthropic/dear");
    for (const model of ["anthropic/helper", undefined])
      ({ runId } = await belay.api.runs.fork.mutate({ runId, model }));
    const { receipt } = await until(async () => {
      const view = await belay.api.runs.get.query({ runId });
      return view.receipt && view;
    });
    expect(receipt.model.id).toBe("anthropic/helper");
  });

  test.runIf(FULL)("reads no faster than the agent, takes a packed body, and refuses a huge one", async () => {
    const comment = `:${"x".repeat(1024 * 1024)}\n\n`;
    let sentMiB = 0;
    answer = async (response, seen) => {
      if (seen.url.includes("count_tokens")) return response.end(JSON.stringify({ sentMiB }));
      response.writeHead(200);
      for (; sentMiB < 60; sentMiB++) if (!response.write(comment)) await once(response, "drain");
      return response.end(streamOf(seen).whole);
    };
    const result = await run(
      `
      const { gzipSync } = await import("node:zlib");
      const response = await send("messages", {}, { pack: gzipSync, headers: { "content-encoding": "gzip" } });
      const sent = async () => (await ask("messages", {}, { path: (url) => url.replace("?", "/count_tokens?") })).body;
      let last;
      for (let same = 0, now; same < 50; same = now === last ? same + 1 : 0, last = now) now = await sent();
      tell(JSON.parse(last).sentMiB);
      tell((await response.text()).length);
      tell((await ask("messages", { system: "x".repeat(33 * 1024 * 1024) })).status);`,
      "anthropic/dear",
    );
    const [whileUnread, length, status] = await toldBy(result);
    expect(whileUnread).toBeLessThan(45);
    expect(length).toBe(60 * comment.length + streamOf(requests[0]).whole.length);
    expect(status).toBe(413);
    expect(result.receipt).toMatchObject({ turns: 1, cost: { outputTokens: 100, estimated: false } });
  });
});

describe("from the command line, whose own environment holds the key", () => {
  const site = newSite({ BELAY_PRICES });
  const contract = (script, fields) =>
    site.contract(calculatorContract(site.repository(filesWithAgent(script)), contractOf("anthropic/dear", fields)));
  let turn, provider;
  beforeAll(async () => {
    provider = await site.model(() => turn);
  });
  afterAll(() => site.remove());

  test("the key is nowhere in the sandbox, a spent budget ends the run, and a raise lets it go on", async () => {
    turn = { text: "Hi", usage: { inputTokens: 10, outputTokens: 1000 } };
    const script = `
      const { spawnSync } = await import("node:child_process");
      const places = "/proc/[0-9]*/environ /proc/[0-9]*/cmdline . $HOME /tmp /run /belay ${site.folder}";
      const holding = (input) => spawnSync("sh", ["-c", "grep -rlsF -f - " + places], { input, encoding: "utf8" }).stdout;
      const key = ["dummy", "anthropic", "key"].join("-");
      const answer = await ask("messages");
      tell({ key: holding(key), token: holding(env.ANTHROPIC_API_KEY), isAnswered: JSON.stringify(answer).includes(key) });
      tell(await ask("messages"));`;
    const { code, json } = await site.belay("run", contract(script, { budget: { usd: 1.2 } }), "--json");
    expect([code, json.verdict, json.stopReason, json.receipt.cost.usd]).toEqual([1, "stopped", "usd", 1]);
    expect(provider.requests).toHaveLength(1);

    const trace = (await site.belay("trace", json.runId)).stdout;
    expect(trace).toContain("anthropic/dear replied: $1.00, 10 tokens in, 1,000 out");
    // The same search does find the token that stands in for the key.
    expect(trace).toMatch(/\{"key":"","token":"\/proc\/\d+\/environ.*"isAnswered":false\}/);

    await site.belay("raise", json.runId, "--usd", "4");
    const resumed = await site.belay("resume", json.runId, "--json");
    expect(resumed.json).toMatchObject({ verdict: "verified", receipt: { cost: { usd: 3 } } });
  });

  test.runIf(FULL)("counts the requests that a killed worker left in flight as possibly spent", async () => {
    turn = { text: "Hi", fault: "silence" };
    const before = provider.requests.length;
    const first = site.start(["run", contract(`await Promise.all([ask("messages"), ask("messages")]);`), "--json"]);
    await until(() => provider.requests.length === before + 2);
    await first.stop("SIGKILL");
    turn = { text: "Hi", usage: { inputTokens: 10, outputTokens: 100 } };
    const [{ id }] = (await site.belay("runs", "--json")).json;
    const { json } = await site.belay("resume", id, "--json");
    expect(json).toMatchObject({ verdict: "verified", receipt: { cost: { usd: 0.2, possibleUsd: 2 } } });
  });
});
