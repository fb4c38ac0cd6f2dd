const LOOK_EVERY_MS = 250;

/**
 * npm cannot pass a SIGKILL on to its script, so the script looks for itself and then stops as if it had been asked to.
 * @returns {void}
 */
export function endWithParent() {
  const parent = process.ppid;
  const timer = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(timer);
    process.kill(process.pid, "SIGTERM");
  }, LOOK_EVERY_MS).unref();
}
