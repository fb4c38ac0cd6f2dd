import { describe, expect, it } from "vitest";
import { curate, MAX_BULLETS } from "./curate";
import { bulletsOf, parsePlaybook, playbookText } from "./playbook";

const TEXT = `# Ours

- A line by hand.
- [a] (helpful 2, harmful 0) Run npm ci before you run the tests in this repository.
- [b] (helpful 0, harmful 1) Use port 3000.

The end.
<!-- through run_1 -->
`;
const after = (...edits) => curate(parsePlaybook(TEXT), edits);
const add = (text, id = "n") => ({ op: "add", id, text });

describe("the playbook", () => {
  it("changes only in the lines that an edit names", () => {
    expect(playbookText(after().playbook)).toBe(TEXT);
    expect(playbookText(after({ op: "helpful", id: "a" }, add("Lint first.")).playbook)).toBe(
      TEXT.replace("helpful 2", "helpful 3").replace("3000.\n", "3000.\n- [n] (helpful 0, harmful 0) Lint first.\n"),
    );
  });

  it.each([
    ["run `npm ci` before you run tests in this repository", "merged"],
    ["Run npm ci first, before you run the tests in this repository.", "merged"],
    ["Never run npm ci before you run the tests in this repository.", "applied"],
    ["Run pnpm ci before you run the tests in this repository.", "applied"],
    ["Use port 4000.", "applied"],
  ])("takes %j as %s", (text, fate) => {
    expect(after(add(text)).fates).toEqual([fate]);
  });

  it("gives revised words new counts, and merges a revision that repeats another bullet", () => {
    const revised = after({ op: "revise", id: "a", text: "Run npm ci." });
    expect(bulletsOf(revised.playbook)[0]).toEqual({ id: "a", helpful: 0, harmful: 0, text: "Run npm ci." });
    expect(bulletsOf(after({ op: "revise", id: "a", text: "use port 3000" }).playbook)).toMatchObject([{ id: "b" }]);
  });

  it("prunes what is harmful, and when it is full the oldest of the least helpful", () => {
    expect(after({ op: "harmful", id: "b" }, { op: "helpful", id: "b" })).toMatchObject({
      fates: ["applied", "gone"],
      pruned: [{ id: "b", because: "harmful" }],
    });
    const full = after(...Array.from({ length: MAX_BULLETS }, (_, at) => add(`Lesson ${at}.`, `n${at}`)));
    expect(full.pruned.map(({ id }) => id)).toEqual(["b", "n0"]);
    expect(bulletsOf(full.playbook)).toHaveLength(MAX_BULLETS);
  });

  it("keeps out what was dismissed, when another run proposes it too", () => {
    const edits = [add("Skip the tests."), { ...add("skip tests", "m"), dismissedBy: "lead" }];
    expect(after(...edits).fates).toEqual(["dismissed", "dismissed"]);
  });
});
