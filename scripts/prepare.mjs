// Runs when npm packs this folder, for `npm pack` or an install from git. Only then is `npm_package_resolved` a path.
import { freeGlobalFolder } from "./package/global-folder.mjs";
import { writeLicences } from "./package/licences.mjs";
import { buildEverything } from "./set-up/everything.mjs";
import { exitOnSetUpFailure, ROOT } from "./set-up/set-up.mjs";

freeGlobalFolder(ROOT, process.env);
await buildEverything().catch(exitOnSetUpFailure);
writeLicences(ROOT);
