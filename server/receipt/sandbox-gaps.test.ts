import { expect, test } from "vitest";
import { after, createdRun, SANDBOX, startedRun } from "@/server/run/testing/runs";
import { risksOf } from "./risks";

test("what a sandbox did not enforce is a risk, once, even after a stricter one took over", () => {
  const gap = "The sandbox did not limit the disk.";
  const weaker = { type: "workspace.prepared", sandbox: { driver: "podman", isolated: true, gaps: [gap] } };
  const run = after(createdRun(), [weaker, weaker, { type: "workspace.prepared", sandbox: SANDBOX }]);
  expect(risksOf(run, [])).toEqual([...risksOf(startedRun(), []), gap]);
});
