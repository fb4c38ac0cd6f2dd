import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Isolation } from "@/server/contract/contract";
import type { ReadBack } from "@/server/contract/kinds/read-back";
import { shortPathTo } from "@/server/database/embedded/short-path";
import { packageRoot } from "@/server/machine/package-root";
import type { Environment, Settings } from "@/server/machine/settings";
import { hostRules, isLoopbackName, parseTarget, type Target } from "@/server/sandbox/network/host-rules";
import { type Route, routeTo } from "@/server/sandbox/network/route";
import { layFiles, type LooseFile } from "@/server/workspace/loose-files";
import { CannotRun } from "../cannot-run";
import type { DeclaredContext } from "./context";
import { UNTIL_ABORTED_MS } from "./printed";

export type Way = (Route | { kind: "socket"; path: string }) & { target: Target };

/** Decides how Belay gets to a URL's host, if it may. It is asked again for each redirect. */
export type Reach = (url: URL) => Promise<Way>;

export function portOf({ port, protocol }: URL): number {
  return Number(port) || (protocol === "https:" ? 443 : protocol === "http:" ? 80 : 5432);
}

/** Any public host, and the private ones that the operator lists. */
export function outside(settings: Settings): Reach {
  const rules = hostRules({ hosts: [], anyPublicHost: true }, [], settings.allowHosts);
  return async (url) => {
    const authority = `${url.hostname}:${portOf(url)}`;
    const target = parseTarget(authority);
    if (!target) return { kind: "refused", reason: "its host is not valid", target: { host: "", port: 0 } };
    // The operator's proxy carries only HTTP.
    const env: Environment = url.protocol.startsWith("http") ? settings.env : {};
    const route = await routeTo(target, url.protocol === "https:" ? "https" : "http", { rules, env });
    if (route.kind !== "refused") return { ...route, target };
    return { ...route, target, reason: `${authority} is not a public address, and BELAY_ALLOW_HOSTS does not list it` };
  };
}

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
