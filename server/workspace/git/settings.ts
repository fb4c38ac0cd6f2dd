import { BelayError } from "@/server/base/errors";
import { askGit, GitError, type GitContext } from "./command";

export type GitSetting = [name: string, value: string];

/** In the environment, because every user of the machine can read a command line. */
export function withSettings(context: GitContext, settings: GitSetting[]): GitContext {
  const env = { ...context.env };
  let count = Number(env.GIT_CONFIG_COUNT) || 0;
  for (const [name, value] of settings) {
    env[`GIT_CONFIG_KEY_${count}`] = name;
    env[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  return { ...context, env: { ...env, GIT_CONFIG_COUNT: String(count) } };
}

/** Git 2.30 ignores `withSettings` without a word, and would then go around Belay's proxy. */
export async function requireSettings(context: GitContext): Promise<void> {
  if (await askGit(withSettings(context, [["belay.probe", "read"]]), ["config", "belay.probe"])) return;
  throw new BelayError("setup", "Reaching a repository over https takes git 2.31 or later. Install that.");
}

/** Since git 2.54 a config file can define hooks, and `core.hooksPath` does not stop those. */
export async function withoutConfiguredHooks(context: GitContext): Promise<GitContext> {
  const listing = await askGit(context, ["config", "-z", "--name-only", "--get-regexp", "^hook\\..*\\.event$"]);
  if (!listing) return context;
  if (listing.includes("\ufffd"))
    throw new GitError("config", "a hook's name is not UTF-8, so it cannot be turned off");
  const names = listing.split("\0").filter(Boolean);
  return withSettings(
    context,
    names.map((name) => [name.replace(/event$/, "enabled"), "false"]),
  );
}
