import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const HANG_BOUND_MS = 90_000;

export async function until(condition: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + HANG_BOUND_MS;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Never came true: ${condition}`);
    await sleep(20);
  }
}

/** A process that has ended but was not yet reaped does not count. */
export function isRunning(pid: number): boolean {
  return ![undefined, "Z", "X"].includes(statusOf(pid)[0]);
}

export function parentOf(pid: number): number {
  return Number(statusOf(pid)[1]);
}

function statusOf(pid: number): string[] {
  try {
    const line = readFileSync(`/proc/${pid}/stat`, "utf8");
    return line.slice(line.lastIndexOf(")") + 2).split(" ");
  } catch {
    return [];
  }
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A port that refuses connections. This process's own end of a connection holds it, so no other server is given it. */
export async function closedPort(): Promise<number> {
  const server = createServer((accepted) => accepted.unref()).unref();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const holder = connect({
    port: (server.address() as AddressInfo).port,
    host: "127.0.0.1",
    localAddress: "127.0.0.1",
  });
  await once(holder, "connect");
  return (holder.unref().address() as AddressInfo).port;
}
