import { syncBuiltinESMExports } from "node:module";
import { mock } from "node:test";
import timers from "node:timers/promises";

// Time limits are reached by moving the clock of the probes' own process. The code and its constants are as they ship.

/**
 * Runs `work` as if one step of it took `ms`: a timer that is just shorter, and is set by a function whose name matches
 * `setter`, goes off at once.
 */
export async function taking(ms, setter, work) {
  const { setTimeout: set } = globalThis;
  const { timeout } = AbortSignal;
  const shortened = (delay) => (delay < ms && delay > 0.9 * ms && setter.test(new Error().stack) ? 0 : delay);
  mock.method(globalThis, "setTimeout", (act, delay, ...args) => set(act, shortened(delay), ...args));
  mock.method(AbortSignal, "timeout", (delay) => timeout.call(AbortSignal, shortened(delay)));
  try {
    return await work();
  } finally {
    mock.reset();
  }
}

/** Runs `work`, for which `ms` pass between its first look at the clock and its second. */
export async function later(ms, work) {
  for (const clock of [Date, performance]) {
    const start = Math.ceil(clock.now());
    let looks = 0;
    mock.method(clock, "now", () => (looks++ === 0 ? start : start + ms));
  }
  try {
    return await work();
  } finally {
    mock.reset();
  }
}

/** Runs `work`. Where a function whose name matches `sleeper` sleeps for `delay`, it sleeps for `instead(delay)`. */
export async function sleeping(sleeper, instead, work) {
  const { setTimeout: sleep } = timers;
  mock.method(timers, "setTimeout", (delay, ...args) =>
    sleep(sleeper.test(new Error().stack) ? instead(delay) : delay, ...args),
  );
  syncBuiltinESMExports();
  try {
    return await work();
  } finally {
    mock.reset();
    syncBuiltinESMExports();
  }
}

/** Runs `work`, with the clock `ms` ahead for a function whose name matches `reader`. */
export async function ahead(ms, reader, work) {
  const { now } = Date;
  mock.method(Date, "now", () => now() + (reader.test(new Error().stack) ? ms : 0));
  try {
    return await work();
  } finally {
    mock.reset();
  }
}
