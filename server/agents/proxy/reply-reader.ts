import { createParser } from "eventsource-parser";
import { parseJson } from "@/server/base/json";
import { list } from "./json";
import type { Format } from "./operations";
import { REPLY_READERS } from "./reply-formats";
import { Tally } from "./tally";

/** Reads a reply as it passes: server-sent events or one JSON body, whatever its content type says. */
export class ReplyReader {
  readonly #format: Format;
  readonly #tally = new Tally();
  readonly #decoder = new TextDecoder();
  readonly #events = createParser({ onEvent: ({ data }) => this.#read(data) });
  #isWhole: boolean | undefined;
  #body = "";

  constructor(format: Format) {
    this.#format = format;
  }

  feed(chunk: Uint8Array): void {
    const text = this.#decoder.decode(chunk, { stream: true });
    if (this.#isWhole === undefined && text.trim() !== "") this.#isWhole = /^\s*[{[]/.test(text);
    if (this.#isWhole) this.#body += text;
    else this.#events.feed(text);
  }

  end(): Tally {
    if (this.#isWhole) this.#read(this.#body);
    else this.#events.feed("\n\n");
    return this.#tally;
  }

  #read(data: string): void {
    for (const json of list(parseJson(data))) {
      if (json.error) this.#tally.error ??= json.error;
      else REPLY_READERS[this.#format](this.#tally, json);
    }
  }
}
