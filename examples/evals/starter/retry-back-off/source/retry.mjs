/**
 * Calls `work` up to `tries` times, and resolves with its first success. Between two tries it awaits `sleep(ms)`:
 * 100 at first, doubling up to 1000, or the error's `retryAfterMs` if that is longer. An error with `permanent: true`
 * is thrown at once, and so is the error of the last try.
 */
export async function retry(work, { tries, sleep }) {
  throw new Error("not implemented");
}
