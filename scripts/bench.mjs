import { existsSync } from "node:fs";
import { join } from "node:path";
import { runTethered } from "../server/machine/tether.mjs";
import { endWithParent } from "./end-with-parent.mjs";
import { exitOnSetUpFailure, ROOT, setUp } from "./set-up/set-up.mjs";

endWithParent();
await setUp().catch(exitOnSetUpFailure);

const peers = join(ROOT, "bench", "peers");
if (!existsSync(join(peers, "node_modules", ".package-lock.json"))) {
  console.error("belay: Installing the benchmark's peers...");
  const { ok, output } = await runTethered("npm", ["ci", "--prefix", peers, "--no-audit"], {
    cwd: peers,
    env: process.env,
  });
  if (!ok) exitOnSetUpFailure(new Error(`The peers were not installed.\n${output}`));
}

// esbuild may have been installed only a moment ago.
const { importSource } = await import("./set-up/bundle.mjs");
/** @type {typeof import("../bench/main")} */
const { main } = await importSource(ROOT, "bench/main.ts");
process.exitCode = await main(process.argv.slice(2));
