import { spawn } from "node:child_process";
import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { onTestFinished } from "vitest";
import { BELAY, until } from "./site";

export const KEYS = { enter: "\r", down: "\u001b[B" };

/** Runs `belay` on a pseudo-terminal, which util-linux's `script` provides. */
export function inTerminal(site, ...args) {
  const child = spawn("script", ["-qefc", `stty cols 200 rows 50; exec "$BELAY" ${args.join(" ")}`, "/dev/null"], {
    cwd: site.folder,
    env: { ...site.env, BELAY, SHELL: "/bin/sh", TERM: "xterm" },
  });
  onTestFinished(() => void child.kill());
  let unread = "";
  child.stdout.setEncoding("utf8").on("data", (text) => (unread += text));
  return {
    ended: once(child, "close").then(([code]) => code),
    /** Types once the pattern has been printed, and gives what was printed since the last answer. */
    async answer(pattern, keys) {
      const shown = await until(() => {
        const text = stripVTControlCharacters(unread);
        if (!pattern.test(text) && child.exitCode !== null) throw new Error(`It ended before ${pattern}:\n${text}`);
        return pattern.test(text) && text;
      }, `the terminal to show ${pattern}`);
      unread = "";
      child.stdin.write(keys);
      return shown;
    },
  };
}
