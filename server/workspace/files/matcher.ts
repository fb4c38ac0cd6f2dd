import { once } from "node:events";
import { Worker } from "node:worker_threads";

const SHOWN_CHARACTERS = 300;

// Source text, because a bundle has no separate file for the thread to load.
const THREAD_SOURCE = `
const { parentPort, workerData: { pattern, shown } } = require("node:worker_threads");
parentPort.on("message", ({ texts, most }) => {
  const hits = [];
  texts.forEach((text, file) => {
    const lines = text.split(/\\r?\\n/);
    if (lines.at(-1) === "") lines.pop();
    for (let index = 0; index < lines.length && hits.length < most; index++) {
      const line = lines[index];
      const at = line.search(pattern);
      if (at === -1) continue;
      const start = line.length > shown ? Math.max(0, at - shown / 3) : 0;
      const part = line.slice(start, start + shown).replace(/^[\\udc00-\\udfff]|[\\ud800-\\udbff]$/g, "");
      hits.push({ file, line: index + 1, text: (start > 0 ? "…" : "") + part + (start + shown < line.length ? "…" : "") });
    }
  });
  parentPort.postMessage(hits);
});
`;

export interface Hit {
  /** An index into the texts. */
  file: number;
  line: number;
  /** A long line is cut to the part around the match. */
  text: string;
}

/** Runs an agent's regular expression on a thread of its own, where one that never ends can be stopped. */
export class Matcher {
  readonly #thread: Worker;
  #failed = false;

  constructor(pattern: RegExp) {
    const workerData = { pattern, shown: SHOWN_CHARACTERS };
    this.#thread = new Worker(THREAD_SOURCE, { eval: true, workerData, execArgv: [], env: {} });
    this.#thread.on("error", () => (this.#failed = true));
  }

  /** Undefined when the pattern ran out of time or of stack. */
  async match(texts: string[], most: number, signal: AbortSignal): Promise<Hit[] | undefined> {
    if (this.#failed) return undefined;
    this.#thread.postMessage({ texts, most });
    return once(this.#thread, "message", { signal }).then(
      ([hits]) => hits as Hit[],
      () => undefined,
    );
  }

  async close(): Promise<void> {
    await this.#thread.terminate();
  }
}
