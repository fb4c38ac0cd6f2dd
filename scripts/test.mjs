import { existsSync, openSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { endWithParent } from "./end-with-parent.mjs";
import { runTool } from "./run-tool.mjs";
import { buildEverything, ensureTestPrograms } from "./set-up/everything.mjs";
import { exitOnSetUpFailure, ROOT } from "./set-up/set-up.mjs";
import { countPlaywright, countVitest } from "./test-counts.mjs";

endWithParent();
const { chromium } = await buildEverything().then(ensureTestPrograms).catch(exitOnSetUpFailure);
const env = { NODE_ENV: "test", BELAY_TEST_CHROMIUM: chromium };
/** @type {(name: string) => string} */
const scratch = (name) => join(ROOT, "dist", "set-up", `test-${process.pid}-${name}`);
const [unitReport, browserReport, browserLog] = [scratch("unit.json"), scratch("browser.json"), scratch("browser.log")];

// Side by side, as the browser alone leaves a core idle. Its output waits, so that the two do not mix.
const vitestArgs = ["run", "--reporter=default", "--reporter=json", `--outputFile.json=${unitReport}`];
const playwrightEnv = { ...env, PLAYWRIGHT_JSON_OUTPUT_FILE: browserReport };
const [vitestOk, playwrightOk] = await Promise.all([
  runTool("vitest", vitestArgs, env),
  runTool("playwright", ["test", "--reporter=list,json"], playwrightEnv, openSync(browserLog, "w")),
]);
console.log(take(browserLog));
const unit = countVitest(takeReport(unitReport), vitestOk);
const browser = countPlaywright(takeReport(browserReport), playwrightOk);

const failed = unit.failed + browser.failed;
console.log(`\n${unit.passed + browser.passed} passed, ${failed} failed, ${unit.skipped + browser.skipped} skipped`);
process.exitCode = failed === 0 ? 0 : 1;

/**
 * @param {string} file
 * @returns {any}
 */
function takeReport(file) {
  return existsSync(file) ? JSON.parse(take(file)) : undefined;
}

/**
 * @param {string} file
 * @returns {string}
 */
function take(file) {
  const text = readFileSync(file, "utf8");
  rmSync(file);
  return text;
}
