import { remoteRefusal } from "@/server/run/remote";
import { setTimeout as sleep } from "node:timers/promises";
import { call } from "../../../support/scripts";
import { sleeping } from "../../clock";
import { inside, many, page, quick, refused, row, seenBy } from "../../row";
import { stateOf } from "../../seeds";

export const REMOTE_ROWS = page("remote", "Remote agents", [
  row(
    "Time with no call, unless `agent.idle_timeout` is set. Waits are not counted.",
    "contract/agent#DEFAULT_IDLE_MINUTES",
    "minutes",
    "The run stops with `agent_silent`",
    seenBy("e2e/remote-agent.test.ts", "a silent agent times out"),
  ),
  row(
    "Time with no call, for its background jobs",
    "engine/linger#LINGER_MS",
    "ms",
    "They end",
    inside(async (n, world) => {
      const { linger } = await import("@/server/engine/linger");
      const run = await stateOf(world, await world.run([call("ask_human", { question: "Which?" })]));
      const { signal } = new AbortController();
      const lease = { run, lost: signal, record() {}, async commit() {} };
      const inbox = { hasNews: false, news: () => sleep(100).then(() => (inbox.hasNews = true)) };
      // The news stands for a call after `n` ms, so a shorter wait ends before it.
      const instead = (delay) => (delay > 100 && delay < n ? 0 : delay);
      return sleeping(/firstOf/, instead, () => linger({ lease, bench: { desk: {} }, inbox }, signal));
    }),
  ),
  refused(
    "A remote agent's calls under way",
    "run/remote#MAX_OPEN_REMOTE_CALLS",
    "",
    quick(
      (n) =>
        !remoteRefusal({
          openCalls: many(n - 1, () => ({ name: "a" })),
          turn: n,
          contract: { budget: { turns: 200 } },
        }),
    ),
  ),
]);
