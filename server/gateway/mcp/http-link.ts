import { setTimeout as pause } from "node:timers/promises";
import { isJSONRPCRequest, StreamableHTTPClientTransport, type FetchLike } from "@modelcontextprotocol/client";
import { guardedFetch } from "@/server/outbound/exchange";
import { fillHeaders } from "../outside/template";
import { MAX_MESSAGE_BYTES, SENT_TOO_MUCH, ServerFault, type Link, type Reached, type Surroundings } from "./link";

const GOODBYE_MS = 2_000;
/** A broken stream is resumed by a GET with its last event's id. The call itself is not sent again. */
const RESUMING = {
  maxRetries: 2,
  initialReconnectionDelay: 200,
  maxReconnectionDelay: 2_000,
  reconnectionDelayGrowFactor: 2,
};

export async function openHttpLink(reached: Reached<"http">, { settings, vault }: Surroundings): Promise<Link> {
  const url = new URL(reached.url);
  const filled = await fillHeaders(reached.headers, url, vault);
  if (!filled.ok) throw new ServerFault(filled.problem);

  let loss: string | undefined;
  const lose = (why: string): void => {
    loss ??= why;
    void transport.close();
  };
  const transport = new StreamableHTTPClientTransport(url, {
    fetch: boundedFetch(guardedFetch(settings), () => lose(SENT_TOO_MUCH)),
    // Following a redirect would send a call a second time.
    requestInit: { headers: filled.value, redirect: "manual" },
    reconnectionOptions: RESUMING,
  });
  watchForHangUps(transport, () => lose("it hung up without an answer"));
  return {
    transport,
    get loss() {
      return loss;
    },
    lastWords: () => "",
    reportVisits() {},
    async close() {
      // A server that misses the goodbye ends the session by itself in time.
      const goodbye = transport.terminateSession().catch(() => {});
      await Promise.race([goodbye, pause(GOODBYE_MS, undefined, { ref: false })]);
      await transport.close();
    },
  };
}

/** The SDK would wait out the timeout for the answer on a stream that has ended. */
function watchForHangUps(transport: StreamableHTTPClientTransport, onHangUp: () => void): void {
  const unanswered = new Set<unknown>();
  const send = transport.send.bind(transport);
  // The SDK calls a handler that it finds in place before its own.
  transport.onmessage = (message) => void ("method" in message || unanswered.delete(message.id));
  transport.send = (message, options) => {
    if (!isJSONRPCRequest(message) || message.method === "server/discover") return send(message, options);
    unanswered.add(message.id);
    return send(message, { ...options, onRequestStreamEnd: () => void (unanswered.delete(message.id) && onHangUp()) });
  };
}

function boundedFetch(guarded: typeof fetch, onTooMuch: () => void): FetchLike {
  return async (url, init) => {
    // Tools are listed before every call, so the stream on which a server announces changes is not opened.
    const isListening = init?.method === "GET" && !new Headers(init.headers).has("last-event-id");
    if (isListening) return new Response(null, { status: 405 });

    const response = await guarded(url, init);
    let size = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller): void {
        if ((size += chunk.length) <= MAX_MESSAGE_BYTES) return controller.enqueue(chunk);
        onTooMuch();
        controller.error(new ServerFault(SENT_TOO_MUCH));
      },
    });
    return new Response(response.body?.pipeThrough(counter), response);
  };
}
