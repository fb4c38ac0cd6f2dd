import { expect, test } from "vitest";
import { readSettings } from "@/server/machine/settings";
import { vaultOver } from "./vault";

test("leaves a variable that is a mere word in ordinary text, until a run uses it as a secret", async () => {
  const env = {
    ANTHROPIC_API_KEY: "test",
    OPENAI_API_KEY: "sk-no-key-required",
    GEMINI_API_KEY: "sk-1234",
    BELAY_SECRET_PIN: "123456",
    BELAY_SECRET_DB: "postgres",
    BELAY_SECRET_OWN: "hunter2",
  };
  const vault = await vaultOver(readSettings(env), { given: new Map(), stored: async () => [], isOperators: true });
  const ordinary = "The latest test of postgres 1234567 says sk-no-key-required.";
  expect(vault.redact(`${ordinary} hunter2 sk-1234`)).toBe(`${ordinary} [secret] [secret]`);
  await vault.reveal("DB", null);
  expect(vault.redact("postgres")).toBe("[secret]");
});
