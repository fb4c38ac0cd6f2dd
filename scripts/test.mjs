import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { endWithParent } from "./end-with-parent.mjs";
import { runTool } from "./run-tool.mjs";
import { buildEverything, ensureTestPrograms } from "./set-up/everything.mjs";
import { exitOnSetUpFailure, ROOT } from "./set-up/set-up.mjs";
import { countPlaywright, countVitest } from "./test-counts.mjs";

endWithParent();
const { chromium } = await buildEverything().then(ensureTestPrograms).catch(exitOnSetUpFailure);
const env = { NODE_ENV: "test", BELAY_TEST_CHROMIUM: chromium };
const report = join(ROOT, "dist", "set-up", `test-report-${process.pid}.json`);

const vitestArgs = ["run", "--reporter=default", "--reporter=json", `--outputFile.json=${report}`];
const vitestOk = await runTool("vitest", vitestArgs, env);
const unit = countVitest(takeReport(), vitestOk);

const playwrightEnv = { ...env, PLAYWRIGHT_JSON_OUTPUT_FILE: report };
const playwrightOk = await runTool("playwright", ["test", "--reporter=list,json"], playwrightEnv);
const browser = countPlaywright(takeReport(), playwrightOk);

const failed = unit.failed + browser.failed;
console.log(`\n${unit.passed + browser.passed} passed, ${failed} failed, ${unit.skipped + browser.skipped} skipped`);
process.exitCode = failed === 0 ? 0 : 1;

/** @returns {any} */
function takeReport() {
  if (!existsSync(report)) return undefined;
  const text = readFileSync(report, "utf8");
  rmSync(report);
  return JSON.parse(text);
}
