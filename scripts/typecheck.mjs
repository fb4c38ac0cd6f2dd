import { runTool } from "./run-tool.mjs";
import { exitOnSetUpFailure, setUp } from "./set-up/set-up.mjs";

await setUp().catch(exitOnSetUpFailure);
process.exitCode = (await runTool("tsc", ["--noEmit"])) ? 0 : 1;
