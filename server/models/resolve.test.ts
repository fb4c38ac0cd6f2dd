import { expect, test } from "vitest";
import { readSettings } from "@/server/machine/settings";
import { openModel } from "./open";
import { configuredProviders } from "./providers";
import { resolveModel } from "./resolve";
import { memoryBlobs, serve } from "./testing/harness";

function resolve(id: string, env: Record<string, string>) {
  return resolveModel({ id, directory: undefined, settings: readSettings(env), blobs: memoryBlobs() });
}

test("tells whether a model is priced, with no request", async () => {
  const server = await serve([]);
  const env = { ...server.env, BELAY_PRICES: '{"compatible/a/b": {"input": 1, "output": 2}}' };
  const priced = {
    "anthropic/claude-sonnet-4-5": true,
    "google/models/gemini-2.5-pro": true,
    "openai/unheard-of": false,
    "compatible/a/b": true,
    "compatible/gpt-5": false,
  };
  for (const [id, expected] of Object.entries(priced)) {
    expect(await resolve(id, env)).toMatchObject({ id, scripted: false, priced: expected });
  }
  expect(await resolve("anthropic/claude-sonnet-4-5", env)).toMatchObject({ window: 200_000 });
  expect(server.requests).toEqual([]);
});

test.each([
  ["gpt-5", {}, "no known provider"],
  ["", {}, "no known provider"],
  ["constructor/x", {}, "no known provider"],
  ["anthropic/", {}, "anthropic/MODEL"],
  ["openai/a\nb", {}, "not a model's name"],
  [`openai/${"a".repeat(300)}`, {}, "256 characters"],
  ["google/../files", {}, "not a model's name"],
  ["google/m?x=", {}, "not a model's name"],
  ["anthropic/m", { ANTHROPIC_API_KEY: " " }, "Set ANTHROPIC_API_KEY"],
  ["openai/m", { OPENAI_API_KEY: "" }, "Set OPENAI_API_KEY"],
  ["google/m", { GEMINI_API_KEY: "" }, "Set GEMINI_API_KEY"],
  ["openai/m", { OPENAI_API_KEY: "hunter2\nx" }, "Copy the key again"],
  ["compatible/m", { BELAY_COMPATIBLE_BASE_URL: "" }, "Set BELAY_COMPATIBLE_BASE_URL"],
  ["compatible/m", { BELAY_COMPATIBLE_BASE_URL: "localhost:1/v1" }, "starts with http://"],
  ["openai/m", { OPENAI_BASE_URL: "hunter2" }, "OPENAI_BASE_URL is not a URL"],
  ["openai/m", { OPENAI_BASE_URL: "http://me:hunter2@127.0.0.1/v1" }, "a key goes in OPENAI_API_KEY"],
  ["openai/m", { BELAY_MODEL_IDLE_SECONDS: "5m" }, "BELAY_MODEL_IDLE_SECONDS"],
  ["openai/m", { BELAY_MODEL_IDLE_SECONDS: "0" }, "BELAY_MODEL_IDLE_SECONDS"],
  ["openai/m", { BELAY_PRICES: "{" }, "BELAY_PRICES is not JSON"],
  ["openai/m", { BELAY_PRICES: "[]" }, "BELAY_PRICES is not an object"],
  ["openai/m", { BELAY_PRICES: '{"m": {"input": 1, "output": 1}}' }, 'entry for "m"'],
  ["openai/m", { BELAY_PRICES: '{"openai/m": {"input": -1, "output": 1}}' }, 'entry for "openai/m"'],
])("refuses %j with %j in one line", async (id, env, cause) => {
  const server = await serve([]);
  const error = await resolve(id, { ...server.env, ...env }).catch((thrown) => thrown);
  expect(error).toMatchObject({ name: "BelayError", kind: "bad_input", message: expect.stringContaining(cause) });
  expect(error.message).not.toMatch(/\n|hunter2/);
});

test("a worker without the key cannot open the model", async () => {
  const { env } = await serve([]);
  const facts = await resolve("openai/gpt-5", env);
  const opened = openModel(facts, { settings: readSettings({ ...env, OPENAI_API_KEY: "" }), blobs: memoryBlobs() });
  await expect(opened).rejects.toMatchObject({ kind: "bad_input", message: expect.stringContaining("OPENAI_API_KEY") });
});

test("lists the providers that have what they need", async () => {
  const { env } = await serve([]);
  expect(configuredProviders(readSettings(env))).toEqual(["anthropic", "openai", "google", "compatible"]);
  const partial = { OPENAI_API_KEY: " ", GEMINI_API_KEY: "k", BELAY_COMPATIBLE_API_KEY: "k" };
  expect(configuredProviders(readSettings(partial))).toEqual(["google"]);
});
