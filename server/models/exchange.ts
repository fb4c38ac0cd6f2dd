import { Agent, fetch, type RequestInit as UndiciRequestInit } from "undici";
import { inStableOrder } from "./stable-order";

/** Far above the largest output limit, at a few hundred bytes of framing a token. */
export const MAX_STREAM_BYTES = 64 * 1024 * 1024;
/** How much of a response is kept to explain a failure. An error's body is not read beyond it. */
const MAX_ERROR_BYTES = 64 * 1024;

/** Node's own fetch gives up after five silent minutes, whatever the idle limit says. */
const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

export interface SeenResponse {
  status: number;
  headers: Headers;
  /** The start of the body. */
  body: string;
}

/** The HTTP traffic of one reply: ended when it goes silent or grows too large, and remembered to explain a failure. */
export class Exchange {
  readonly signal: AbortSignal;
  readonly #controller = new AbortController();
  readonly #caller: AbortSignal;
  readonly #idleTimer: NodeJS.Timeout;
  #endedBy: "silence" | "size" | undefined;
  #response: { status: number; headers: Headers; start: Uint8Array[] } | undefined;
  #bytes = 0;

  constructor(idleSeconds: number, caller: AbortSignal) {
    this.signal = this.#controller.signal;
    this.#caller = caller;
    this.#idleTimer = setTimeout(() => this.#end("silence"), idleSeconds * 1000);
    caller.addEventListener("abort", this.close);
  }

  get endedBy(): "silence" | "size" | undefined {
    return this.#endedBy;
  }

  response(): SeenResponse | undefined {
    if (!this.#response) return undefined;
    const { status, headers, start } = this.#response;
    return { status, headers, body: Buffer.concat(start).toString() };
  }

  readonly fetch: typeof globalThis.fetch = async (url, init) => {
    const response = await fetch(String(url), {
      ...(init as UndiciRequestInit),
      ...(typeof init?.body === "string" && { body: inStableOrder(init.body) }),
      dispatcher,
      signal: this.signal,
      // Following a redirect would hand the key to whichever host it names.
      redirect: "manual",
    });
    this.#idleTimer.refresh();
    const { status, ok } = response;
    const headers = new Headers([...response.headers]);
    const start: Uint8Array[] = [];
    this.#response = { status, headers, start };

    let kept = 0;
    const watch = new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, controller) => {
        this.#idleTimer.refresh();
        if (kept < MAX_ERROR_BYTES) start.push(chunk.slice(0, MAX_ERROR_BYTES - kept));
        kept += chunk.length;
        this.#bytes += chunk.length;
        if (this.#bytes > MAX_STREAM_BYTES) this.#end("size");
        else if (!ok && kept > MAX_ERROR_BYTES) controller.terminate();
        else controller.enqueue(chunk);
      },
    });
    const body = response.body as ReadableStream<Uint8Array> | null;
    return new Response(body?.pipeThrough(watch), { status, headers });
  };

  readonly close = (): void => {
    clearTimeout(this.#idleTimer);
    this.#caller.removeEventListener("abort", this.close);
    this.#controller.abort();
  };

  #end(cause: "silence" | "size"): void {
    this.#endedBy = cause;
    this.close();
  }
}
