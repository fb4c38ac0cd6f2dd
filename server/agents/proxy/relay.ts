import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { isPlaceholder } from "@/server/base/placeholder";

/** No cookie, no name of the operator's account, and no length or encoding, since the body is passed on decoded. */
const PASSED_HEADERS =
  /^(content-type|cache-control|retry-after(-ms)?|(x-)?request-id|x-should-retry|(anthropic|x)-ratelimit-.+|openai-(model|processing-ms)|x-codex-.+)$/;

interface Relay {
  from: Response;
  to: ServerResponse;
  key: string | undefined;
  signal: AbortSignal;
  onChunk?(chunk: Uint8Array): void;
}

/** Passes a provider's response on as it comes, no faster than the agent reads. The caller ends `to`. */
export async function relay({ from, to, key, signal, onChunk }: Relay): Promise<void> {
  const headers = [...from.headers].filter(([name]) => PASSED_HEADERS.test(name));
  const screened = headers.map(([name, value]) => [name, new KeyScreen(key).whole(value)]);
  to.writeHead(from.status, Object.fromEntries(screened)).flushHeaders();
  const screen = new KeyScreen(key);
  for await (const chunk of (from.body ?? []) as AsyncIterable<Uint8Array>) {
    onChunk?.(chunk);
    // Latin-1 maps bytes to characters one to one.
    const hasRoom = to.write(screen.pass(Buffer.from(chunk).toString("latin1")), "latin1");
    if (!hasRoom) await once(to, "drain", { signal });
  }
  to.write(screen.whole(""), "latin1");
}

/** Takes the key out of a stream in which a server quotes it, even across two chunks. */
export class KeyScreen {
  readonly #forms: string[];
  #held = "";

  constructor(key: string | undefined) {
    const forms = key && !isPlaceholder(key) ? [key, JSON.stringify(key).slice(1, -1), encodeURIComponent(key)] : [];
    this.#forms = [...new Set([...forms, ...forms.map((form) => form.replaceAll("/", "\\/"))])];
  }

  /** Holds back only an end that could be the start of the key. */
  pass(chunk: string): string {
    const text = this.whole(chunk);
    const longest = Math.max(0, ...this.#forms.map(({ length }) => length));
    let end = Math.max(0, text.length - longest);
    while (end < text.length && !this.#forms.some((form) => form.startsWith(text.slice(end)))) end++;
    this.#held = text.slice(end);
    return text.slice(0, end);
  }

  whole(last: string): string {
    return this.#forms.reduce((text, form) => text.replaceAll(form, "***"), this.#held + last);
  }
}
