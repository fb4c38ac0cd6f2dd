import { FULL } from "../server/machine/testing/full";
import { button, expect, inFull, OWNER, startBelay, test, watchedTest } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { startProvider } from "./support/oidc-provider";

const look = (page, name) => FULL && inspect(page, name);
const row = (page, text) => page.getByRole("listitem").filter({ hasText: text });

async function inviteFrom(page, email, role) {
  await page.goto("/members");
  await button(page, "Invite").click();
  await page.getByLabel("E-mail").fill(email);
  await page.getByRole("combobox", { name: "Role" }).selectOption(role);
  await button(page, "Make the link").click();
  const link = await page.getByLabel("Invitation link").inputValue();
  await look(page, "invitation-link");
  await button(page, "Done").click();
  return link;
}

async function createAccount(page, name) {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(OWNER.password);
  await button(page, "Create account").click();
  await expect(button(page, `Account ${name}`)).toBeVisible();
}

test("an owner invites a viewer, who is offered only what a viewer may do", async ({ page, context }) => {
  const link = await inviteFrom(page, "viewer@example.test", "viewer");
  await context.clearCookies();
  await page.goto(link);
  await expect(page.getByText("Owner invites you as viewer.")).toBeVisible();
  await look(page, "join");
  await createAccount(page, "Viewer");
  await expect(page.getByRole("link", { name: /New run|Audit log/ })).toHaveCount(0);

  await page.getByRole("link", { name: "Members" }).click();
  await expect(row(page, "viewer@example.test")).toContainText("you");
  await expect(button(page, /Invite|Change role|Remove/)).toHaveCount(0);
  await page.goto("/audit");
  await expect(page.getByText("The audit log needs the role lead")).toBeVisible();
  await look(page, "audit-refused");
  await page.goto("/members");
  await button(page, "Leave").click();
  await page.getByRole("dialog").getByRole("button", { name: "Leave" }).click();
  await expect(page).toHaveURL(/\/sign-in/);
});

inFull("a token is made, shown once and revoked, and the audit log tells of it", async ({ page, api }) => {
  await page.goto("/tokens");
  await button(page, "New token").click();
  await page.getByLabel("Name").fill("nightly <b>build</b>");
  await page.getByRole("combobox", { name: "Project" }).selectOption("Default");
  await page.getByLabel("Read-only").check();
  await inspect(page, "token-form");
  await button(page, "Create").click();
  await expect(page.getByRole("textbox", { name: "Token" })).toHaveValue(/^belay_/);
  await button(page, "Done").click();
  await api.mutate("tokens.create", { name: "deploy" });
  await page.reload();
  await expect(row(page, "nightly <b>build</b>")).toContainText(/author.*read-only.*only Default.*expires in 90 days/);
  await button(page, "Revoke deploy").click();
  await button(page, "Revoke").click();
  await expect(row(page, "deploy")).toHaveCount(0);
  await page.getByRole("link", { name: "All" }).click();
  await expect(row(page, "deploy")).toContainText("Revoked");
  await inspect(page, "tokens");

  await page.getByRole("link", { name: "Audit log" }).click();
  await expect(row(page, "tokens.revoke")).toContainText("name: deploy");
  await inspect(page, "audit");
  await row(page, "tokens.revoke").getByRole("button", { name: /^tok_/ }).click();
  await expect(page.getByRole("list", { name: "Entries" }).getByRole("listitem")).toHaveCount(2);
});

(FULL ? watchedTest : watchedTest.skip)(
  "people sign in through a provider, change roles and switch organisations",
  async ({ page, context }) => {
    const provider = await startProvider();
    const belay = await startBelay(provider.env);
    try {
      provider.open(belay.url);
      await page.goto(belay.link);
      await page.getByLabel("E-mail").fill(OWNER.email);
      await createAccount(page, "Owner");
      const post = (path, data) => context.request.post(`${belay.url}/api/trpc/${path}`, { data });
      for (const name of ["reviewer", "author"])
        await post("invitations.create", { email: `${name}@example.test`, role: name });
      const owners = await context.cookies();

      await context.clearCookies();
      await page.goto(`${belay.url}/secrets`);
      provider.next = { sub: "1", email: "stranger@example.test", email_verified: true };
      await button(page, "Continue with Example ID").click();
      await expect(page.getByText("Nobody has invited that address")).toBeVisible();
      await inspect(page, "sign-in-provider");
      await context.clearCookies();
      provider.next = { sub: "2", name: "Reviewer", email: "reviewer@example.test", email_verified: true };
      await button(page, "Continue with Example ID").click();
      await expect(button(page, "Account Reviewer")).toBeVisible();
      await expect(page.getByText("No secrets yet")).toBeVisible();
      await expect(button(page, "Add secret")).toHaveCount(0);

      await context.clearCookies();
      await context.addCookies(owners);
      await page.goto(`${belay.url}/members`);
      await button(page, "Change role of Reviewer").click();
      await page.getByRole("combobox", { name: "Role" }).selectOption("lead");
      await button(page, "Save").click();
      await expect(row(page, "reviewer@example.test")).toContainText("lead");
      await inspect(page, "members");
      await page.getByRole("link", { name: "Invitations" }).click();
      await expect(row(page, "author@example.test")).toBeVisible();
      await inspect(page, "invitations");

      await page.getByRole("link", { name: "Organisations" }).click();
      await button(page, "New organisation").click();
      await page.getByLabel("Name").fill("Research");
      await button(page, "Create").click();
      await button(page, "Done").click();
      await expect(button(page, "Switch to Research")).toBeVisible();
      await inspect(page, "organisations");
      const other = await context.newPage();
      await other.goto(`${belay.url}/tokens`);
      await expect(button(other, "Account Owner")).toContainText("Default");
      await button(page, "Account Owner").click();
      await expect(page.getByRole("menuitem", { name: "Connect Example ID" })).toBeVisible();
      await inspect(page, "account-menu");
      await page.getByRole("menuitemradio", { name: "Research" }).click();
      for (const tab of [page, other]) await expect(button(tab, "Account Owner")).toContainText("Research");
    } finally {
      await Promise.all(context.pages().map((each) => each.close()));
      provider.close();
      await belay.stop();
    }
  },
);
