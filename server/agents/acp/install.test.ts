import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readSettings } from "@/server/machine/settings";
import { findPreset, installPreset } from "./install";
import { presetStandings } from "./standing";

const BUNDLE = "node_modules/@google/gemini-cli/bundle";
const DELIVERS = `mkdir -p ${BUNDLE}; touch ${BUNDLE}/gemini.js`;

/** A machine whose npm is a script. e2e/real-agents.test.ts installs with the real one. */
function machine() {
  const folder = mkdtempSync(join(tmpdir(), "belay-presets-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, "bin"));
  const settings = readSettings({ BELAY_HOME: join(folder, "home"), PATH: `${folder}/bin:/usr/bin:/bin` });
  const npmDoes = (script) =>
    writeFileSync(join(folder, "bin/npm"), `#!/bin/sh\necho run >> ${folder}/runs\n${script}\n`, { mode: 0o755 });
  return { settings, npmDoes, runs: () => readFileSync(join(folder, "runs"), "utf8") };
}

test("installs once for runs that start together", async () => {
  const { settings, npmDoes, runs } = machine();
  npmDoes(DELIVERS);
  const folders = await Promise.all([1, 2, 3].map(() => installPreset("gemini", settings)));
  expect(new Set(folders)).toEqual(new Set([findPreset("gemini", settings)]));
  expect(runs()).toBe("run\n");
  expect(presetStandings(settings).find(({ name }) => name === "gemini")).toMatchObject({
    installed: true,
    lacks: [expect.stringContaining("Set GEMINI_API_KEY")],
  });
});

test("keeps nothing of an install that was cut short", async () => {
  const { settings, npmDoes } = machine();
  npmDoes(`${DELIVERS}; kill -9 $$`);
  await expect(installPreset("gemini", settings)).rejects.toThrow("could not be installed");
  expect(readdirSync(join(settings.home, "agents"))).toEqual(["gemini.lock"]);

  npmDoes(DELIVERS);
  const folder = await installPreset("gemini", settings);
  rmSync(folder, { recursive: true });
  mkdirSync(`${folder}.part/half`, { recursive: true });
  expect(findPreset("gemini", settings)).toBeUndefined();
  expect(existsSync(join(await installPreset("gemini", settings), "half"))).toBe(false);
});

test.each([
  ["echo 'npm error 403 https://me:secret@registry.invalid/x'; exit 1", "(403 https://registry.invalid/x)"],
  ["true", "npm gave no @google/gemini-cli"],
])("says why npm did not deliver: %s", async (script, cause) => {
  const { settings, npmDoes } = machine();
  npmDoes(script);
  await expect(installPreset("gemini", settings)).rejects.toThrow(cause);
});
