import { checkEnvironment } from "@/server/sandbox/environment";
import { guardedPaths } from "@/server/sandbox/read-only";
import { shell } from "../../../support/scripts";
import { keyed, many, padded, page, quick, refused, row, seenBy, served, slow, x } from "../../row";
import { inFolder } from "../../scratch";

const BREACH = "The command that is most to blame is ended";

export const SANDBOX_ROWS = page("sandbox", "Sandbox", [
  row(
    "A sandbox's memory, or ¾ of the machine's if that is less (`BELAY_SANDBOX_MEMORY`)",
    "sandbox/limits/ceilings#DEFAULT_LIMITS.memory",
    "bytes",
    BREACH,
    seenBy("e2e/limits.test.ts", "tells the agent which limit it passed"),
  ),
  row(
    "Its disk (`BELAY_SANDBOX_DISK`)",
    "sandbox/limits/ceilings#DEFAULT_LIMITS.disk",
    "bytes",
    BREACH,
    seenBy("e2e/limits.test.ts", "tells the agent which limit it passed"),
  ),
  row(
    "Its processes and threads (`BELAY_SANDBOX_PROCESSES`)",
    "sandbox/limits/ceilings#DEFAULT_LIMITS.processes",
    "",
    BREACH,
    seenBy("server/sandbox/limits/limits.test.ts", "ends a background job with too many processes"),
  ),
  refused(
    "A script, which has no NUL byte",
    "sandbox/inside/frames.mjs#MAX_SCRIPT_BYTES",
    "bytes",
    served(async (n, { run }) => {
      const { last } = await run([shell(padded("echo ran #", n))]);
      return { ok: last.output.includes("ran\n") || last.output.endsWith("ran"), output: last.output.slice(0, 200) };
    }),
  ),
  refused(
    "`workspace.env`",
    "sandbox/environment#MAX_ENV_BYTES",
    "bytes",
    quick((n) => checkEnvironment({ A: x(n - 2) })),
  ),
  refused(
    "Read-only paths, with the folders above them",
    "sandbox/read-only#MAX_READ_ONLY_MOUNTS",
    "",
    slow((n) =>
      inFolder(
        keyed(n, (each) => [`n${each}`, ""]),
        (folder) => guardedPaths(folder, many(n)),
      ),
    ),
  ),
]);
