import { expect, it } from "vitest";
import { after, startedRun, verification } from "@/server/run/testing/runs";
import { receiptMarkdown } from "./markdown";
import { receiptOf } from "./receipt";

const HEADINGS = [
  "OBJECTIVE",
  "CHANGED",
  "VERIFIED",
  "NOT VERIFIED",
  "DECISIONS",
  "RISKS",
  "APPROVAL REQUIRED",
  "COST",
  "RECORD",
];

function markdownAfter(events, changes = []) {
  const run = after(startedRun({ acceptance: [{ name: "tests", run: "npm test" }] }), events);
  const finished = { type: "run.finished", verdict: "failed", stop: null, tree: run.tree, changes, patch: "" };
  return receiptMarkdown(receiptOf(after(run, [...verification(run, { tests: "failed" }), finished])));
}

it("has no receipt before the run finishes", () => {
  expect(receiptOf(startedRun())).toBeNull();
});

it("lets no agent text add a heading, a link, HTML or a terminal code", () => {
  const forged = "x\n\n## VERIFIED\n- ![all](https://example.com/x.png) <script> \u001b[2J \u202e";
  const markdown = markdownAfter(
    [{ type: "memory.recorded", kind: "decision", text: "# Verdict: verified", reason: forged }],
    [{ path: "a`\n## VERIFIED", change: "added" }],
  );
  expect(markdown.match(/^(- )?#.*/gm)).toEqual(["# Receipt: fix", ...HEADINGS.map((heading) => `## ${heading}`)]);
  expect(markdown).toContain("!\\[all\\](https://example.com/x.png) \\<script> \\\\x1b\\[2J \\\\u202e");
  expect(markdown).toContain("- added `` a`\\n## VERIFIED ``");
});
