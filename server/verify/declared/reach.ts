import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Isolation } from "@/server/contract/contract";
import type { ReadBack } from "@/server/contract/kinds/read-back";
import { shortPathTo } from "@/server/database/embedded/short-path";
import { packageRoot } from "@/server/machine/package-root";
import { isLoopbackName } from "@/server/outbound/host-rules";
import { outside, portOf, type Reach } from "@/server/outbound/way";
import { layFiles, type LooseFile } from "@/server/workspace/loose-files";
import { CannotRun } from "../cannot-run";
import type { DeclaredContext } from "./context";
import { UNTIL_ABORTED_MS } from "./printed";

/** With no `ready`, it is ready once its port is open, even when a service is what opens it. */
export function isolationOf({ url, start, ready }: Pick<ReadBack, "url" | "start" | "ready">): Isolation {
  return { start: start ?? "exec sleep infinity", ready, ports: [portOf(new URL(url))] };
}

export async function insideFile(name: "relay.mjs" | "browse.mjs"): Promise<LooseFile> {
  return { path: name, bytes: await readFile(join(packageRoot(), "server/verify/declared/inside", name)) };
}

export function withReach<Result>(
  check: ReadBack,
  context: DeclaredContext,
  use: (reach: Reach) => Promise<Result>,
): Promise<Result> {
  if (check.target === "outside") return use(outside(context.settings));
  const port = portOf(new URL(check.url));
  // The socket file lies in a second sandbox, where the app cannot put a link to one of the host's in its place.
  return context.withCopy("result", (copy) =>
    copy.beside(isolationOf(check), async (driver, folder) => {
      await layFiles(folder, [await insideFile("relay.mjs")]);
      await new Promise((onStdout, reject) => {
        const command = { script: `node relay.mjs ${port}`, timeoutMs: UNTIL_ABORTED_MS, outputLimit: 4000 };
        driver
          .spawn({ ...command, signal: context.signal, onStdout })
          .then((outcome) => reject(new CannotRun("Belay could not reach into the sandbox.", outcome)), reject);
      });
      const short = shortPathTo(folder);
      try {
        return await use(async (url) => {
          const target = { host: url.hostname, port: portOf(url) };
          return isLoopbackName(target.host) && target.port === port
            ? { kind: "socket", path: join(short.path, "relay.sock"), target }
            : { kind: "refused", reason: `it leads out of the sandbox, to ${url.host}`, target };
        });
      } finally {
        short.release();
      }
    }),
  );
}
