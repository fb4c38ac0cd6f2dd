import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { packageRoot } from "@/server/machine/package-root";

export interface Peer {
  /** Takes `runs` runs at once through `turns` turns each, and gives the milliseconds that it took. */
  work(runs: number, turns: number): Promise<number>;
  close(): Promise<void>;
}

/** Another engine in a process of its own, on the same Postgres. */
export async function openPeer(name: "dbos" | "langgraph", databaseUrl: string): Promise<Peer> {
  const child = fork(join(packageRoot(), "bench", "peers", `${name}.mjs`), [databaseUrl], {
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  const ended = once(child, "exit");
  const answer = async (): Promise<number> => {
    const [value] = await Promise.race([once(child, "message"), ended.then(() => [undefined])]);
    if (typeof value !== "number") throw new Error(`The peer ${name} ended early.`);
    return value;
  };
  await answer();
  return {
    work(runs, turns) {
      child.send({ runs, turns });
      return answer();
    },
    async close() {
      child.kill();
      await ended;
    },
  };
}
