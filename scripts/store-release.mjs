import { endWithParent } from "./end-with-parent.mjs";
import { buildEverything } from "./set-up/everything.mjs";
import { exitOnSetUpFailure, ROOT } from "./set-up/set-up.mjs";

endWithParent();
await buildEverything().catch(exitOnSetUpFailure);

// esbuild may have been installed only a moment ago.
const { importSource } = await import("./set-up/bundle.mjs");
const { storeRelease } = await importSource(ROOT, "e2e/upgrades/store-release.ts");
await storeRelease().catch(exitOnSetUpFailure);
process.exit();
