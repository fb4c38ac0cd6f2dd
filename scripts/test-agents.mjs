import { endWithParent } from "./end-with-parent.mjs";
import { runTool } from "./run-tool.mjs";
import { exitOnSetUpFailure, setUp } from "./set-up/set-up.mjs";

endWithParent();
await setUp().catch(exitOnSetUpFailure);
const args = ["run", "e2e/real-agents.test.ts", "--reporter=verbose", ...process.argv.slice(2)];
process.exitCode = (await runTool("vitest", args, { NODE_ENV: "test", BELAY_TEST_AGENTS: "1" })) ? 0 : 1;
