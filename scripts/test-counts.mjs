/** @typedef {{ passed: number, failed: number, skipped: number }} Counts */

/**
 * @typedef {object} VitestReport
 * @property {{ status: string, assertionResults: { status: string }[] }[]} testResults
 */

/**
 * @typedef {object} PlaywrightReport
 * @property {{ expected: number, unexpected: number, flaky: number, skipped: number }} stats
 */

/**
 * A file that failed outside its tests, as by not loading, counts as one failure.
 * @param {VitestReport | undefined} report
 * @param {boolean} ok Whether the runner exited with 0.
 * @returns {Counts}
 */
export function countVitest(report, ok) {
  const statuses = (report?.testResults ?? []).flatMap((file) => {
    const own = file.assertionResults.map((test) => test.status);
    return file.status === "failed" && !own.includes("failed") ? [...own, "failed"] : own;
  });
  const passed = statuses.filter((status) => status === "passed").length;
  const failed = statuses.filter((status) => status === "failed").length;
  return withRunner({ passed, failed, skipped: statuses.length - passed - failed }, ok && report !== undefined);
}

/**
 * A test that passed only on a retry counts as failed.
 * @param {PlaywrightReport | undefined} report
 * @param {boolean} ok Whether the runner exited with 0.
 * @returns {Counts}
 */
export function countPlaywright(report, ok) {
  const { expected = 0, unexpected = 0, flaky = 0, skipped = 0 } = report?.stats ?? {};
  return withRunner({ passed: expected, failed: unexpected + flaky, skipped }, ok && report !== undefined);
}

/**
 * A runner that failed never reads as "0 failed".
 * @param {Counts} counts
 * @param {boolean} ok
 * @returns {Counts}
 */
function withRunner(counts, ok) {
  return ok ? counts : { ...counts, failed: Math.max(counts.failed, 1) };
}
