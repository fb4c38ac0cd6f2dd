import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { stringify } from "yaml";
import { log } from "@/server/machine/log";
import { serve } from "@/server/outbound/testing/serve";
import { ENCODINGS } from "@/server/secrets/testing/encodings";
import { openVault } from "@/server/secrets/vault";
import { useEngine } from "./support/scenarios";
import { call, finish, fix, shell, together } from "./support/scripts";
import { BELAY, until } from "./support/site";

const VALUE = 'zq8Kfw3+Lm/9 "&<Tx7Vb2Rn5';
/** Stretches that most encodings leave as they are, and the middle of each of the others. */
const TRACES = ["zq8Kfw3", "Tx7Vb2Rn5", ...Object.values(ENCODINGS).map((encode) => encode(VALUE).slice(8, 20))];
const TOKEN = { kind: "token", id: "tok_ci", name: "ci" };

const belay = useEngine({ BELAY_ALLOW_HOSTS: "127.0.0.1" });
const set = (name, value, hosts = []) => belay.api.secrets.set.mutate({ name, value, hosts });
const sql = (text) => belay.journal.database.pool.query(text);
const vaultOf = (author = TOKEN) =>
  openVault(belay.settings, belay.journal.database, { projectId: "prj_default", author });
const lookUp = (url, name) => ({
  name: "look_up",
  description: "Look it up.",
  risk: "read",
  http: { method: "GET", url, headers: { Authorization: `Bearer \${secrets.${name}}` } },
});

afterEach(() => sql("DELETE FROM secrets"));

function command(args, input) {
  return new Promise((resolve) => {
    const done = (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr });
    execFile(BELAY, args, { env: belay.site.env }, done).stdin.end(input);
  });
}

async function databaseDump() {
  const { rows: tables } = await sql("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()");
  const rows = [];
  for (const { tablename } of tables) rows.push(...(await sql(`SELECT * FROM "${tablename}"`)).rows);
  return rows.flatMap(Object.values).map((value) => (Buffer.isBuffer(value) ? `${value}` : JSON.stringify(value)));
}

it("sends a secret to its host, and keeps it out of all that is stored or shown", async () => {
  const echoOf = (value) => Object.values(ENCODINGS).map((encode) => encode(value));
  const service = await serve(({ headers }, response) => {
    for (const character of echoOf(headers.authorization).join("\n;")) response.write(character);
    response.end();
  });
  await set("BILLING", VALUE, [service.host]);
  const headers = { Authorization: "Bearer ${secrets.BILLING}" };
  const scenario = await belay.start(
    [
      together(
        call("look_up", {}),
        shell("env; cat leaked.txt; cp leaked.txt copy.txt; (printf '\\0'; cat leaked.txt) > copy.bin"),
        call("ask_human", { question: "Which key?" }),
      ),
      finish,
    ],
    {
      tools: [lookUp(service.url, "BILLING")],
      acceptance: [{ http: { url: service.url, headers } }, { file: { path: "copy.txt" } }],
    },
    { "leaked.txt": `key: ${VALUE}\n` },
  );
  const { runId } = scenario;
  const [question] = (await scenario.settled()).pendingApprovals;
  await belay.api.approvals.decide.mutate({ id: question.id, decision: "approve", reason: `Use ${VALUE}` });
  const { receipt } = await until(async () => {
    const view = await belay.api.runs.get.query({ runId });
    return view.receipt && view;
  });
  await belay.api.runs.reject.mutate({ runId, reason: `It copied ${VALUE}` });

  expect(service.seen.map((request) => request.headers.authorization)).toEqual([`Bearer ${VALUE}`, `Bearer ${VALUE}`]);
  expect(receipt.verdict).toBe("verified");
  expect((await scenario.results())[0].output.split("[secret]")).toHaveLength(echoOf(VALUE).length + 1);
  const { patch } = await belay.api.runs.diff.query({ runId });
  expect(patch).toMatch(/Binary files differ\n.*\+key: \[secret\]\n$/s);
  for (const path of ["copy.bin", "copy.txt"]) {
    expect(JSON.stringify(receipt.risks)).toContain(`${path} now holds the value of the secret BILLING`);
  }
  const shown = [scenario.requests(), await scenario.events(), receipt].map((each) => JSON.stringify(each));
  // Git's packs hold the files as they are, compressed.
  const stored = (await databaseDump()).filter((text) => !text.startsWith("PACK"));
  const everything = [...shown, patch, ...stored].join("\n");
  expect(TRACES.filter((trace) => everything.includes(trace))).toEqual([]);

  const [bundle, key] = [join(belay.site.folder, "run.belay"), (await belay.api.keys.current.query()).pem];
  await command(["bundle", runId, "--output", bundle]);
  expect(await command(["verify", bundle, `--key=${key}`])).toMatchObject({ code: 0 });
});

it("keeps the command line's secret with its run, for a worker that lacks the variable", async () => {
  const service = await serve(({ headers }, response) => response.end(headers.authorization));
  const turns = [call("ask_human", { question: "Now?" }), call("look_up", {}), finish];
  const agent = { model: `replay/${belay.site.contract(turns)}` };
  const contract = { objective: "Look it up.", agent, tools: [lookUp(service.url, "OWN")] };
  const env = { BELAY_SECRET_OWN: "own-value-4711\n", BELAY_SECRET_OTHER: "other-value-4711" };
  const { runId, pendingApprovals } = (
    await belay.site.start(["run", belay.site.contract(contract), "--json"], env).ended
  ).json;
  await belay.api.approvals.decide.mutate({
    id: pendingApprovals[0].id,
    decision: "approve",
    reason: "own-value-4711",
  });
  await until(async () => (await belay.api.runs.get.query({ runId })).receipt);

  expect(service.seen.map(({ headers }) => headers.authorization)).toEqual(["Bearer own-value-4711"]);
  expect((await databaseDump()).join()).not.toContain("value-4711");
  const vault = await openVault(belay.settings, belay.journal.database, {
    runId,
    projectId: "prj_default",
    author: TOKEN,
  });
  expect((await vault.reveal("OTHER", null)).ok).toBe(false);
  const byToken = belay.as(TOKEN).runs.start.mutate({ contract: stringify(contract), secrets: { OWN: "own-value" } });
  await expect(byToken).rejects.toThrow(/Only the operator/);
});

it("takes a value from stdin without its BOM and line ending, and never from the arguments", async () => {
  const stored = await command(
    ["secret", "set", "KEY", "--host", "API.example", "--host", "*.b.example:8443"],
    "\ufeffpiped-value\r\n",
  );
  expect(stored).toMatchObject({ code: 0, stdout: "Stored KEY, for api.example, *.b.example:8443.\n" });
  expect(await (await vaultOf()).reveal("KEY", null)).toEqual({ ok: true, value: "piped-value" });
  const refused = await command(["secret", "set", "KEY", "typed-value"]);
  expect(refused).toMatchObject({ code: 2, stderr: expect.not.stringContaining("typed-value") });
});

describe("a stored secret", () => {
  it("is listed without its value, and can be removed once", async () => {
    await set("KEY", VALUE, ["a.example"]);
    const savedBy = expect.objectContaining({ kind: "operator" });
    expect(await belay.api.secrets.list.query()).toEqual({
      items: [{ name: "KEY", hosts: ["a.example"], savedBy, savedAt: expect.any(String), problem: null }],
      nextCursor: null,
    });
    await belay.api.secrets.remove.mutate({ name: "KEY" });
    await expect(belay.api.secrets.remove.mutate({ name: "KEY" })).rejects.toThrow(/no secret KEY/);
  });

  it.each([
    [["KEY", " \n"], /is empty/],
    [["KEY", "12345"], /shorter than 6/],
    [["KEY", "x".repeat(16_385)], /limit of 16 KB/],
    [["KEY", undefined, ["a.example"]], /also to change only the hosts/],
    [["MY-KEY", VALUE], /letters, digits/],
    [["KEY", VALUE, ["https://a.example/"]], /no scheme or path/],
    [["KEY", VALUE, ["*"]], /not a host/],
  ])("is refused with the cause (%#)", (input, message) => expect(set(...input)).rejects.toThrow(message));

  it("is revealed only for its hosts, and for plain http only to a listed one", async () => {
    await set("KEY", VALUE, ["a.example", "*.b.example", "c.example:8443", "127.0.0.1", "db.example:5432"]);
    await set("HOOK", VALUE);
    const { reveal } = await vaultOf();
    const goes = [
      "https://A.example./x",
      "https://x.b.example",
      "https://c.example:8443",
      "http://127.0.0.1:9",
      "postgres://db.example/x",
    ];
    const stays = [
      "https://a.example.net",
      "https://xb.example",
      "https://c.example",
      "http://a.example",
      "https://a.example@d.example",
    ];
    for (const url of [...goes, ...stays]) expect((await reveal("KEY", new URL(url))).ok, url).toBe(goes.includes(url));
    expect((await reveal("HOOK", new URL("https://a.example"))).problem).toMatch(/bound to no host/);
    expect((await reveal("HOOK", null)).ok).toBe(true);
  });

  it("that is rotated while a vault is open is revealed, and both values are redacted, in the log too", async () => {
    await set("KEY", "first-value");
    const { reveal, redact } = await vaultOf();
    await set("KEY", "second-value");
    expect((await reveal("KEY", null)).value).toBe("second-value");
    expect(redact("first-value second-value dummy-anthropic-key")).toBe("[secret] [secret] [secret]");
    const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
    log.warn({ err: new Error("second-value") }, "first-value");
    const [[line]] = write.mock.calls;
    write.mockRestore();
    expect(JSON.parse(line)).toMatchObject({ msg: "[secret]", err: { message: "[secret]" } });
  });

  it("may not stand in a contract, also in a broken one or behind an escape, nor in a tool", async () => {
    await set("KEY", "stored-value");
    for (const contract of [
      "objective: stored-value",
      "stored-value: [",
      'objective: "stored\\U0000002dvalue"\nagent: { model: anthropic/m }',
    ]) {
      await expect(belay.api.runs.start.mutate({ contract })).rejects.toThrow(/holds the value of the secret KEY/);
    }
    const text = stringify(lookUp("https://a.example/?key=stored-value", "KEY"));
    await expect(belay.api.tools.save.mutate({ text })).rejects.toThrow(/holds the value of the secret KEY/);
    const policy = { text: "rules: [{ tool: a, then: deny, reason: stored-value }]", basedOn: 0 };
    await expect(belay.api.policies.save.mutate(policy)).rejects.toThrow(/holds the value of the secret KEY/);
  });

  it("is useless once its hosts are changed in the database", async () => {
    await set("KEY", VALUE, ["a.example"]);
    await sql(`UPDATE secrets SET hosts = '["d.example"]'`);
    await expect(vaultOf()).rejects.toThrow(/KEY was changed in the database/);
  });

  it("does not keep a run from being cancelled under a wrong key, which then shows no diff", async () => {
    const run = await belay.run([together(fix, call("ask_human", { question: "Go on?" }))]);
    await set("KEY", VALUE);
    belay.settings.env.BELAY_ENCRYPTION_KEY = randomBytes(32).toString("base64");
    onTestFinished(() => void delete belay.settings.env.BELAY_ENCRYPTION_KEY);
    await belay.api.runs.cancel.mutate({ runId: run.runId });
    const { stopReason, receipt } = await run.settled();
    expect(stopReason).toBe("cancelled");
    expect(receipt.risks).toContainEqual({ text: expect.stringContaining("diff is left empty") });
  });

  it("outlives a missing or wrong key", async () => {
    await set("KEY", VALUE);
    const file = join(belay.site.home, "keys", "encryption.key");
    expect(statSync(file).mode & 0o777).toBe(0o600);
    renameSync(file, `${file}.away`);
    await expect(set("SECOND", VALUE)).rejects.toThrow(/encryption\.key is missing/);
    expect(existsSync(file)).toBe(false);
    renameSync(`${file}.away`, file);

    belay.settings.env.BELAY_ENCRYPTION_KEY = randomBytes(32).toString("base64");
    await expect(vaultOf()).rejects.toThrow(/BELAY_ENCRYPTION_KEY is not the key that encrypted it/);
    expect((await belay.api.secrets.list.query()).items[0].problem).toMatch(/Restore that key/);
    delete belay.settings.env.BELAY_ENCRYPTION_KEY;
    expect((await (await vaultOf()).reveal("KEY", null)).value).toBe(VALUE);
  });
});
