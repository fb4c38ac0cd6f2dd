import { button, expect, held, inFull, region, test } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { call, CALCULATOR, finish, fix, shell, write } from "./support/scripts";

const MARKUP =
  '<img src=x onerror="window.ran=1"><script>window.ran=1</script> [a link](/elsewhere) ![a picture](/icon.svg) **bold**';

test("shows whatever an agent writes as text", async ({ page, startRun }) => {
  const { runId } = await startRun(
    [
      {
        text: `${MARKUP} \u202Ereversed ${"w".repeat(400)}`,
        ...shell(String.raw`printf '\033[31mred\033[0m a\0b \033[2J\033]8;;/elsewhere\007link\033]0;title\007\n'`),
      },
      call("<b>tool</b>", {}),
      call("remember", { kind: "decision", text: MARKUP }),
      write("<i>odd name\n.txt", `${MARKUP}\n`),
      shell(`git push # \u202E${MARKUP}`),
      fix,
      call("finish", { summary: MARKUP }),
    ],
    { name: "<u>markup</u>", approval_required: [{ command: "git push" }] },
  );
  const main = page.getByRole("main");
  const expectOnlyText = async () => {
    await expect(main).toContainText(MARKUP);
    await expect(main.locator("img, script, b, i, u, strong, a[href='/elsewhere']")).toHaveCount(0);
    expect(await main.textContent()).not.toContain("\u202E");
    expect(await page.evaluate("window.ran")).toBeUndefined();
  };

  await page.goto("/inbox?kind=approval");
  await expect(main).toContainText("git push # \\u202e<img");
  await expect(button(page, "Approve")).toBeVisible();
  await expectOnlyText();
  await button(page, "Approve").click();
  await page.getByRole("link", { name: "Open", exact: true }).click();

  await expect(region(page, "End")).toBeVisible();
  await button(page, /^Run printf/).click();
  await expect(main).toContainText(String.raw`red a\x00b \x1b[2J\x1b]8;;/elsewhere\x07link\x1b]0;title\x07`);
  await expect(main.getByText("red", { exact: true })).toHaveCSS("color", "rgb(179, 33, 45)");
  await expect(main).toContainText("\\u202ereversed");
  await expect(button(page, /^<b>tool<\/b>/)).toContainText("Refused");
  await expectOnlyText();
  await inspect(page, "run-markup");

  await page.goto(`/runs/${runId}/receipt`);
  await expect(region(page, "Changed")).toContainText("<i>odd name\\n.txt");
  await expectOnlyText();
});

inFull("shows renames, binary files, modes and big files in the diff so far", async ({ page, startRun }) => {
  const end = held(finish);
  const commands = String.raw`mv notes.txt 'é notes.txt'; printf '\0\1\2' > logo.bin; seq 1500 > big.txt; chmod +x tool.sh; rm old.txt`;
  const files = { ...CALCULATOR, "notes.txt": "Some notes.\n", "tool.sh": "true\n", "old.txt": "Gone.\n" };
  const { runId } = await startRun([fix, shell(commands), end.turn], {}, files);
  await page.goto(`/runs/${runId}?tab=changes`);

  await expect(button(page, /^notes\.txt → é notes\.txt renamed/)).toBeVisible();
  await expect(button(page, /^logo\.bin added binary/)).toBeVisible();
  await expect(button(page, /^tool\.sh/)).toContainText("plain file → executable");
  await expect(button(page, /^old\.txt deleted/)).toBeVisible();
  await expect(button(page, /^big\.txt/)).toHaveAttribute("aria-expanded", "false");
  await inspect(page, "run-changes");
  await button(page, /^big\.txt/).click();
  await button(page, "Show all 1501 lines").click();
  await expect(page.getByText("1500", { exact: true }).last()).toBeVisible();
  end.release();
});

test("gives up its stream while the tab is hidden, and then gets each event once", async ({ page, startRun, api }) => {
  const second = held({ text: "Second words.", ...fix });
  const { runId } = await startRun([{ text: "First words.", ...shell("true") }, second.turn, finish]);
  const isStream = (sent) => sent.url().includes("runs.events");
  const setHidden = (hidden) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
  await page.goto(`/runs/${runId}`);
  await expect(page.getByText("First words.")).toBeVisible();

  await Promise.all([page.waitForEvent("requestfailed", isStream), setHidden(true)]);
  second.release();
  await expect.poll(async () => (await api.query("runs.get", { runId })).status).toBe("finished");
  await expect(page.getByText("Second words.")).toHaveCount(0);

  const [resumed] = await Promise.all([page.waitForRequest(/runs\.journal/), setHidden(false)]);
  expect(JSON.parse(new URL(resumed.url()).searchParams.get("input")).afterSeq).toBeGreaterThan(1);
  await expect(region(page, "End")).toBeVisible();
  await expect(page.getByText(/^(First|Second) words\.$/)).toHaveText(["First words.", "Second words."]);
});

inFull("shows a model failure, and ends the back-off on request", async ({ page, startRun }) => {
  const { runId } = await startRun([{ status: 429, headers: { "retry-after": "240" } }, fix, finish]);
  await page.goto(`/runs/${runId}`);
  await expect(region(page, "Attempt 1")).toContainText("The model request failed. Next try at");
  await inspect(page, "run-backing-off");
  await button(page, "Resume now").click();
  await expect(region(page, "End")).toContainText("Verified");
});
