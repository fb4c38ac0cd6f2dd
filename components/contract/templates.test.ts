import { expect, it } from "vitest";
import { parseContract } from "@/server/contract/parse";
import { carryOver, TEMPLATES } from "./templates";

it.each(TEMPLATES)("the template $title is valid, and keeps the chosen repository and agent", ({ text }) => {
  const earlier = "objective: A.\nworkspace: { source: /mine }\nagent: { model: openai/gpt-5 }\n";
  const parsed = parseContract(carryOver(earlier, text));
  expect(parsed).toMatchObject({ ok: true, warnings: [], contract: { agent: { model: "openai/gpt-5" } } });
  expect(parsed.contract.workspace.source).toBe(text.includes("source:") ? "/mine" : undefined);
});
