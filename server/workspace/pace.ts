import { setImmediate } from "node:timers/promises";

const SLICE_MS = 10;
let sliceStart = 0;

/**
 * Synchronous file calls are several times faster than asynchronous ones. A long loop of them awaits this on each
 * round, so that leases and other runs still get their turn.
 */
export async function pace(): Promise<void> {
  if (performance.now() - sliceStart < SLICE_MS) return;
  await setImmediate();
  sliceStart = performance.now();
}
