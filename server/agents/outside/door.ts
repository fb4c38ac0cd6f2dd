import { randomBytes } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { sha256 } from "@/server/base/digest";
import { messageOf } from "@/server/base/errors";
import { proxyEnv, proxyRoutes } from "../proxy/routes";
import type { Desk } from "./desk";
import type { Route } from "./route";
import { toolsRoute } from "./tools-route";

/** Belay as an agent sees it from inside its sandbox. It lasts as long as the agent's process. */
export interface Door {
  url: string;
  token: string;
  /** Variables that tell the agent of it. */
  env: Record<string, string>;
}

export async function openDoor(desk: Desk): Promise<Door> {
  const token = `belay_run_${randomBytes(24).toString("base64url")}`;
  const routes = new Map<string, Route>([["mcp", toolsRoute(desk)], ...proxyRoutes(desk)]);
  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    desk.heard();
    const route = routes.get(request.url?.split(/[/?]/)[1] ?? "");
    if (!route)
      return refuse(
        response,
        404,
        `Belay serves only ${[...routes.keys()].map((name) => `/${name}`).join(", ")} here.`,
      );
    if (!tokensIn(request).map(sha256).includes(sha256(token))) {
      return refuse(response, 401, "Send the token in BELAY_RUN_TOKEN.");
    }
    route(request, response).catch((error: unknown) =>
      response.headersSent ? response.destroy() : refuse(response, 503, messageOf(error)),
    );
  });
  const port = await desk.session.openDoor((stream) => server.emit("connection", stream));
  const url = `http://127.0.0.1:${port}`;
  return {
    url,
    token,
    env: { ...proxyEnv(desk.run, url, token), BELAY_RUN_TOKEN: token, BELAY_MCP_URL: `${url}/mcp` },
  };
}

/** Each provider's clients send a key in their own way. */
function tokensIn({ headers, url = "" }: IncomingMessage): string[] {
  const inQuery = new URLSearchParams(url.split("?")[1]).get("key");
  const sent = [headers.authorization?.replace(/^Bearer +/i, ""), headers["x-api-key"], headers["x-goog-api-key"]];
  return [...sent, inQuery].filter((value) => typeof value === "string");
}

function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error: { message } }));
}
