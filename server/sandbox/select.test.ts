import { expect, test } from "vitest";
import { readSettings } from "@/server/machine/settings";
import { selectSandbox } from "./select";
import { openSession, tempFolder } from "./testing/fixtures";
import { pathWithBlockedBubblewrap } from "./testing/no-sandbox";

test("uses bubblewrap where it starts, even when it need not", async () => {
  const sandbox = await selectSandbox(readSettings({ ...process.env, BELAY_ALLOW_UNSANDBOXED: "1" }));
  expect(sandbox.facts).toEqual({ driver: "bubblewrap", isolated: true });
});

test.each([
  ["setting up uid map: Permission denied", "apparmor_parser"],
  ["loopback: Failed RTM_NEWADDR: Operation not permitted", "apparmor_parser"],
  ["Failed to make / slave: Permission denied", "apparmor=unconfined"],
  ["Can't mount proc on /newroot/proc: Operation not permitted", "systempaths=unconfined"],
  ["No permissions to create new namespace", "seccomp=unconfined"],
  ["The --size option is not permitted in setuid mode", "Install a build that is not"],
  ["something\nnew", "something new"],
])("refuses in one line with the fix for %j", async (error, fix) => {
  const settings = readSettings({ PATH: pathWithBlockedBubblewrap(tempFolder(), error) });
  const message = expect.stringMatching(new RegExp(`^No sandbox.*${fix}.*BELAY_ALLOW_UNSANDBOXED=1\\.$`));
  await expect(selectSandbox(settings)).rejects.toMatchObject({ kind: "setup", message });
});

test("says that it isolates nothing when the operator allows that", async () => {
  const settings = readSettings({ PATH: pathWithBlockedBubblewrap(tempFolder()), BELAY_ALLOW_UNSANDBOXED: "1" });
  expect((await selectSandbox(settings)).facts).toEqual({ driver: "none", isolated: false });
});

test.each([{ "A=B": "c" }, { A: "b\0c" }, { A: "b".repeat(200_000) }])(
  "refuses an impossible variable",
  async (env) => {
    await expect(openSession({ env })).rejects.toMatchObject({ kind: "bad_input" });
  },
);
