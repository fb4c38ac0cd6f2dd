import { chmodSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { expect, onTestFinished, test, vi } from "vitest";
import { findProgram } from "@/server/machine/programs";
import { readSettings } from "@/server/machine/settings";
import { bubblewrapDriver } from "../bubblewrap/driver";
import { selectSandbox } from "../select";
import { tempFolder, unproven, writeTree } from "../testing/fixtures";
import { unsandboxedDriver } from "../unsandboxed";
import { SELF_TEST_COVERS, selfTest } from "./self-test";

const settings = readSettings({ PATH: process.env.PATH });
const bwrap = findProgram("bubblewrap", settings) ?? "bwrap";
const sound = unproven(bubblewrapDriver(bwrap, settings));
const failuresOf = async (sandbox, more = []) => (await selfTest(sandbox, more)).map(({ name }) => name);

/** The self-test's files then lie in a folder that holds nothing else, and that any user may enter. */
function ownTempFolder() {
  const folder = tempFolder();
  chmodSync(folder, 0o755);
  vi.stubEnv("TMPDIR", folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  return folder;
}

test("bubblewrap passes, and the self-test leaves nothing behind", async () => {
  ownTempFolder();
  expect(await failuresOf(sound)).toEqual([]);
  expect(readdirSync(tmpdir())).toEqual([]);
  expect(Object.keys(process.env).filter((name) => name.startsWith("BELAY_SELF_TEST"))).toEqual([]);
});

test("no sandbox fails every part", async () => {
  expect(await failuresOf(unproven(unsandboxedDriver(settings)))).toEqual(SELF_TEST_COVERS);
});

test.each([
  ["--share-net", "A command reached a port of this machine's loopback."],
  ["--ro-bind TEMP TEMP", "A command read a file outside its workspace."],
  ["--bind TEMP TEMP", "A command read a file outside its workspace. A command could write outside its workspace."],
])("a bubblewrap that adds %s is refused", async (extra, fault) => {
  const bin = tempFolder();
  const added = extra.replaceAll("TEMP", ownTempFolder());
  const script = `#!/bin/sh\n[ "$1" = --args ] || exec ${bwrap} "$@"\nfd=$2; shift 2\nexec ${bwrap} --args $fd ${added} "$@"\n`;
  const PATH = `${writeTree(bin, { bwrap: script })}:${process.env.PATH}`;
  await expect(selectSandbox(readSettings({ PATH }))).rejects.toMatchObject({
    kind: "setup",
    message: expect.stringContaining(`bubblewrap failed its self-test. ${fault} To run`),
  });
});

const ownVariables = () =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => name.startsWith("BELAY_SELF")));

test.each([
  ["read-only paths", (options) => sound.open({ ...options, readOnly: [] })],
  ["variables", (options) => sound.open({ ...options, env: ownVariables() })],
  [
    "processes",
    async (options) => {
      const session = await sound.open(options);
      onTestFinished(() => session.close());
      return { spawn: (command) => session.spawn(command), close: async () => {} };
    },
  ],
])("a sandbox that neglects %s fails that part alone", async (part, open) => {
  expect(await failuresOf({ ...sound, open })).toEqual([part]);
});

test("what cannot be tried does not pass", async () => {
  expect(await selfTest(sound, [{ name: "more", fault: "", script: () => "no-such-program" }])).toEqual([
    { name: "more", fault: "Its hold on more could not be tested." },
  ]);
  const open = (options) => sound.open({ ...options, env: { PATH: "/nowhere" } });
  await expect(selfTest({ ...sound, open })).rejects.toThrow("cat: not found");
});
