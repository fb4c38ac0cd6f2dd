import { join } from "node:path";
import { runTethered } from "../server/machine/tether.mjs";
import { ROOT } from "./set-up/set-up.mjs";

/**
 * Runs a program of a dependency, with its output shown. It ends if this process does.
 * @param {string} name
 * @param {string[]} args
 * @param {Record<string, string>} [env]
 * @param {"inherit" | number} [output] Or the descriptor of a file for it.
 * @returns {Promise<boolean>} Whether it succeeded.
 */
export async function runTool(name, args, env = {}, output = "inherit") {
  const { ok } = await runTethered(join(ROOT, "node_modules", ".bin", name), args, {
    cwd: ROOT,
    env: { ...process.env, ...env },
    output,
    // As Ctrl-C, which lets a test runner stop its servers and browsers.
    signal: "INT",
  });
  return ok;
}
