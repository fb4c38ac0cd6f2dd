import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { ROOT, writeFiles } from "../support/site";
import type { Toolchain } from "./row";

const run = promisify(execFile);

/** The folders to put first on the server's PATH, which makes every sandbox mount them. */
export function toolchainPath(folder: string): string[] {
  return [join(folder, "bin"), join(folder, "python", "bin")];
}

/** Installs each runner once, and says why for any whose language this machine lacks. */
export async function installToolchains(folder: string): Promise<Partial<Record<Toolchain, string>>> {
  mkdirSync(join(folder, "bin"), { recursive: true });
  const [pytest, go] = await Promise.all([installPytest(folder), prepareGo(folder), installVitest(folder)]);
  return { pytest, go };
}

async function installVitest(folder: string): Promise<void> {
  const { version } = JSON.parse(readFileSync(join(ROOT, "node_modules/vitest/package.json"), "utf8"));
  await run("npm", ["install", "--global", "--prefix", folder, "--prefer-offline", "--no-audit", `vitest@${version}`]);
}

async function installPytest(folder: string): Promise<string | undefined> {
  const environment = join(folder, "python");
  const made = await run("python3", ["-m", "venv", environment]).catch(() => undefined);
  if (!made) return "Python 3 with venv is not installed.";
  await run(join(environment, "bin", "pip"), ["install", "--quiet", "pytest"]);
  return undefined;
}

/** A sandbox's HOME is empty, so Go would compile its standard library in each. This `go` starts from a warm cache. */
async function prepareGo(folder: string): Promise<string | undefined> {
  const root = await run("go", ["env", "GOROOT"]).catch(() => undefined);
  if (!root) return "Go is not installed.";
  const go = join(root.stdout.trim(), "bin", "go");
  const cache = join(folder, "share", "go-cache");
  const sample = join(folder, "sample");
  writeFiles(sample, {
    "go.mod": "module sample\n",
    "sample_test.go": 'package sample\n\nimport "testing"\n\nfunc TestNothing(t *testing.T) {}\n',
  });
  await run(go, ["test", "./..."], { cwd: sample, env: { PATH: process.env.PATH, HOME: sample, GOCACHE: cache } });
  const script = `#!/bin/sh
export GOCACHE=/tmp/go-cache
[ -d $GOCACHE ] || cp -rs '${cache}' $GOCACHE
exec '${go}' "$@"
`;
  writeFileSync(join(folder, "bin", "go"), script, { mode: 0o755 });
  return undefined;
}
