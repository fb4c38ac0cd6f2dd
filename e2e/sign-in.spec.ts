import { button, expect, OWNER, startBelay, watchedTest as test } from "./browser/fixtures";
import { inspect } from "./browser/inspect";

test.describe.configure({ mode: "serial" });

let belay;
test.beforeAll(async () => {
  belay = await startBelay();
});
test.afterAll(() => belay?.stop());

async function signIn(page, password = OWNER.password) {
  await page.getByLabel("E-mail").fill(OWNER.email);
  await page.getByLabel("Password").fill(password);
  await button(page, "Sign in").click();
}

test("sends someone who is signed out to the sign-in page", async ({ page }) => {
  for (const path of ["/", "/runs", "/approvals", "/contracts/new", "/runs/run_1/receipt"]) {
    await page.goto(belay.url + path);
    await expect(page).toHaveURL(`${belay.url}/sign-in?next=${encodeURIComponent(path)}`);
  }
  await expect(page.getByText("prints a one-time link")).toBeVisible();
  await inspect(page, "sign-in");
});

test("the one-time link makes the first owner, once", async ({ page }) => {
  await page.goto(belay.link);
  await inspect(page, "welcome");
  await page.getByLabel("Name").fill(OWNER.name);
  await page.getByLabel("E-mail").fill("owner@belay");
  await page.getByLabel("Password").fill(OWNER.password);
  await button(page, "Create account").click();
  await expect(page.getByText("Give an e-mail address")).toBeVisible();

  await page.getByLabel("E-mail").fill(OWNER.email);
  await button(page, "Create account").click();
  await expect(page.getByText("No runs yet")).toBeVisible();
  await inspect(page, "runs-empty");
  await page.getByRole("link", { name: "Inbox" }).click();
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  await inspect(page, "approvals-empty");

  await button(page, "Account Owner").click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(page).toHaveURL(`${belay.url}/sign-in`);
  await page.goto(belay.link);
  await expect(page.getByText("That link was already used")).toBeVisible();
});

test("refuses a wrong password, then goes on to the page that was asked for", async ({ page }) => {
  await page.goto(`${belay.url}/approvals?tab=answered`);
  await signIn(page, "not the password");
  await expect(page.getByText("Invalid email or password")).toBeVisible();
  await signIn(page);
  await expect(page.getByText("No answers yet")).toBeVisible();
});

test("stays on this site whatever next names", async ({ page }) => {
  // The same server under another name is another site.
  await page.goto(`${belay.url}/sign-in?next=//localhost:${new URL(belay.url).port}/approvals`);
  await signIn(page);
  await expect(page).toHaveURL(`${belay.url}/runs`);
});

test("asks to sign in again when the session has ended", async ({ page, context }) => {
  await page.goto(`${belay.url}/approvals`);
  await signIn(page);
  await expect(page.getByText("Nothing needs you")).toBeVisible();
  await context.clearCookies();
  await expect(page).toHaveURL(`${belay.url}/sign-in?next=%2Fapprovals`);
});

test("does not send the next person to the page that was signed out of", async ({ page }) => {
  await page.goto(`${belay.url}/runs`);
  await signIn(page);
  await expect(page.getByText("No runs yet")).toBeVisible();
  await page.route("**/sign-out", async (route) => {
    const response = await route.fetch();
    // A query fails before the page hears that it is signed out.
    const refused = page.waitForResponse((each) => each.status() === 401);
    await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange", { bubbles: true })));
    await refused;
    await route.fulfill({ response });
  });
  await button(page, "Account Owner").click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(page).toHaveURL(`${belay.url}/sign-in`);
});
