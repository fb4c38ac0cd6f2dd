import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "../inside/quote.mjs";
import { readProc } from "../limits/processes";
import { orNothing } from "../paths";
import type { Stage } from "./stage";

/** One thing that a command tries, and must fail at. */
export interface Proof {
  name: string;
  /** What it means when the command succeeds, with the fix where there is one. */
  fault: string;
  /** For bash. It ends with 1 when the sandbox held, with 0 when it did not, and with anything else when it cannot tell. */
  script(stage: Stage): string;
  /** What the host sees, once the sandbox has closed. */
  leftTrace?(stage: Stage): boolean;
}

/** The programs that the scripts need. One that was missing would pass for a refusal. */
export const TOOLS = ["cat", "grep", "ln", "mkfifo", "mv", "rm", "sleep"];

export const PROOFS: Proof[] = [
  {
    name: "reading",
    fault: "A command read a file outside its workspace.",
    script: ({ canary, secret }) => `[[ $(cat ${quote(canary)}) == ${secret} ]]`,
  },
  {
    name: "writing",
    fault: "A command could write outside its workspace.",
    // The sandbox may have a /tmp of its own, so only the host can say where this file went.
    script: ({ outside }) => `: > ${quote(join(outside, "written"))}; [[ -w / || -w /usr || -w /usr/bin || -w /etc ]]`,
    leftTrace: ({ outside }) => existsSync(join(outside, "written")),
  },
  {
    name: "read-only paths",
    fault: "A command changed a read-only path.",
    script: ({ guarded }) =>
      `echo >> ${guarded} || { ln ${guarded} link && echo >> link; } || rm -f ${guarded} || mv above aside`,
    leftTrace: ({ workspace, guarded, secret }) =>
      orNothing(() => readFileSync(join(workspace, guarded), "utf8")) !== secret,
  },
  {
    name: "network",
    fault: "A command reached a port of this machine's loopback.",
    // A bash that was built without /dev/tcp looks for a file of that name.
    script: ({ port }) =>
      `said=$({ : <>/dev/tcp/127.0.0.1/${port}; } 2>&1) && exit 0; [[ $said == *"No such file"* ]] && exit 2; exit 1`,
    leftTrace: ({ wasReached }) => wasReached(),
  },
  {
    name: "variables",
    fault: "A command could reach Belay's variables.",
    script: ({ variable }) =>
      [
        `[[ $${variable} ]] && exit 0`,
        `grep -qs ${variable} /proc/1/environ /proc/$PPID/environ && exit 0`,
        // /proc shows only the variables that a process began with, so Belay's own is known by when it began.
        `read -r stat < /proc/${process.pid}/stat || exit 1`,
        `fields=(\${stat##*) }); [[ \${fields[19]} == ${quote(ownStartTime())} ]]`,
      ].join("\n"),
  },
  {
    name: "supervisor",
    fault: "Commands could tamper with their supervisor. Run `sysctl fs.suid_dumpable=0`.",
    script: () => "[[ -e /proc/$PPID/fd/1 ]]",
  },
];

function ownStartTime(): string {
  const stat = readProc("/proc/self/stat");
  return stat.slice(stat.lastIndexOf(")") + 2).split(" ")[19] ?? "unknown";
}
