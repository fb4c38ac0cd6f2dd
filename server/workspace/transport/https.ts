import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline, type Duplex } from "node:stream";
import { messageOf } from "@/server/base/errors";
import { connectAlong, tunnelThrough } from "@/server/outbound/route";
import { outside, type Reach, type Way } from "@/server/outbound/way";
import { askGit, GitError, type GitContext } from "../git/command";

/** Lends the URL of a proxy that checks every address that git connects to, and so every redirect. */
export async function throughProxy<Result>(
  url: string,
  git: GitContext,
  way: Way,
  use: (proxy: string) => Promise<Result>,
): Promise<Result> {
  const operatorsProxy = await askGit(git, ["config", "--get-urlmatch", "http.proxy", url]);
  const reach = outside(operatorsProxy ? { ...way, env: { ...way.env, https_proxy: operatorsProxy } } : way);
  const sockets = new Set<Duplex>();
  let problem: string | undefined;
  const server = createServer((_, response) => response.writeHead(405).end());
  server.on("connect", (request, client) => {
    sockets.add(client.on("error", () => client.destroy()));
    tunnel(request.url ?? "", client, reach).catch((error: unknown) => {
      problem = messageOf(error);
      client.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    });
  });
  try {
    await once(server.listen(0, "127.0.0.1"), "listening");
    return await use(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  } catch (error) {
    // Git would only say that its proxy refused.
    throw error instanceof GitError && problem ? new GitError("fetch", problem) : error;
  } finally {
    server.close();
    for (const socket of sockets) socket.destroy();
  }
}

async function tunnel(authority: string, client: Duplex, reach: Reach): Promise<void> {
  const passage = await reach(new URL(`https://${authority}`));
  if (passage.kind === "refused") throw new Error(passage.reason);
  if (passage.kind === "socket") throw new Error("it is no host");
  const socket = await connectAlong(passage, passage.target);
  if (client.destroyed) return void socket.destroy();
  client.once("close", () => socket.destroy());
  if (passage.kind === "upstream") await tunnelThrough(socket, passage.proxy, passage.target);
  client.write("HTTP/1.1 200 Connection established\r\n\r\n");
  pipeline(client, socket, client, () => client.destroy());
}
