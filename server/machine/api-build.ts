import { join } from "node:path";
import { BelayError } from "@/server/base/errors";
import { buildIfStale, type BuildStep, explainBuildFailure, isCheckout, isCurrent } from "./build-step.mjs";
import { withLock } from "./lock.mjs";
import { packageRoot } from "./package-root";
import { reportProgress } from "./progress.mjs";
import { runTethered } from "./tether.mjs";

export const RESULT_SCHEMAS = "dist/api/results.json";

const STEP: BuildStep = {
  name: "api",
  inputs: ["server", "scripts/api", "package-lock.json", "tsconfig.json"],
  outputs: [RESULT_SCHEMAS, "dist/client/index.js"],
  async build(root) {
    reportProgress("Building the API's schemas and client...");
    const script = join(root, "scripts/build-api.mjs");
    const { ok, output } = await runTethered(process.execPath, [script], { cwd: root, env: process.env });
    if (ok) return;
    process.stderr.write(output);
    throw new Error('The API\'s schemas did not build. Run "npm run build" to see why.');
  },
};

/** It needs the compiler, so a start does not wait for it: only `npm run build` and the OpenAPI document do. */
export async function ensureApiBuilt(root: string = packageRoot()): Promise<void> {
  if (!isCheckout(root) || isCurrent(root, STEP)) return;
  try {
    await withLock(
      join(root, "dist", "set-up", "api.lock"),
      () => buildIfStale(root, STEP),
      () => reportProgress("Waiting for another process to build the API's schemas..."),
    );
  } catch (error) {
    throw new BelayError("setup", explainBuildFailure(root, error), { cause: error });
  }
}
