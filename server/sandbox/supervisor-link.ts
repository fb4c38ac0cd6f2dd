import { randomInt } from "node:crypto";
import type { Duplex } from "node:stream";
import { z } from "zod";
import { BoundedOutput } from "@/server/base/bounded-text";
import { messageOf } from "@/server/base/errors";
import type { CommandOutcome } from "@/server/run/values";
import type { Launched } from "./driver";
import { Frame, frameReader, PROXY_PORT, type Listen, type Request, type Start } from "./inside/frames.mjs";
import { joinStreams, Streams } from "./inside/streams.mjs";
import type { Command } from "./sandbox";

const START_TIMEOUT_MS = 60_000;
/** How long the supervisor has to end a command before the whole sandbox is ended instead. */
const STOP_GRACE_MS = 8_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const DIAGNOSTIC_BYTES = 2_000;
export const MAX_CONNECTIONS = 512;
const STREAM_FRAMES: number[] = [Frame.data, Frame.taken, Frame.end, Frame.close];
const LOST = "The sandbox ended while this command ran. Its background jobs and /tmp are gone.";

const readySchema = z.object({ proxyPort: z.number().int().nullable() });
export const endingSchema = z.object({ exitCode: z.number().int().nullable(), signal: z.string().max(20).nullable() });
type Ending = z.infer<typeof endingSchema>;
const KILLED: Ending = { exitCode: null, signal: "SIGKILL" };

interface Listener {
  output(kind: number, chunk: Buffer): void;
  /** With no ending when the supervisor was lost. */
  end(ending?: Ending): void;
}

/** Belay's end of the channel to one supervisor. Anything unexpected on the channel ends the sandbox. */
export class SupervisorLink {
  readonly #launched: Launched;
  readonly #channel: Duplex;
  readonly #listeners = new Map<number, Listener>();
  readonly #firstMark = randomInt(2 ** 40, 2 ** 47);
  readonly #streams = new Streams((kind, id, payload) =>
    this.#send({ type: "stream", kind, id, base64: payload.toString("base64") }),
  );
  #lastId = 0;
  #listening: { answer(failure: string): void; accept(port: number, stream: Duplex): void } | undefined;
  #onReady: ((proxyPort: number | null) => void) | undefined;
  #ending: Promise<void> | undefined;

  constructor(launched: Launched) {
    this.#launched = launched;
    this.#channel = launched.channel;
    // A failure to end is reported to whoever calls `end` next.
    const lost = (): void => void this.end().catch(() => {});
    this.#channel.on("error", lost).on("close", lost);
    const read = frameReader((kind, id, payload) => this.#receive(kind, id, payload));
    this.#channel.on("data", (chunk: Buffer) => {
      try {
        read(chunk);
      } catch {
        lost();
      }
    });
  }

  get ended(): boolean {
    return this.#ending !== undefined;
  }

  /** The mark of the next command to be run or attached. */
  get nextMark(): number {
    return this.#firstMark + this.#lastId + 1;
  }

  hasGiven(mark: number): boolean {
    return mark > this.#firstMark && mark < this.nextMark;
  }

  /** Resolves with the proxy's port once commands can run. Rejects with what the sandbox printed when it cannot start. */
  start(forwards: Start["forwards"], maxFileBytes: number): Promise<number | null> {
    const child = this.#launched.process;
    const diagnostics = new BoundedOutput(DIAGNOSTIC_BYTES);
    child.stderr?.on("data", (chunk: Buffer) => diagnostics.append(chunk));
    let timer: NodeJS.Timeout;
    return new Promise<number | null>((resolve, reject) => {
      this.#onReady = resolve;
      timer = setTimeout(() => reject(new Error("it did not answer in time")), START_TIMEOUT_MS);
      child.on("error", reject);
      child.on("close", (code, signal) => reject(new Error(diagnostics.text() || `it ended with ${signal ?? code}`)));
      this.#send({ type: "start", ...this.#launched.start, firstMark: this.#firstMark, forwards, maxFileBytes });
    }).finally(() => clearTimeout(timer));
  }

  run(
    command: Command & { maxFileBytes?: number | undefined },
    shell: string[],
    env: Record<string, string>,
  ): Promise<CommandOutcome> {
    const id = ++this.#lastId;
    const startedAt = performance.now();
    const output = new BoundedOutput(command.outputLimit);
    let timedOut = false;
    let readerFailure: Error | undefined;
    let grace: NodeJS.Timeout | undefined;

    const stop = (): void => {
      timedOut = true;
      this.#send({ type: "stop", id });
      grace ??= setTimeout(() => this.#channel.destroy(), STOP_GRACE_MS);
    };
    const timer = setTimeout(stop, Math.min(command.timeoutMs, LONGEST_TIMER_MS));
    command.signal?.addEventListener("abort", stop);

    return new Promise((resolve, reject) => {
      this.#listeners.set(id, {
        output: (kind, chunk) => {
          output.append(chunk);
          try {
            if (kind === Frame.stdout && !readerFailure) command.onStdout?.(chunk);
          } catch (error) {
            readerFailure = error instanceof Error ? error : new Error(messageOf(error));
            stop();
          }
        },
        end: (ending) => {
          this.#listeners.delete(id);
          clearTimeout(timer);
          clearTimeout(grace);
          command.signal?.removeEventListener("abort", stop);
          if (readerFailure) return reject(readerFailure);
          resolve({
            ...(ending && !timedOut ? ending : KILLED),
            timedOut,
            durationMs: Math.round(performance.now() - startedAt),
            output: ending ? output.text() : [output.text(), LOST].filter(Boolean).join("\n"),
            outputBytes: output.totalBytes,
          });
        },
      });
      const { script, waitForJobs, maxFileBytes } = command;
      this.#send({
        type: "run",
        id,
        shell,
        env,
        script,
        waitForJobs,
        maxFileBytes,
        separateStderr: Boolean(command.onStdout),
      });
    });
  }

  /** Resolves with why it could not listen, or with nothing. */
  listen(request: Omit<Listen, "type">, accept: (port: number, stream: Duplex) => void): Promise<string> {
    return this.#listen({ type: "listen", ...request }, accept);
  }

  /** Resolves with the port, or with why there is none. */
  openDoor(accept: (stream: Duplex) => void): Promise<string> {
    return this.#listen({ type: "door" }, (_port, stream) => accept(stream));
  }

  connect(port: number): Duplex {
    this.#send({ type: "connect", id: ++this.#lastId, port });
    return this.#streams.open(this.#lastId);
  }

  attach(env: Record<string, string>): Duplex {
    this.#send({ type: "attach", id: ++this.#lastId, env });
    return this.#streams.open(this.#lastId);
  }

  end(): Promise<void> {
    this.#ending ??= this.#launched
      .end({ first: this.#firstMark, last: this.#firstMark + this.#lastId })
      .finally(() => this.#listeners.forEach((listener) => listener.end()));
    this.#channel.destroy();
    this.#streams.closeAll();
    this.#listening?.answer("the sandbox ended");
    return this.#ending;
  }

  #listen(request: Request, accept: (port: number, stream: Duplex) => void): Promise<string> {
    return new Promise((answer) => {
      if (this.ended) return answer("the sandbox ended");
      this.#listening = { answer, accept };
      this.#send(request);
    });
  }

  #send(request: Request): void {
    if (this.#channel.writable) this.#channel.write(`${JSON.stringify(request)}\n`);
  }

  #accept(id: number, port: number): void {
    const dialProxy = port === PROXY_PORT ? this.#launched.dialProxy : undefined;
    if (!dialProxy && !this.#listening) throw new Error("Unexpected connection.");
    const stream = this.#streams.open(id);
    if (this.#streams.size > MAX_CONNECTIONS) stream.destroy();
    else if (dialProxy) joinStreams(stream, dialProxy());
    else this.#listening?.accept(port, stream);
  }

  #receive(kind: number, id: number, payload: Buffer): void {
    if (kind === Frame.ready) return this.#onReady?.(readySchema.parse(JSON.parse(payload.toString())).proxyPort);
    if (STREAM_FRAMES.includes(kind)) return this.#streams.receive(kind, id, payload);
    if (this.#listening && kind === Frame.listening) return this.#listening.answer(payload.toString());
    if (kind === Frame.accepted) return this.#accept(id, Number(payload.toString()));
    const listener = this.#listeners.get(id);
    if (listener && kind === Frame.exit) listener.end(endingSchema.parse(JSON.parse(payload.toString())));
    else if (listener && (kind === Frame.stdout || kind === Frame.stderr)) listener.output(kind, payload);
    else throw new Error("Unexpected frame.");
  }
}
