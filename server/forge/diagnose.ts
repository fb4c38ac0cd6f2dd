import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { BelayError } from "@/server/base/errors";
import { ensureHomeFolder } from "@/server/machine/home";
import type { Settings } from "@/server/machine/settings";
import { removeFolder } from "@/server/workspace/folders";
import { GitError, gitLine } from "@/server/workspace/git/command";
import { openObjects } from "@/server/workspace/git/objects";
import { ANYWHERE } from "@/server/workspace/roots";
import { withRemoteGit } from "@/server/workspace/transport/transport";
import { connectionRow, type ForgeStore } from "./connections";
import { ForgeError } from "./errors";
import type { Forge } from "./forge";
import { openForge } from "./open";

export interface Finding {
  status: "ok" | "warning" | "failed";
  text: string;
}

/** Tries what a connection is used for, and changes nothing on the forge. It stops at the first failure. */
export async function diagnose(store: ForgeStore, name?: string): Promise<{ ok: boolean; findings: Finding[] }> {
  const row = await connectionRow(store, name);
  const findings: Finding[] = [];
  const note = (status: Finding["status"], text: string): void => void findings.push({ status, text });
  try {
    const { forge } = await openForge(store, row.id);
    const login = await forge.self();
    note("ok", `The token is that of ${login}.`);
    const { defaultBranch, mayPush, mayAdminister } = await forge.repository();
    await store.database.prisma.forgeConnection.updateMany({ where: { id: row.id }, data: { login, defaultBranch } });
    if (await hasBranch(store.settings, forge, defaultBranch)) note("ok", `Git can fetch ${defaultBranch}.`);
    else note("warning", `${row.repository} has no branch ${defaultBranch} yet. Push a first commit.`);
    if (mayPush) note("ok", `${login} may write to ${row.repository}.`);
    else
      note("failed", `${login} may not write to ${row.repository}, so nothing can be delivered. Give it that right.`);
    if (row.kind === "gitea" && !mayAdminister) {
      const problem =
        "Gitea tells only a repository's administrators who may write to it, so comments will start nothing.";
      note("warning", `${problem} Make ${login} one.`);
    }
    if (!row.webhookUrl)
      note("warning", "Belay has registered no webhook. Unless one was added by hand, no event arrives.");
  } catch (error) {
    if (error instanceof GitError) note("failed", `Git cannot fetch ${row.repository} (${error.reason}).`);
    else if (error instanceof ForgeError || error instanceof BelayError) note("failed", error.message);
    else throw error;
  }
  return { ok: findings.every(({ status }) => status !== "failed"), findings };
}

async function hasBranch(settings: Settings, forge: Forge, branch: string): Promise<boolean> {
  const { url, login } = forge.remote();
  const scratch = await mkdtemp(join(ensureHomeFolder(settings, "scratch"), "forge-"));
  try {
    const remote = {
      url,
      gitDir: openObjects(scratch, "sha1").gitDir,
      access: { way: settings, roots: ANYWHERE, login },
    };
    return (
      (await withRemoteGit(remote, (git) => gitLine(git, ["ls-remote", "--", url, `refs/heads/${branch}`]))) !== ""
    );
  } finally {
    await removeFolder(scratch);
  }
}
