import { execFile } from "node:child_process";
import { afterAll, describe, expect, it } from "vitest";
import { startLocalForge } from "@/server/forge/testing/local-forge";
import { FULL } from "@/server/machine/testing/full";
import { useEngine } from "./support/scenarios";
import { CALCULATOR, call, finish, fix, shell } from "./support/scripts";
import { BELAY } from "./support/site";

const belay = useEngine({ BELAY_ALLOW_HOSTS: "127.0.0.1", BELAY_PUBLIC_URL: "https://belay.example.test" });
const site = await startLocalForge("github", CALCULATOR);
afterAll(site.stop);
const { token } = site.connection;
const fromForge = { workspace: { source: site.url } };

describe("a forge connection", () => {
  it("is stored only once its token has worked", async () => {
    const add = (changes) => belay.api.forges.add.mutate({ ...site.connection, ...changes });
    await expect(add({ token: "a-token-that-has-expired" })).rejects.toThrow(/GitHub answered 401.*still valid/);
    await expect(add({ url: `${site.url}s` })).rejects.toThrow(/404.*repository's name/);
    await expect(add({ token: "two words" })).rejects.toThrow("holds a space");
    await expect(belay.start([finish], fromForge)).rejects.toThrow("workspace.source");
    expect((await belay.api.secrets.list.query()).items).toEqual([]);

    expect(await add({})).toMatchObject({
      name: "github",
      url: site.url,
      login: "belay-bot",
      defaultBranch: "main",
      merge: false,
    });
    await expect(add({ name: "again" })).rejects.toThrow("connected to acme/shop already");
    expect((await belay.api.secrets.list.query()).items).toMatchObject([{ name: "FORGE_GITHUB_TOKEN", hosts: [] }]);
  });

  it("fetches a private repository for a run, whose agent, tools and journal never get the token", async () => {
    const http = {
      url: `http://${site.host}/api/v3/user`,
      method: "GET",
      headers: { Authorization: "Bearer ${secrets.FORGE_GITHUB_TOKEN}" },
    };
    const tools = [{ name: "who", description: "Says who.", risk: "read", input: { type: "object" }, http }];
    const asked = site.requests.filter(({ path }) => path === "/api/v3/user").length;
    const script = [shell("env; git config --list; git remote -v"), call("who", {}), fix, finish];
    const run = await belay.run(script, { ...fromForge, tools });

    expect(run.verdict).toBe("verified");
    expect((await run.events("run.created"))[0].base).toMatchObject({ source: site.url, commit: site.head() });
    expect(JSON.stringify(await run.results())).toContain("is bound to no host");
    expect(site.requests.filter(({ path }) => path === "/api/v3/user")).toHaveLength(asked);
    const seen = JSON.stringify([await run.events(), run.requests(), await belay.api.audit.list.query({})]);
    for (const form of [token, btoa(`x-access-token:${token}`)]) expect(seen).not.toContain(form);
  });

  it("belongs to its project alone", async () => {
    const { id } = await belay.api.projects.create.mutate({ name: "Other" });
    await expect(belay.start([finish], fromForge, CALCULATOR, id)).rejects.toThrow("workspace.source");
    await expect(belay.api.forges.test.mutate({ project: id })).rejects.toThrow("has no forge connection");
  });

  it("registers one webhook, and gives it each new secret", async () => {
    const first = await belay.api.forges.webhook.mutate({ register: true });
    const { url, secret } = await belay.api.forges.webhook.mutate({ rotate: true });
    expect(url).toMatch(/^https:\/\/belay\.example\.test\/api\/hooks\//);
    expect(secret).not.toBe(first.secret);
    expect(site.hooks()).toMatchObject([{ url, secret }]);
  });

  it("says what a weak token cannot do", async () => {
    await belay.api.forges.update.mutate({ token: site.tokenOf("visitor") });
    const { ok, findings } = await belay.api.forges.test.mutate();
    expect([ok, findings.at(-1).text]).toEqual([false, expect.stringContaining("visitor may not write")]);
    await expect(belay.api.forges.webhook.mutate({ register: true })).rejects.toThrow("by hand");
    await belay.api.forges.update.mutate({ token });
    expect((await belay.api.forges.test.mutate()).ok).toBe(true);
  });

  it("asks nothing more while it is rate-limited, and can be removed all the same", async () => {
    site.limit(/user/, 600);
    expect((await belay.api.forges.test.mutate()).findings).toEqual([
      { status: "failed", text: expect.stringContaining("600 s") },
    ]);
    const asked = site.requests.length;
    expect((await belay.api.forges.list.query()).items[0].limitedUntil).not.toBeNull();
    expect((await belay.api.forges.remove.mutate({ name: "github" })).leftOver).toContain("rate limit");
    expect(site.requests).toHaveLength(asked);
    expect((await belay.api.secrets.list.query()).items).toEqual([]);
  });

  it.runIf(FULL)("is kept from the command line, which reads the token from stdin", async () => {
    const forge = (args, input = "") =>
      new Promise((resolve) => {
        const done = (error, stdout, stderr) => resolve([error?.code ?? 0, stdout + stderr]);
        execFile(BELAY, ["forge", ...args], { env: belay.site.env }, done).stdin.end(input);
      });
    const says = (code, pattern) => [code, expect.stringMatching(pattern)];
    expect(await forge(["add", site.url], token)).toEqual(says(2, /--kind/));
    expect(await forge(["add", site.url, "--kind", "github", "--merge"], `\uFEFF${token}\r\n`)).toEqual(
      says(0, /Connected acme\/shop/),
    );
    expect(await forge(["update", "--targets", "main,release/*"])).toEqual(says(0, /main,release\/\* +yes/));
    expect(await forge(["update", "--no-merge"])).toEqual(says(0, /release\/\* +no/));
    expect(await forge(["test"])).toEqual(says(0, /Git can fetch main/));
    expect(await forge(["webhook"])).toEqual(says(0, /Secret +[\da-f]{64}/));
    expect(await forge(["remove", "github"])).toEqual(says(0, /Removed github/));
    expect(await forge(["list", "--json"])).toEqual([0, "[]\n"]);
  });
});
