import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { input } from "../../probes";
import { many, padded, page, refused, row, served, slow, within, x } from "../../row";
import { body, passesInput } from "./common";

/** Node keeps this time in native code, so the server's setting and the sender's delay are both cut to a hundredth. */
async function arrivesIn(ms) {
  const { server, close } = await (await import("@/server/api/http/listen")).listen("127.0.0.1", 0);
  server.close().removeAllListeners("request");
  server.on("request", (request, response) => request.resume().on("end", () => response.end()));
  for (const time of ["requestTimeout", "headersTimeout", "connectionsCheckingInterval"]) server[time] /= 100;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const socket = connect(server.address().port, "127.0.0.1").on("error", () => {});
  socket.write("POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n{");
  void sleep(ms / 100).then(() => socket.write("}"));
  const [answer] = await once(socket, "data");
  await close();
  return !String(answer).startsWith("HTTP/1.1 408");
}

export const API_ROWS = page("api", "API", [
  row("A request", "api/http/trpc-route#MAX_BODY_BYTES", "bytes", "413", body("/api/v1/projects/set-limits")),
  row(
    "Calls in a tRPC batch",
    "api/http/trpc-route#MAX_BATCH",
    "",
    "400",
    served(async (n, { send }) => (await send(`/api/trpc/${many(n, () => "runs.list")}?batch=1`)).ok),
  ),
  row(
    "A request's URL, and the names and values of its headers",
    16_383,
    "bytes",
    "431",
    served(async (n, { url }) => {
      const socket = connect(new URL(url).port, "127.0.0.1");
      socket.write(`GET ${padded("/api/health?", n - "Hostlocalhost".length)} HTTP/1.1\r\nHost: localhost\r\n\r\n`);
      const [answer] = await once(socket, "data");
      socket.destroy();
      return !String(answer).startsWith("HTTP/1.1 431");
    }),
  ),
  refused(
    "Items of a page (50 by default)",
    "api/inputs#MAX_PAGE",
    "",
    served((limit, { get }) => get("runs.list", { limit })),
  ),
  refused(
    "A reason or an answer",
    4000,
    "characters",
    passesInput("approvals.decide", (n) => ({ id: "apr_none", decision: "deny", reason: x(n) }), /no approval/),
  ),
  refused(
    "An idempotency key",
    200,
    "characters",
    served((n, { run }) => run([], {}, { idempotencyKey: x(n) })),
  ),
  row(
    "Sending one request, such as an upload",
    "api/http/listen#REQUEST_TIMEOUT_MS",
    "ms",
    "408",
    within(0.3, slow(arrivesIn)),
  ),
  refused(
    "An id",
    100,
    "characters",
    input("runs.get", (n) => ({ runId: x(n) })),
  ),
  refused(
    "A path, a source or a model's id",
    4096,
    "characters",
    input("contracts.propose", (n) => ({ source: x(n) })),
  ),
]);
