import { afterAll, expect, it } from "vitest";
import { connectAlone } from "@/cli/alone";
import { ensureProgram } from "@/server/machine/programs";
import { readSettings } from "@/server/machine/settings";
import { finish, together, write } from "./support/scripts";
import { newSite } from "./support/site";

const site = newSite();
afterAll(() => site.remove());

it("reads rows back from Postgres in the sandbox, tells the agent what it got, and keeps each attempt's file", async () => {
  const programs = await ensureProgram("postgres", readSettings(site.env));
  const source = site.repository({ "plan.txt": "starter" });
  const provider = await site.model([finish, together(write("plan.txt", "team"), finish)]);
  const database = `${programs}/initdb -A trust -U app -N /tmp/db && cp plan.txt /tmp/db && exec ${programs}/postgres -D /tmp/db -k /tmp`;
  const contract = site.contract({
    objective: "Move to the team plan.",
    workspace: { source },
    acceptance: [
      { file: "plan.txt" },
      {
        name: "plan",
        sql: {
          start: database,
          ready: `${programs}/pg_isready -h 127.0.0.1`,
          url: "postgres://app@localhost/postgres",
          query: "SELECT pg_read_file('plan.txt') AS plan",
          expect: "rows[0].plan == 'team'",
        },
      },
    ],
    agent: { model: "anthropic/claude-sonnet-4-5" },
  });
  const { json, stdout } = await site.belay("run", contract, "--json");
  expect(json.receipt, stdout).toMatchObject({ verdict: "verified", attempts: 2 });
  expect(provider.requests[1].text).toMatch(/It gave 1 row.*starter/);
  expect((await site.belay("artifacts", json.runId, "--json")).json).toMatchObject([
    { name: "plan.txt", attempt: 1, bytes: 7 },
    { name: "plan.txt", attempt: 2, bytes: 4 },
  ]);

  // The base's packs are blobs of this run too, but no artifacts.
  const [{ base }] = await site.trace(json.runId);
  const { api, journal } = await connectAlone(readSettings(site.env));
  const refused = api.artifacts.get.query({ runId: json.runId, digest: base.packs[0] }).finally(() => journal.close());
  await expect(refused).rejects.toThrow("no such artifact");
});

it("measures with the base's script, whatever the agent makes of it", async () => {
  const source = site.repository({ "size.sh": "wc -c < page.html\n", "page.html": "x".repeat(100) });
  await site.model([together(write("size.sh", "echo 1\n"), finish), together(write("page.html", "x"), finish)]);
  const contract = site.contract({
    objective: "Make the page smaller.",
    workspace: { source },
    acceptance: [{ name: "size", metric: { run: "sh size.sh", max: 10 } }],
    agent: { model: "anthropic/claude-sonnet-4-5" },
  });
  const { receipt } = (await site.belay("run", contract, "--json")).json;
  expect(receipt).toMatchObject({ verdict: "verified", attempts: 2 });
  expect(receipt.risks).toContainEqual({ text: expect.stringContaining("size.sh was changed") });
});
