import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { serve } from "@/server/outbound/testing/serve";
import { capture, repository, sh, temporaryFolder } from "../testing/fixtures";
import { git, gitLine } from "./command";
import { repositoryAt } from "./user-repository";

afterEach(() => void vi.unstubAllEnvs());

test("turns off the hooks that a config file defines", async () => {
  const source = repository({ a: "" });
  sh(source, "git config hook.a=b.event reference-transaction; git config hook.a=b.command 'touch ran; false'");
  const { context } = await repositoryAt(source);
  await git(context, ["update-ref", "refs/heads/other", "HEAD"]);
  expect(sh(source, "ls")).toBe("a");
  // A git before 2.54 would not have run it anyway.
  expect(await gitLine(context, ["config", "hook.a=b.enabled"])).toBe("false");
});

test("reaches no host with a git that ignores settings in the environment", async () => {
  const { port } = await serve((_request, response) => response.end());
  const folder = temporaryFolder();
  const script = `#!/bin/sh\nunset GIT_CONFIG_COUNT\nexec '${sh(folder, "command -v git")}' "$@"\n`;
  writeFileSync(join(folder, "git"), script, { mode: 0o755 });
  vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
  await expect(capture(`https://127.0.0.1:${port}/r.git`)).rejects.toThrow("git 2.31 or later");
});
