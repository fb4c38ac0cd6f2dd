import { readdirSync } from "node:fs";
import { join } from "node:path";
import { BelayError } from "@/server/base/errors";
import { buildIfStale, type BuildStep, explainBuildFailure, isCheckout, isCurrent } from "./build-step.mjs";
import { withLock } from "./lock.mjs";
import { packageRoot } from "./package-root";
import { reportProgress } from "./progress.mjs";
import { runTethered } from "./tether.mjs";

/** The import rules keep the pages to these folders. */
const PURE_FOLDERS = ["base", "contract", "policy", "run", "receipt", "workflow"].map((folder) => `server/${folder}`);

/** Runs `next build`, unless nothing that the pages are made from has changed. */
export async function ensureDashboardBuilt(root: string = packageRoot()): Promise<void> {
  const configs = readdirSync(root).filter((file) => /^(next|postcss)\.config\./.test(file));
  const step: BuildStep = {
    name: "dashboard",
    inputs: ["app", "components", "public", ...PURE_FOLDERS, ...configs, "package-lock.json"],
    outputs: [".next/BUILD_ID"],
    build,
  };
  if (!isCheckout(root) || isCurrent(root, step)) return;
  try {
    await withLock(
      join(root, "dist", "set-up", "dashboard.lock"),
      () => buildIfStale(root, step),
      () => reportProgress("Waiting for another process to build the dashboard..."),
    );
  } catch (error) {
    throw new BelayError("setup", explainBuildFailure(root, error), { cause: error });
  }
}

async function build(root: string): Promise<void> {
  reportProgress("Building the dashboard...");
  const { ok, output } = await runTethered(process.execPath, [join(root, "node_modules/next/dist/bin/next"), "build"], {
    cwd: root,
    env: { ...process.env, NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" },
  });
  if (ok) return;
  process.stderr.write(output);
  throw new Error("The dashboard did not build. Fix the error above and try again.");
}
