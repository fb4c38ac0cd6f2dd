import { endWithParent } from "./end-with-parent.mjs";
import { buildEverything } from "./set-up/everything.mjs";
import { exitOnSetUpFailure, ROOT } from "./set-up/set-up.mjs";

endWithParent();
await buildEverything().catch(exitOnSetUpFailure);

// esbuild may have been installed only a moment ago.
const { importSource } = await import("./set-up/bundle.mjs");
const { main } = await importSource(ROOT, "e2e/schemathesis/command.ts");
process.exit(await main(process.argv.slice(2)).catch(exitOnSetUpFailure));
