import { endWithParent } from "./end-with-parent.mjs";
import { exitOnSetUpFailure, ROOT, setUp } from "./set-up/set-up.mjs";

endWithParent();
await setUp().catch(exitOnSetUpFailure);

// esbuild may have been installed only a moment ago.
const { importSource } = await import("./set-up/bundle.mjs");
const { main } = await importSource(ROOT, "e2e/install/command.ts");
process.exit(await main(process.argv.slice(2)));
