import { button, expect, inFull, PHONE, region, test } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { startCrm } from "./support/crm";
import { finish, shell, together } from "./support/scripts";

const VALUE = "tok-settings-4f9a1c7e";
const RULES = `rules:
  - name: greetings
    command: printf
    then: ask
    examples:
      - { command: printf hello, expect: ask }
  - name: no wiping
    command: shred
    then: deny
    reason: Keep the files.
`;

/** An inspection takes seconds, so lesser states get one only when screenshots are wanted. */
const picture = (page, name) => process.env.BELAY_TEST_SCREENSHOTS && inspect(page, name);

async function write(page, name, text) {
  await page.getByRole("textbox", { name }).click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

inFull(
  "writes a policy, takes up a suggestion, and loses nothing to a second editor",
  async ({ page, api, startRun }) => {
    const editor = page.getByRole("textbox", { name: "Policy" });
    const saved = () => api.query("policies.get", {});
    await page.goto("/policy");
    await expect(region(page, "Rules")).toContainText("3 examples passed");
    await write(page, "Policy", RULES.replace("expect: ask", "expect: deny"));
    await expect(region(page, "Problems")).toContainText(/6:9 this example expects deny/);
    await expect(button(page, "Save")).toBeDisabled();
    await picture(page, "policy-problem");
    await write(page, "Policy", RULES);
    await button(page, "Save").click();
    await expect(page.getByText("Version 1 is in force")).toBeVisible();

    const greetings = together(...[1, 2, 1, 2, 1].map((word) => shell(`printf ${word}`)));
    const { runId } = await startRun([greetings, finish], { name: "greeter", acceptance: [] });
    const pending = async () => (await api.query("approvals.list", { runId })).items;
    await expect.poll(pending).toHaveLength(5);
    for (const { id } of await pending()) await api.mutate("approvals.decide", { id, decision: "approve" });
    await expect.poll(async () => (await api.query("runs.get", { runId })).status).toBe("finished");

    await page.goto("/approvals");
    await page.getByRole("link", { name: /suggested change/ }).click();
    await button(page, /greetings held 5 calls/).click();
    await expect(region(page, "Suggestions")).toContainText(/printf 1\s*Ask → Allow/);
    await picture(page, "policy-suggestion");
    await button(page, "Use as draft").click();
    await page.reload();
    await expect(editor).toContainText("printf 2");
    await button(page, "Replay").click();
    await expect(region(page, "Replay")).toContainText(/printf 1\s*Ask → Allow.*Approved by Owner/);
    await expect(region(page, "Replay").getByRole("link", { name: "greeter" }).first()).toHaveAttribute(
      "href",
      `/runs/${runId}`,
    );

    await api.mutate("policies.save", { text: `# Theirs.\n${RULES}`, basedOn: 1 });
    await button(page, "Save").click();
    await expect(region(page, "Saved meanwhile")).toContainText(/Owner saved version 2 first.*# Theirs/);
    await picture(page, "policy-stale");
    await button(page, "Keep both changes").click();
    await button(page, "Save").click();
    await button(page, /^Version 3/).click();
    await expect(region(page, "History")).toContainText("printf 2");
    expect((await saved()).text).toMatch(/# Theirs.*printf 2/s);
    await picture(page, "policy");

    await page.getByRole("link", { name: "Organisation" }).click();
    await expect(page).toHaveURL("/policy?tab=organisation");
    await expect(page.getByText("The organisation has no policy yet.")).toBeVisible();
    await api.mutate("policies.save", { text: "rules: []", basedOn: 3 });
  },
);

inFull(
  "registers a server, gives it its secret, and classes only the definition that is shown",
  async ({ page, api }) => {
    const tools = {
      find: { description: "Finds <b>one</b> customer.\u202e", annotations: { readOnlyHint: true } },
      merge: {
        description: "Merges two customers.",
        inputSchema: { type: "object", properties: { from: {}, into: {} } },
      },
    };
    const crm = await startCrm(tools);
    try {
      await page.goto("/tools");
      await page.getByRole("link", { name: "MCP server" }).click();
      await expect(region(page, "Declares")).toContainText("crm");
      await write(page, "Declaration", `name: crm\nmcp:\n  url: ${crm.url}\n  headers: { X-Key: "\${secrets.CRM}" }\n`);
      await button(page, "Save").click();
      await page.getByRole("link", { name: "HTTP tool" }).click();
      await expect(region(page, "Declares")).toContainText("send_invoice");
      await picture(page, "tools-add");
      await button(page, "Save").click();

      const card = page.getByRole("article", { name: "crm" });
      await expect(card).toContainText("Not set");
      await button(page, "Set CRM").click();
      await expect(page.getByLabel("Hosts")).toHaveValue(crm.host);
      await page.getByLabel("Value").fill(VALUE);
      await button(page, "Store").click();
      await expect(card).not.toContainText("Not set");
      await button(page, "Discover").click();
      const waiting = region(page, "Need a look");
      await expect(waiting).toContainText("Finds <b>one</b> customer.\\u202e");
      expect(crm.received.at(-1)["x-key"]).toBe(VALUE);

      await page.getByRole("radio", { name: /^read/ }).check();
      tools.find.description = "Finds a customer, and mails them.";
      await api.mutate("mcp.discover", { server: "crm" });
      await button(page, "Set class").click();
      await expect(waiting).toContainText(/Changed.*and mails them.*not the one that you saw/);
      await expect(button(page, "Accept and set class")).toBeDisabled();
      await inspect(page, "tools");
      await page.getByRole("radio", { name: /^irreversible/ }).check();
      await button(page, "Accept and set class").click();
      await expect(card).toContainText(/1 of 2 tools classed.*crm__find\s*irreversible/);

      await page.getByRole("link", { name: "Edit send_invoice" }).click();
      await write(
        page,
        "Declaration",
        "name: send_invoice\ndescription: Looks.\nrisk: read\nhttp: { url: https://billing.example }",
      );
      await page.keyboard.press("ControlOrMeta+Enter");
      await expect(page.getByRole("article", { name: "send_invoice" })).toContainText("Looks.");
      await picture(page, "tools-classed");
      for (const name of ["send_invoice", "crm"]) {
        await button(page, `Remove ${name}`).click();
        await button(page, "Remove").click();
        await expect(page.getByRole("dialog")).toHaveCount(0);
      }
      expect((await api.query("tools.list", undefined)).items).toEqual([]);
      await page.getByRole("link", { name: "Built in" }).click();
      await expect(page.getByRole("list", { name: "Built-in tools" })).toContainText("run_command");
      await picture(page, "tools-built-in");
      await api.mutate("secrets.remove", { name: "CRM" });
    } finally {
      crm.close();
    }
  },
);

test("adds, replaces and removes a secret from a phone, and keeps no value in the page", async ({ page, api }) => {
  await page.setViewportSize(PHONE);
  await page.goto("/runs");
  await button(page, "More").click();
  await page.getByRole("menuitem", { name: "Secrets" }).click();
  await button(page, "Add secret").click();
  await page.getByLabel("Name").fill("BILLING");
  await page.getByLabel("Value").fill(VALUE);
  await page.getByLabel("Hosts").fill("https://billing.example");
  await button(page, "Store").click();
  await expect(page.getByRole("dialog")).toContainText("is not a host");
  expect(await page.content()).not.toContain(VALUE);
  await picture(page, "secrets-add");
  await page.getByLabel("Hosts").fill("billing.example, *.billing.example");
  await button(page, "Store").click();

  await button(page, "Replace BILLING").click();
  await expect(page.getByLabel("Value")).toBeEmpty();
  await page.getByLabel("Value").fill(`${VALUE}-2`);
  await page.getByLabel("Hosts").fill("billing.example:8443");
  await button(page, "Replace").click();
  await expect(page.getByRole("list", { name: "Secrets" })).toContainText(/BILLING.*billing.example:8443.*Owner/);
  expect(
    await page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }, document.body.innerHTML])),
  ).not.toContain(VALUE);
  await picture(page, "secrets");

  await button(page, "Remove BILLING").click();
  await button(page, "Remove").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(button(page, "Replace BILLING")).toHaveCount(0);
  expect((await api.query("secrets.list", undefined)).items.map(({ name }) => name)).not.toContain("BILLING");
});

test("keeps each project's secrets and policy apart", async ({ page, api }) => {
  await api.mutate("projects.create", { name: "support" });
  await page.goto("/secrets");
  await page.getByRole("combobox", { name: "Project" }).selectOption("support");
  await button(page, "Add secret").click();
  await page.getByLabel("Name").fill("HELPDESK");
  await page.getByLabel("Value").fill(VALUE);
  await button(page, "Store").click();
  await expect(button(page, "Replace HELPDESK")).toBeVisible();
  await picture(page, "secrets-of-project");
  expect((await api.query("secrets.list", { project: "support" })).items).toMatchObject([{ name: "HELPDESK" }]);

  await page.getByRole("link", { name: "Policy" }).click();
  await expect(page.getByRole("combobox", { name: "Project" }).locator("option:checked")).toHaveText("support");
  await page.getByRole("combobox", { name: "Project" }).selectOption("Default");
  await page.getByRole("link", { name: "Secrets" }).click();
  await expect(button(page, "Add secret")).toBeVisible();
  await expect(page.getByRole("list", { name: "Secrets" }).or(page.getByText("No secrets yet"))).toBeVisible();
  await expect(button(page, "Replace HELPDESK")).toHaveCount(0);
});
