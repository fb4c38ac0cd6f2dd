/** The same payloads that Belay's scripted model and its tool make. */
export const replyOf = (turn) => ({
  id: `call_${turn}`,
  name: "remember",
  args: { kind: "progress", text: `Step ${turn}.` },
});
export const resultOf = ({ id }) => ({ id, output: "Noted." });

/** Answers each request of the benchmark with the milliseconds that `run(turns)`, many at once, took. */
export function serve(run) {
  process.on("message", async ({ runs, turns }) => {
    const began = performance.now();
    const taken = await Promise.all(Array.from({ length: runs }, () => run(turns)));
    const elapsed = performance.now() - began;
    if (taken.some((count) => count !== turns)) throw new Error(`A run did not take ${turns} turns.`);
    process.send(elapsed);
  });
  process.on("disconnect", () => process.exit());
  process.send(0);
}
