import { FULL } from "../server/machine/testing/full";
import { button, expect, test } from "./browser/fixtures";
import { inspect } from "./browser/inspect";
import { addedBy, openEditorial, SLUG } from "./support/editorial";

test("the editorial flow publishes the draft that a person approved on its graph", async ({ page, api, belay }) => {
  test.slow();
  const editorial = await openEditorial(belay.site);
  const stage = (name) => page.locator(`[data-stage="${name}"]`);
  const reaches = (name, status) =>
    expect(stage(name)).toHaveAccessibleName(new RegExp(`^${name}: ${status}`), { timeout: 120_000 });
  try {
    const { runId } = await api.mutate("runs.start", { contract: editorial.contract, directory: editorial.directory });
    await page.goto(`/runs/${runId}`);
    await reaches("approve", "Needs a person");
    await expect(page.getByText("Scripted model").first()).toBeVisible();
    await button(page, "The change so far").click();
    // The first draft said 12%, and the checks sent it back before any person saw it.
    await expect(page.getByText("which is 7.2% more than the year before")).toBeVisible();
    expect(editorial.requests()).toEqual([]);
    const [{ preview }] = (await api.query("runs.get", { runId })).pendingApprovals;
    if (FULL) await inspect(page, "editorial-gate");

    await button(page, "Approve").click();
    await reaches("read-back", "Verified");
    const [first, ...later] = editorial.requests();
    expect(first).toBe("POST /api/posts 202");
    expect(later.filter((line) => !line.startsWith("GET "))).toEqual([]);
    expect(await editorial.post()).toMatchObject({ slug: SLUG, state: "draft", markdown: addedBy(preview) });
    await expect
      .poll(() => api.query("runs.get", { runId }))
      .toMatchObject({
        verdict: "verified",
        receipt: { effects: [{ tool: "publish_draft", state: "verified", sends: 1 }] },
      });
    if (FULL) await inspect(page, "editorial-done");
  } finally {
    editorial.stop();
  }
});
