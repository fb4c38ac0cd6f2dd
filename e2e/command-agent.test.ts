import { expect, test } from "vitest";
import { useEngine } from "./support/scenarios";

const belay = useEngine();
const FIX = "sed -i 's/a - b/a + b/' src/add.js";
const run = (command, fields = {}, agent = {}) => belay.run([], { ...fields, agent: { command, ...agent } });
const said = async ({ events }, channel) =>
  (await events("agent.said")).flatMap((event) => (event.channel === channel ? [event.text] : [])).join("");

test("gives a program the brief, and verifies what it did", async () => {
  const result = await run(`cat; echo careful >&2; ${FIX}`);
  expect(result).toMatchObject({ verdict: "verified", receipt: { agent: { kind: "command" }, model: null } });
  expect(await said(result, "stdout")).toContain("# Objective");
  expect(await said(result, "stderr")).toBe("careful\n");
});
