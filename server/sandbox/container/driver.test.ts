// No test here runs a container. The runtime is a stand-in, and the only program on PATH.
import { expect, test } from "vitest";
import { readSettings } from "@/server/machine/settings";
import { FULL } from "@/server/machine/testing/full";
import { supervisorFolder } from "../driver";
import { quote } from "../inside/quote.mjs";
import { selectSandbox } from "../select";
import { tempFolder, writeTree } from "../testing/fixtures";
import { PIPES, WORKSPACE } from "../view";
import { IMAGE_PROGRAMS, LAUNCHER } from "./arguments";

function selectWith(kind, { inspected = '[{"Id":"abc"}]', run = "exit 1" }) {
  const script = `#!/bin/sh\nPATH=/usr/bin:/bin\ncase $1 in image) echo '${inspected}' ;; run) ${run} ;; esac\n`;
  const PATH = writeTree(tempFolder(), { [kind]: script });
  return selectSandbox(readSettings({ PATH, BELAY_SANDBOX: kind, BELAY_SANDBOX_IMAGE: "any" }));
}

/** Starts the supervisor on this machine, with the container's paths turned into this machine's. */
const confineNothing = () => String.raw`
  workspace=$(printf '%s\n' "$@" | sed -n 's|.*"source=\(.*\)","target=${WORKSPACE}".*|\1|p')
  sed -u -e "s|\"${WORKSPACE}\"|\"$workspace\"|; s|${PIPES}|${tempFolder()}|; s|\"user\":{[^}]*},||" \
    -e "s|${LAUNCHER}|/bin/bash|; s|${IMAGE_PROGRAMS.bash}|/bin/bash|" |
    ${quote(process.execPath)} ${quote(supervisorFolder())}/supervisor.mjs --stdio`;

test.each(FULL ? ["podman", "docker"] : ["podman"])("a %s that confines nothing is refused", async (kind) => {
  await expect(selectWith(kind, { run: confineNothing() })).rejects.toMatchObject({
    kind: "setup",
    message: expect.stringMatching(`${kind} failed its self-test.*read a file.*write outside.*read-only.*loopback`),
  });
});

test.each([
  [{ run: "echo no engine >&2; exit 125" }, /podman failed \(.*no engine.*needs bash/],
  [{ inspected: "[]" }, "podman pull any"],
  [{ inspected: '[{"Id":"abc","Config":{"Volumes":{"/data":{}}}}]' }, "has the volume /data"],
])("a runtime that gives %j is refused with the fix", async (standIn, fix) => {
  await expect(selectWith("podman", standIn)).rejects.toThrow(fix);
});
