import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import next from "next";
import { oidcSettingsOf } from "@/server/auth/oidc";
import { openSignIn } from "@/server/auth/sign-in";
import { newSecret } from "@/server/auth/tokens";
import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import type { Journal } from "@/server/journal/journal";
import { packageRoot } from "@/server/machine/package-root";
import type { Settings } from "@/server/machine/settings";
import { requestHandler } from "./handler";
import { sendJson } from "./respond";

export interface Listener {
  server: Server;
  /** Where this machine reaches it. */
  url: string;
  close(): Promise<void>;
}

function answerStarting(_request: IncomingMessage, response: ServerResponse): void {
  sendJson(response, 503, { status: "starting" });
}

/** Takes the port before anything slow begins, so that a port in use is reported at once. */
export async function listen(host: string, port: number): Promise<Listener> {
  const server = createServer(answerStarting);
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const message =
      codeOf(error) === "EADDRINUSE"
        ? `Port ${port} is in use. Stop what listens on it, or choose another with --port.`
        : `Cannot listen on ${host}:${port} (${codeOf(error) ?? messageOf(error)}). Choose another --host or --port.`;
    throw new BelayError("setup", message);
  }
  const bound = server.address() as AddressInfo;
  const address = ["0.0.0.0", "::"].includes(bound.address) ? "127.0.0.1" : bound.address;
  return {
    server,
    url: `http://${address.includes(":") ? `[${address}]` : address}:${bound.port}`,
    async close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** Starts answering with the API and the dashboard, which must have been built. */
export async function serve(
  { server, url }: Listener,
  settings: Settings,
  journal: Journal,
): Promise<{ publicUrl: string; operatorToken: string }> {
  const publicUrl = publicUrlOf(settings) ?? url;
  const { hostname, port } = new URL(url);
  const dashboard = next({ dir: packageRoot(), dev: false, quiet: true, hostname, port: Number(port) });
  const [signIn] = await Promise.all([
    openSignIn(journal.database, publicUrl, oidcSettingsOf(settings)),
    dashboard.prepare(),
  ]);
  const operatorToken = newSecret();
  const servePage = dashboard.getRequestHandler();
  server.off("request", answerStarting);
  server.on("request", requestHandler({ settings, journal, signIn, publicUrl, operatorToken, servePage }));
  return { publicUrl, operatorToken };
}

function publicUrlOf({ env }: Settings): string | undefined {
  const url = env.BELAY_PUBLIC_URL?.trim();
  if (!url) return undefined;
  if (/^https?:\/\//i.test(url) && URL.canParse(url) && new URL(url).pathname === "/") return new URL(url).origin;
  throw new BelayError("setup", "BELAY_PUBLIC_URL must be an address with no path, such as https://belay.example.com.");
}
