import { button, expect, held, inFull, region, step, test } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { startProxy } from "./support/idle-proxy";
import { call, finish, fix, HAS_SOURCE, shell, together, write, wrongFix } from "./support/scripts";

const QUICK = { acceptance: [HAS_SOURCE] };
const current = (page) => page.locator("li[aria-current]");
const note = (number) => call("remember", { kind: "progress", text: `Note ${number}.` });
const untilFinished = (api, runId) =>
  expect.poll(async () => (await api.query("runs.get", { runId })).status).toBe("finished");

test("is searched, filtered, linked to and diffed from the keyboard", async ({ page, startRun }) => {
  const coloured = String.raw`printf '\033[32mok\033[0m parser\n\033[1;31mnot\033[0m %s\n' rounding; exit 1`;
  const { runId } = await startRun(
    [
      { text: "I will try a product.", ...wrongFix },
      shell(coloured),
      finish,
      write("notes.txt", "kept\n"),
      fix,
      finish,
    ],
    { name: "fix-add", acceptance: [{ name: "sum", run: "grep -q 'a + b' src/add.js" }], budget: { usd: 2 } },
  );
  await page.goto(`/runs/${runId}`);
  await expect(region(page, "End")).toContainText("Verified");
  await expect(page.getByRole("meter", { name: "Attempts used" })).toHaveAttribute("aria-valuetext", "2 of 3");
  await expect(button(page, /^Go to Attempt 1: .*Failed, 2 problems$/)).toBeVisible();

  await test.step("a search finds folded output across its colours, and lives in the address", async () => {
    await page.keyboard.press("/");
    await page.keyboard.type("NOT rounding");
    await page.keyboard.press("Enter");
    await expect(page).toHaveURL(/\?q=NOT\+rounding$/);
    await expect(step(page, "")).toHaveCount(1);
    await expect(page.locator("mark")).toHaveText("not rounding");
  });

  await test.step("the step stays in view without the search, and opens to its figures", async () => {
    for (const key of ["j", "Escape", "Enter"]) await page.keyboard.press(key);
    await expect(region(page, "Attempt 2")).toBeVisible();
    await expect(current(page)).toContainText(
      /Took\d.*PolicyAllowed by.*ModelTurn 2: \d+ tokens in, \d+ out · \$0\.\d+/,
    );
    await page.keyboard.press("c");
    await expect(page).toHaveURL(/\?event=\d+$/);
    await page.reload();
    await expect(current(page).getByText("ok parser")).toBeInViewport();
    await inspect(page, "run-details");
  });

  await test.step("filters combine, and a step leads to its own diff", async () => {
    await page.getByLabel("Show", { exact: true }).selectOption("File changes");
    await page.getByLabel("Attempt", { exact: true }).selectOption("Attempt 2");
    await expect(page).toHaveURL(/show=changes&attempt=2$/);
    await expect(step(page, "")).toHaveText([/notes\.txt/, /src\/add\.js/]);
    await step(page, "src/add.js").focus();
    await page.keyboard.press("d");
    const main = page.getByRole("main");
    await expect(main).toContainText(/a \* b.*a \+ b/);
    await expect(main).not.toContainText("kept");
    await button(page, "This step alone").click();
    await expect(main).toContainText(/kept.*a - b.*a \+ b/);
    await page.keyboard.press("[");
    await expect(main).toContainText(/kept.*a - b.*a \* b/);
  });
});

inFull("draws a window of a long run, and reaches any event of it", async ({ page, startRun, api }) => {
  const turns = Array.from({ length: 20 }, (_, turn) =>
    together(...Array.from({ length: 30 }, (_, index) => note(turn * 30 + index))),
  );
  turns.splice(10, 0, call("read_file", { path: "missing.txt" }));
  const { runId } = await startRun([...turns, fix, finish], QUICK);
  await untilFinished(api, runId);
  const { events, headSeq } = await api.query("runs.journal", { runId, afterSeq: 1400 });
  const noted = events.find(({ type }) => type === "memory.recorded");

  await page.goto(`/runs/${runId}?event=${noted.seq}`);
  await expect(current(page).getByText(noted.text, { exact: true })).toBeInViewport();
  await expect(current(page)).toContainText(`"seq": ${noted.seq}`);
  expect(await step(page, "").count()).toBeLessThan(50);

  await test.step("keys reach the ends and the problem, and what was opened stays open", async () => {
    await button(current(page), "Arguments as sent").click();
    await page.keyboard.press("g");
    await expect(current(page).getByText("add adds.")).toBeInViewport();
    await page.keyboard.press("n");
    await expect(current(page).getByText("missing.txt")).toBeInViewport();
    await page.keyboard.press("k");
    await expect(current(page).getByText("Note 299.")).toBeInViewport();
    await page.keyboard.press("G");
    await expect(region(page, "End")).toBeInViewport();
    await expect(button(page, "Arguments as sent")).toHaveAttribute("aria-expanded", "true");
    await page.keyboard.press("?");
    await expect(page.getByRole("dialog")).toContainText("Next and previous problem");
    await page.keyboard.press("Escape");
  });

  await test.step("an event that the story leaves out is shown too", async () => {
    const { seq } = events.find(({ type }) => type === "spend.reserved");
    for (const show of ["", "show=events&"]) {
      await page.goto(`/runs/${runId}?${show}event=${seq}`);
      await expect(current(page)).toBeInViewport();
      await expect(current(page)).toContainText('"type": "spend.reserved"');
    }
    await page.keyboard.press("Escape");
    await expect(current(page).getByText(/^Note \d+\.$/)).toBeInViewport();
  });

  await test.step("a bad address says what is wrong, or is read as none", async () => {
    await page.goto(`/runs/${runId}?event=999999&show=constructor&attempt=-1&q=${encodeURIComponent("(*[")}`);
    await expect(page.getByText(`this run has the events 1 to ${headSeq}.`)).toBeVisible();
    await expect(page.getByText("No step matches")).toBeVisible();
    await inspect(page, "run-no-match");
    await page.goto(`/runs/${runId}?tab=changes&at=999999`);
    await expect(page.getByText("and no event 999999")).toBeVisible();
    await page.goto(`/runs/${runId}?tab=changes&at=${headSeq}`);
    await expect(button(page, /^src\/add\.js/)).toBeVisible();
    await inspect(page, "run-checkpoint");
  });
});

inFull(
  "follows the end of a run through broken connections, with each step once",
  async ({ page, belay, startRun }) => {
    const batches = [0, 1, 2].map((batch) =>
      held(together(...Array.from({ length: 60 }, (_, at) => note(batch * 60 + at)))),
    );
    const end = held(finish);
    const { runId } = await startRun([...batches.map(({ turn }) => turn), end.turn], QUICK);
    const proxy = await startProxy(belay.url);
    try {
      await Promise.all([page.waitForResponse(/runs\.events/), page.goto(`${proxy.url}/runs/${runId}`)]);
      batches[0].release();
      await expect(page.getByText("Note 59.", { exact: true })).toBeVisible();
      proxy.cutAll();
      batches[1].release();
      await page.waitForResponse(/runs\.events/);
      await expect(page.getByText(/^Note \d+\.$/)).toHaveText(Array.from({ length: 120 }, (_, at) => `Note ${at}.`));

      await button(page, "Latest").click();
      batches[2].release();
      await expect(page.getByText("Note 179.", { exact: true })).toBeInViewport();
      end.release();
      await expect(region(page, "End")).toBeInViewport();
      await page.close();
    } finally {
      proxy.close();
    }
  },
);

inFull("keeps ten visible tabs live on a browser's six connections", async ({ context, startRun }) => {
  const first = held({ text: "Words for every tab.", ...fix });
  const end = held(finish);
  const { runId } = await startRun([first.turn, end.turn], QUICK);
  const streams = new Set();
  context.on("request", (sent) => sent.url().includes("runs.events") && streams.add(sent));
  for (const name of ["requestfinished", "requestfailed"]) context.on(name, (sent) => streams.delete(sent));

  const tabs = [];
  while (tabs.length < 10) {
    const tab = await context.newPage();
    await tab.goto(`/runs/${runId}`);
    await expect(tab.getByText("Waiting for the model's reply.")).toBeVisible();
    expect(await tab.evaluate(() => document.hidden)).toBe(false);
    tabs.push(tab);
  }
  await expect.poll(() => streams.size).toBe(3);
  first.release();
  for (const tab of tabs) await expect(tab.getByText("Words for every tab.")).toBeVisible();
  await tabs[0].getByRole("link", { name: "Changes" }).click();
  await expect(button(tabs[0], /^src\/add\.js/)).toBeVisible();
  end.release();
  await expect.poll(() => streams.size).toBe(0);
});

inFull("runs and styles nothing that markup brings into a page", async ({ browser, belay }) => {
  // The usual context fails a test on the very violations that this one expects.
  const context = await browser.newContext({ storageState: belay.session });
  const page = await context.newPage();
  await page.goto(`${belay.url}/runs`);
  await page.evaluate(() => {
    window.blocked = new Set();
    addEventListener("securitypolicyviolation", ({ effectiveDirective }) => window.blocked.add(effectiveDirective));
    const markup = `<img src="/icon.svg" onload="window.ran = 1"><p style="display: none">Kept.</p>
      <style>p { display: none }</style><iframe src="/icon.svg"></iframe>`;
    document.body.insertAdjacentHTML("beforeend", markup);
  });
  await expect
    .poll(() => page.evaluate(() => [...window.blocked].toSorted()))
    .toEqual(["frame-src", "script-src-attr", "style-src-attr", "style-src-elem"]);
  await expect(page.getByText("Kept.")).toBeVisible();
  expect(await page.evaluate("window.ran")).toBeUndefined();
  await context.close();
});
