import { buildEverything } from "./set-up/everything.mjs";
import { exitOnSetUpFailure } from "./set-up/set-up.mjs";

await buildEverything().catch(exitOnSetUpFailure);
